// The last step: review the whole build, then order it here or hand it to the shop's cart.

import { api, latest } from "../shared/api.js";
import { $, fill, h, safeUrl } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { notice, openDialog, toast, waiting } from "../shared/widgets.js";
import { price } from "./describe.js";
import { openRepair } from "./dialogs.js";
import { goTo } from "./groups.js";
import { orderLink, placeOnce, repeatNotice, unanswered } from "./last-order.js";
import { note, refusal } from "./notes.js";
import { assumedCount, buildTable, delivery, unansweredFacts } from "./quote.js";
import { buildRating } from "./ratings.js";
import { merged, NONE } from "./selections.js";
import { askCheck, openAddress, question, refresh, select, state } from "./store.js";

const HOST_PATIENCE_MS = 3000;
const MOST_BUILDS = 10_000;

const { host, checkout } = $("#page").dataset;

const field = (label, tag, attributes) => h("label.field", h("span", label), h(tag, attributes));

// It outlives the dialog, so that going back to change a part does not empty it.
const form = h(
  "form.stack",
  { id: "customer" },
  h("h3", "Your details"),
  field("Name", "input", {
    name: "name",
    autocomplete: "name",
    required: true,
    pattern: ".*\\S.*",
    title: "A name needs more than spaces.",
    maxlength: 200,
  }),
  field("Email", "input", {
    name: "email",
    type: "email",
    autocomplete: "email",
    required: true,
    maxlength: 200,
  }),
  field("Company (optional)", "input", { name: "company", autocomplete: "organization", maxlength: 200 }),
  field("VAT number (optional)", "input", { name: "vat_number", maxlength: 50 }),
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
for (const [name, text] of Object.entries(unanswered().customer ?? {})) form.elements[name].value = text;

const quantity = h("input", { type: "number", min: 1, max: MOST_BUILDS, required: true, value: unanswered().quantity ?? 1 });
const builds = () => (quantity.checkValidity() ? quantity.valueAsNumber : 1);
const totalOf = (build) => (build.price == null ? null : build.price * builds());

/** The request for exactly these lines, without the questions that the page leaves out. */
function asked({ lines }) {
  const [selections, owned] = [merged(), merged()];
  for (const { attribute: id, kind, value, quantity: units = 1, number, text, owned: isOwned } of lines) {
    if (kind !== "charge" && state.product.left_out.includes(id)) continue;
    if (kind === "quantity") selections[id] = merged(selections[id], value !== NONE && { [value]: units });
    else if (kind !== "charge") selections[id] = number ?? text ?? value;
    if (isOwned) owned[id] = [...(owned[id] ?? []), value];
  }
  return { product: state.name, selections, owned, quantity: builds() };
}

/** A menu for a fact about the shopper or, if no menu can hold its answers, a way to its row. */
function factField(attribute, check, onchange, leave) {
  const { id, label, kind, values } = attribute;
  if (kind !== "choice" || !values)
    return h("p", h("button.link.unanswered", { type: "button", onclick: () => leave(attribute) }, `Fill in “${label}”`));
  const misfits = new Set(check.consistent ? check.attributes[id].incompatible : []);
  const options = values
    .filter((value) => value.id !== NONE || !attribute.show_if)
    .map((value) =>
      h("option", { value: value.id, selected: value.id === state.selections[id] }, value.label, misfits.has(value.id) && " (does not fit this build)"),
    );
  const attributes = { required: true, "data-key": `fact:${id}`, onchange: ({ target }) => onchange({ [id]: target.value }) };
  return h("label.field", h("span", label), h("select", attributes, !(id in state.selections) && h("option", { value: "" }, "Choose…"), options));
}

async function placeOrder(build) {
  const customer = Object.fromEntries([...new FormData(form)].filter(([, text]) => text.trim()));
  const order = await placeOnce({ ...asked(build), customer }, totalOf(build));
  const total =
    order.price == null ? "The shop will tell you the price." : `The total is ${price(order.price)}.`;
  return [
    "Thank you for your order",
    h("p", `${total} The shop still has to confirm it.`),
    h("p", "Your order number is ", h("code", order.reference)),
    h("p", orderLink(order.id)),
  ];
}

/** Whether the shop's page took the build, as embed.js answers. */
function offerToHost(build) {
  const { port1, port2 } = new MessageChannel();
  parent.postMessage({ type: "pickwell:build", build }, host, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data === true);
    setTimeout(resolve, HOST_PATIENCE_MS, Boolean(build.cart_url));
  });
}

/** Gives nothing if there is no cart to take the build. */
async function handOff(shown) {
  const build = await api("/cart", { body: { ...asked(shown), expected_price: totalOf(shown) } });
  const taken = host ? await offerToHost(build) : build.cart_url;
  if (taken && !host) location.assign(safeUrl(build.cart_url));
  return taken && ["Your build is on its way to the cart"];
}

/** `cartless` opens the order form in place of a cart that is not there. */
export async function openOrder(cartless = false) {
  const ordering = checkout === "order" || cartless;
  const leaves = !ordering && state.product.has_cart;
  const body = h(".order", waiting("Checking your build…"));
  const [repeat, problem, due] = [h(".problem"), h(".problem"), h("b.due")];
  const cancel = h("button.button", { onclick: () => dialog.close() }, "Keep editing");
  const confirm = h(
    "button.button.primary",
    { hidden: true, form: ordering && "customer" },
    icon("cart"),
    ordering ? "Place order" : leaves ? "Go to checkout" : "Add to cart",
  );
  const dialog = openDialog({
    title: "Review your order",
    className: ordering ? "ordering" : null,
    body,
    footer: [repeat, problem, due, cancel, confirm],
  });
  const newest = latest();
  let build;
  let facts = [];

  function answer(attribute) {
    dialog.addEventListener("close", () => goTo(attribute));
    dialog.close();
  }

  const [questions, remarks, rating, table] = [h(".card.stack", { hidden: true }), h(".stack"), h("span"), h("div")];
  const priced = h(
    ".stack",
    h(".row.spread", h("label.row.quantity", "Quantity", quantity), rating),
    table,
    h("p.small.muted", state.product.price_note),
  );
  function drawPrices() {
    fill(table, buildTable(build, answer, builds()), h("p.small", delivery(build)));
    fill(due, build.price != null && price(totalOf(build)));
  }
  quantity.oninput = drawPrices;

  function showFixes() {
    dialog.addEventListener("close", () => openRepair());
    dialog.close();
  }

  function drawQuestions(check) {
    const unanswered = check.lines ? unansweredFacts(check) : [];
    // One that was answered here stays, so that it can be corrected.
    const stays = (fact) => facts.includes(fact.id) && fact.id in state.selections;
    const shown = [...state.product.byId.values()].filter((fact) => unanswered.includes(fact) || stays(fact));
    facts = shown.map(({ id }) => id);
    const tell = (changes) => {
      select(changes);
      review();
    };
    questions.hidden = !shown.length;
    fill(questions, h("h3", "Before you order"), shown.map((fact) => factField(fact, check, tell, answer)));
  }

  /** The check, with a `refusal` in place of `lines` if no build fits. */
  async function checked(signal) {
    const check = await askCheck({ lists: "short", lines: true }, signal);
    if (check.lines) return check;
    const unsure = new Error("The check ran out of time. Please try again.");
    return { ...check, refusal: await api("/configurator/complete", { body: question(), signal }).then(() => unsure, (error) => error) };
  }

  async function review() {
    confirm.ariaDisabled = true;
    try {
      const check = await newest(checked);
      // The VAT rate changes without a new version.
      const net = (check.price * 100) / (100 + state.product.vat_percent);
      if (check.version !== state.product.version) await refresh();
      else if (Math.abs(net - check.price_excl_vat) > 1) await openAddress(null);
      drawQuestions(check);
      if (check.refusal) throw check.refusal;
      fill(repeat, await repeatNotice(asked(check)));
      build = check;
      const assumed = assumedCount(build);
      const caveats = [
        cartless && notice("info", "This shop has no cart for your build. You can send your order here instead."),
        leaves && notice("info", "This goes straight to the shop's checkout, and replaces what is in your cart there."),
        assumed > 0 &&
          notice("gold", `You left ${plural(assumed, "question")} open. Please check the answers marked “Default”.`),
      ];
      fill(remarks, caveats, build.notes.map((item) => note(item, "order")));
      fill(rating, buildRating(asked(build).selections));
      drawPrices();
    } catch (error) {
      build = null;
      fill(repeat);
      fill(remarks, refusal(error), error.status === 409 && h("p", h("button.button", { onclick: showFixes }, "Show fixes")));
      fill(due);
    }
    // Drawn once, so that whoever is typing keeps their place.
    if (!body.contains(priced)) fill(body, h(".stack", questions, remarks, priced), ordering && form);
    remarks.hidden = !remarks.children.length;
    confirm.hidden = priced.hidden = !build;
    confirm.ariaDisabled = false;
  }

  function isComplete() {
    const unanswered = $(".unanswered", questions);
    if (unanswered) {
      fill(problem, notice("warning", "Please answer the questions under “Before you order”."));
      unanswered.focus();
    }
    return !unanswered && [...questions.querySelectorAll("select"), quantity].every((field) => field.reportValidity());
  }

  async function submit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled === "true" || !build || !isComplete()) return;
    confirm.ariaDisabled = true;
    fill(problem);
    try {
      const outcome = await (ordering ? placeOrder : handOff)(build);
      if (!outcome) {
        dialog.close();
        return openOrder(true);
      }
      const [heading, ...lines] = outcome;
      quantity.value = 1;
      // Someone who left before the reply came must still learn of it, or would order again.
      if (!dialog.open) return void openDialog({ title: heading, body: lines });
      fill($("h2", dialog), (dialog.ariaLabel = ordering ? "Order placed" : "Build sent"));
      fill(repeat);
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
      else if (error.problem.field === "quantity") quantity.focus();
      // The catalogue or the stock may have changed: show the build as it is now, to be confirmed anew.
      else if ([409, 422].includes(error.status)) await refresh().then(review);
    }
    confirm.ariaDisabled = false;
  }

  if (ordering) form.onsubmit = submit;
  else confirm.onclick = submit;
  await review();
}
