// The last step: review the whole build, then order it here or hand it to the shop's cart.

import { api } from "../shared/api.js";
import { $, fill, h, safeUrl } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { openDialog, toast, waiting } from "../shared/widgets.js";
import { lookUp } from "./catalogue.js";
import { price } from "./describe.js";
import { note, refusal } from "./notes.js";
import { buildTable } from "./quote.js";
import { question, refresh, state } from "./store.js";

const { host, checkout } = $("#page").dataset;

const field = (label, tag, attributes) => h("label.field", h("span", label), h(tag, attributes));

// It outlives the dialog, so that going back to change a part does not empty it.
const form = h(
  "form.stack",
  { id: "customer" },
  h("h3", "Your details"),
  field("Name", "input", { name: "name", autocomplete: "name", required: true, maxlength: 200 }),
  field("Email", "input", {
    name: "email",
    type: "email",
    autocomplete: "email",
    required: true,
    maxlength: 200,
  }),
  field("Phone (optional)", "input", { name: "phone", type: "tel", autocomplete: "tel", maxlength: 50 }),
  field("Delivery address (optional)", "textarea", {
    name: "address",
    autocomplete: "street-address",
    rows: 2,
    maxlength: 500,
  }),
  field("Note to the shop (optional)", "textarea", { name: "note", rows: 2, maxlength: 2000 }),
  h("p.small.muted", "Nothing is paid here. The shop confirms your order first."),
);

let unanswered = {};

/** The same order gets the same key until it is answered, so that trying again cannot place it twice. */
function idempotencyKey(body) {
  const request = JSON.stringify(body);
  if (unanswered.request !== request)
    unanswered = { request, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  return unanswered.key;
}

async function placeOrder(build) {
  const customer = Object.fromEntries([...new FormData(form)].filter(([, text]) => text.trim()));
  const body = { product: state.name, selections: build.selections, customer, expected_price: build.price };
  const order = await api("/orders", { body, headers: { "Idempotency-Key": idempotencyKey(body) } });
  unanswered = {};
  const total =
    order.price == null ? "The shop will tell you the price." : `The total is ${price(order.price)}.`;
  return [
    "Thank you for your order",
    h("p", `${total} The shop still has to confirm it.`),
    h("p", "Your order number is ", h("code", order.id)),
  ];
}

async function handOff({ selections }) {
  const build = await api("/cart", { body: { product: state.name, selections } });
  if (host) parent.postMessage({ type: "pickwell:build", build }, host);
  else location.assign(safeUrl(build.cart_url));
  return ["Your build is on its way to the cart"];
}

export async function openOrder() {
  const ordering = checkout === "order";
  const body = h(".order", waiting("Checking your build…"));
  const [problem, due] = [h(".problem"), h("b.due")];
  const cancel = h("button.button", { onclick: () => dialog.close() }, "Keep editing");
  const confirm = h(
    "button.button.primary",
    { hidden: true, form: ordering && "customer" },
    icon("cart"),
    ordering ? "Place order" : "Add to cart",
  );
  const dialog = openDialog({
    title: "Review your order",
    className: ordering ? "ordering" : null,
    body,
    footer: [problem, due, cancel, confirm],
  });
  let build;

  async function review() {
    try {
      build = await api("/configurator/complete", { body: question({ goal: "cheapest" }) });
      if (build.version !== state.product.version) await refresh();
      await lookUp(state.product, Object.entries(build.selections));
      const notes = build.notes.map((item) => note(item, "order"));
      fill(
        body,
        h(".stack", notes, buildTable(build), h("p.small.muted", state.product.price_note)),
        ordering && form,
      );
      fill(due, build.price != null && price(build.price));
      confirm.hidden = false;
    } catch (error) {
      fill(body, refusal(error));
      confirm.hidden = true;
    }
  }

  async function submit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled === "true") return;
    confirm.ariaDisabled = true;
    fill(problem);
    try {
      const [heading, ...lines] = await (ordering ? placeOrder : handOff)(build);
      // Someone who left before the reply came must still learn of it, or would order again.
      if (!dialog.open) return void openDialog({ title: heading, body: lines });
      fill($("h2", dialog), (dialog.ariaLabel = ordering ? "Order placed" : "Build sent"));
      fill(due);
      fill(body, h(".stack.done", icon("check"), h("h3", { tabindex: -1 }, heading), lines));
      fill(cancel, "Close");
      confirm.hidden = true;
      $("h3", body).focus();
    } catch (error) {
      fill(problem, refusal(error));
      if (!dialog.open) return toast(error.message);
      const faulty = error.problem.field?.match(/^customer\.(.+)/)?.[1];
      if (faulty) form.elements[faulty].focus();
      // The catalogue or the stock may have changed: show the build as it is now, to be confirmed anew.
      else if ([409, 422].includes(error.status)) await refresh().then(review);
    }
    confirm.ariaDisabled = false;
  }

  if (ordering) form.onsubmit = submit;
  else confirm.onclick = submit;
  await review();
}
