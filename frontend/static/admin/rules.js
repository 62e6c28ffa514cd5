// A product's questions, categories and rules as text, with forms that write the common additions.

import { debounce } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { notice, openDialog } from "../shared/widgets.js";
import { call, path } from "./client.js";
import { button, field, form, select, slug } from "./parts.js";
import { previewUpload } from "./preview.js";

const SHOWN_SECTIONS = 300;
const COMPARISONS = { "==": "is the same as", "<=": "is at most", ">=": "is at least", in: "is one of", "!=": "differs from" };
const KINDS = { questions: "Questions", categories: "Categories", rules: "Rules", computed: "Figures", charges: "Charges" };

// By product. They outlive the view, so that a look at another tab does not lose an edit.
const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

const quoted = JSON.stringify;

/** A rough reading, good enough to find one's way. The server does the real one. */
function sectionsOf(text) {
  const found = [{ lines: [] }];
  for (const [at, line] of text.split("\n").entries()) {
    const heading = line.match(/^\[(\w+)\.(.+)\]\s*$/);
    if (heading) found.push({ table: heading[1], id: heading[2].replaceAll('"', ""), line: at + 1, lines: [] });
    else found.at(-1).lines.push(line);
  }
  return found.slice(1).map((section) => {
    const setting = (name) => section.lines.join("\n").match(new RegExp(`^${name} = "(.*)"`, "m"))?.[1];
    const kind = section.table === "attributes" ? (setting("parts") ? "categories" : "questions") : section.table;
    return { ...section, kind, label: setting("label") ?? section.id, parts: setting("parts"), group: setting("group") };
  });
}

function specsOf(sections) {
  const columns = (category) => sections.find(({ table, id }) => table === "columns" && id === category)?.lines ?? [];
  const names = (category) => ["price", ...columns(category).flatMap((line) => line.match(/^\w+/) ?? [])];
  return sections.filter(({ parts }) => parts).flatMap(({ id, parts }) => names(parts).map((name) => `${id}.${name}`));
}

function freeId(label, taken) {
  const base = slug(label, "_").replace(/^(?![a-z])/, "q");
  let id = base;
  for (let count = 2; taken.includes(id); count++) id = `${base}_${count}`;
  return id;
}

function addDialog(title, fields, write, add) {
  function submit() {
    dialog.addEventListener("close", () => add(write()));
    dialog.close();
  }
  const body = form(".stack", submit, fields);
  body.id = "addition";
  const dialog = openDialog({ title, body, footer: h("button.button.primary", { form: body.id }, "Add") });
}

function addRule(sections, add) {
  const input = (attributes) => h("input", { required: true, ...attributes });
  const spec = (placeholder) => input({ list: "specs", placeholder, autocapitalize: "none", spellcheck: "false" });
  const [label, message] = [input({ placeholder: "Card length" }), input({ placeholder: "This card is too long for the case." })];
  const [left, comparison, right] = [spec("video_card.length_mm"), select(Object.entries(COMPARISONS), "=="), spec("case.max_card_mm")];
  const severity = select([["error", "The build cannot be ordered"], ["warning", "The shopper is warned"]], "error");
  const fields = [
    field("What it checks", label),
    field("This", left),
    field("Comparison", comparison),
    field("That", right, 'Another spec, a number, or a text in quotes such as "AM5".'),
    field("If it does not hold", severity),
    field("Message", message, "Name a spec in braces to show it: {case.max_card_mm}."),
    h("datalist", { id: "specs" }, specsOf(sections).map((value) => h("option", { value }))),
  ];
  const write = () => [
    `[rules.${freeId(label.value, sections.map(({ id }) => id))}]`,
    `label = ${quoted(label.value)}`,
    `require = ${quoted(`${left.value} ${comparison.value} ${right.value}`)}`,
    `message = ${quoted(message.value)}`,
    `severity = "${severity.value}"`,
  ];
  addDialog("Add a rule", fields, write, add);
}

function addQuestion(sections, add) {
  const label = h("input", { required: true, placeholder: "Assembly" });
  const answers = h("textarea", { required: true, rows: 4, placeholder: "I build it myself\nBuild it for me; 49.00" });
  const groups = [...new Set(sections.flatMap(({ group }) => group ?? []))];
  const group = select(groups.map((name) => [name, name]));
  function write() {
    const ids = [];
    const values = answers.value.split("\n").filter((line) => line.trim()).map((line) => {
      const [, text, price] = line.match(/^\s*(.*?)\s*(?:;\s*(\d+(?:[.,]\d+)?)\s*)?$/);
      ids.push(freeId(text, ids));
      return `  { id = "${ids.at(-1)}", label = ${quoted(text)}${price ? `, price = ${Number(price.replace(",", "."))}` : ""} },`;
    });
    const place = groups.length ? [`group = "${group.value}"`] : [];
    return [`[attributes.${freeId(label.value, sections.map(({ id }) => id))}]`, `label = ${quoted(label.value)}`, ...place, "values = [", ...values, "]"];
  }
  const fields = [
    field("Question", label),
    field("Answers", answers, "One to a line. After a semicolon, what it costs."),
    groups.length > 0 && field("Tab", group),
  ];
  addDialog("Add a question", fields, write, add);
}

export async function rulesEditor(product) {
  const { text: live } = await call(path("products", product.id, "definition"));
  const [status, outline, gutter] = [h("div"), h(".outline"), h("pre.gutter", { "aria-hidden": true })];
  const editor = h("textarea", { wrap: "off", spellcheck: "false", autocapitalize: "none", "aria-label": "Rules and questions" });
  const finder = h("input", { type: "search", placeholder: "Find a rule or question", "aria-label": "Find a rule or question", oninput: drawOutline });
  const [undo, preview] = [button("Undo all", () => write(live)), button("Preview", check, ".primary")];
  let numbered = 0;

  function goTo(line) {
    const lines = editor.value.split("\n");
    const start = lines.slice(0, line - 1).join("\n").length + (line > 1);
    editor.focus();
    editor.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    editor.scrollTo(0, (line - 4) * Number.parseFloat(getComputedStyle(editor).lineHeight));
  }

  function drawOutline() {
    const words = finder.value.trim().toLowerCase();
    const found = sectionsOf(editor.value).filter(({ id, label }) => `${id} ${label}`.toLowerCase().includes(words));
    const entry = ({ label, line }) => h("li", h("button", { type: "button", onclick: () => goTo(line) }, label));
    const group = ([kind, heading]) => {
      const own = found.filter((section) => section.kind === kind).slice(0, SHOWN_SECTIONS);
      return own.length > 0 && [h("h3", heading), h("ul.plain", own.map(entry))];
    };
    fill(outline, Object.entries(KINDS).map(group));
  }
  const drawOutlineSoon = debounce(drawOutline, 400);

  function edited() {
    if (editor.value === live) drafts.delete(product.id);
    else drafts.set(product.id, editor.value);
    undo.disabled = preview.disabled = editor.value === live;
    const count = editor.value.split("\n").length;
    if (count !== numbered) gutter.textContent = Array.from({ length: count }, (_, at) => at + 1).join("\n");
    numbered = count;
  }

  function write(text) {
    editor.value = text;
    fill(status);
    edited();
    drawOutline();
  }

  function add(lines) {
    const before = `${editor.value.trimEnd()}\n\n`;
    write(`${before}${lines.join("\n")}\n`);
    goTo(before.split("\n").length);
    fill(status, notice("info", "It is written at the end. Press Preview to put it live."));
  }

  function check() {
    return previewUpload(status, [preview], new File([editor.value], "Rules and questions"), {
      query: { kind: "definition", product: product.id },
      title: "Preview of your changes",
      applied: () => drafts.delete(product.id),
      failed: (message) => {
        const line = message.match(/^Rules and questions, line (\d+)/)?.[1];
        if (line) goTo(Number(line));
      },
    });
  }

  editor.addEventListener("input", () => {
    edited();
    drawOutlineSoon();
  });
  editor.addEventListener("scroll", () => gutter.scrollTo(0, editor.scrollTop));
  write(drafts.get(product.id) ?? live);
  const adding = (label, open) => button(label, () => open(sectionsOf(editor.value), add));
  return h(
    "section.card.stack",
    { "aria-label": "Editor" },
    h(".row.spread", h(".row", adding("Add a rule", addRule), adding("Add a question", addQuestion)), h(".row", undo, preview)),
    status,
    h(".editor", h(".stack.tight", finder, outline), h(".text", gutter, editor)),
    h("p.muted.small", "This is the product's product.toml, without comments. To remove a rule or a question, delete its lines. Nothing changes until you apply the preview."),
  );
}
