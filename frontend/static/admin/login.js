import { api } from "../shared/api.js";
import { $, fill } from "../shared/dom.js";
import { notice } from "../shared/widgets.js";

$("#login").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await api("/admin/session", { body: { token: event.target.elements.token.value.trim() } });
    location.replace(`/admin${location.hash}`);
  } catch (error) {
    fill($("#refusal"), notice("danger", error.message));
  }
});
