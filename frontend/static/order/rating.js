// Sends the buyer's rating of a confirmed order.

import { api } from "../shared/api.js";
import { $, fill } from "../shared/dom.js";
import { notice } from "../shared/widgets.js";

const form = $("#rating");

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = { rating: Number(form.elements.rating.value), comment: form.elements.comment.value };
  fill($("#outcome"));
  try {
    const saved = await api(`/orders/${form.dataset.order}/rating`, { method: "PUT", body });
    const waits = saved.comment_state === "waiting" && " The shop reads your comment before others see it.";
    fill($("#outcome"), notice("success", "Thank you. Your rating is saved.", waits));
    $("button", form).textContent = "Change rating";
  } catch (error) {
    fill($("#outcome"), notice("danger", `Your rating was not saved. ${error.message}`));
  }
});
