// Settings that save as they change, and the email digest, which news and films share.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { notice } from "./widgets.js";

/** One setting. `draw(state, save)` gives its content; `save(request)` sends `request(state)` and draws its reply. */
export function section(title, explanation, state, draw) {
  const content = h(".stack");
  const fault = h("div", { hidden: true });
  let saving = Promise.resolve();
  // In turn, so that each change builds on the one before.
  const save = (request) => (saving = saving.then(() => send(request)));
  async function send(request) {
    try {
      state = await request(state);
      fault.hidden = true;
      fill(content, draw(state, save));
    } catch (error) {
      fill(fault, notice("danger", error.message)).hidden = false;
    }
  }
  fill(content, draw(state, save));
  return h("section.stack.preference", h("h3", title), h("p.muted.small", explanation), content, fault);
}

export const submitting = (action) => (event) => {
  event.preventDefault();
  action(event.target.elements);
};

export function drawDigest(digest, save) {
  if (!digest.available && !digest.email) return notice("info", "This server is not set up to send email.");
  const request = ({ email, days }) =>
    save(() => api("/news/digest", { method: "PUT", body: { email: email.value, every_days: Number(days.value) } }));
  const stop = () => save(() => api("/news/digest", { method: "DELETE" }).then(() => api("/news/digest")));
  const option = (value, label) => h("option", { value, selected: value === digest.every_days }, label);
  return [
    h(
      "form.row",
      { onsubmit: submitting(request) },
      h("label.field.grow", h("span", "Email address"), h("input", { name: "email", type: "email", required: true, autocomplete: "email", value: digest.email })),
      h("label.field", h("span", "How often"), h("select", { name: "days" }, option(1, "Daily"), option(7, "Weekly"))),
      h("button.button", { "data-key": "digest" }, digest.email ? "Save" : "Subscribe"),
      digest.email && h("button.button.danger", { type: "button", "data-key": "digest", onclick: stop }, "Stop"),
    ),
    digest.email && (digest.confirmed ? notice("success", "Your digest is on.") : notice("info", `Open the link that was sent to ${digest.email} to confirm.`)),
  ];
}
