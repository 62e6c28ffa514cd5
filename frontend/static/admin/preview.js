// What an upload would change, how it was read, and the button that applies it.

import { h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { notice, openDialog, toast } from "../shared/widgets.js";
import { call, path, upload } from "./client.js";
import { button, changing, select, working } from "./parts.js";

const OPEN_NOTES = 6;
const NEW_CATEGORY = "(add)";

/**
 * Sends a file and shows its preview. `applied` and `failed` hear the outcome.
 * `sheets` maps the titles that the admin has assigned to their categories.
 */
export async function previewUpload(status, controls, file, options) {
  const { query, title = `Preview of ${file.name}`, sheets = new Map(), applied, failed } = options;
  const assigned = [...sheets].map((pair) => ["sheet", pair.join(":")]);
  const preview = await working(status, controls, `Reading ${file.name}`, () => upload(file, [...Object.entries(query), ...assigned]));
  if (!preview) {
    failed?.(status.textContent);
    return null;
  }
  const assign = (sheet, category, ...progress) =>
    previewUpload(...progress, file, { ...options, sheets: new Map([...sheets, [sheet, category]]), sheet });
  return showPreview(title, preview, { applied, assign, isNew: query.new, focus: options.sheet, chosen: sheets });
}

function changeRow({ kind, section, id, label, field, before, after }) {
  const what = h("th", { scope: "row" }, label || id, h(".muted.small", label ? id : section));
  if (kind !== "changed") return h("tr", what, h("td", h(`span.badge${kind === "added" ? ".success" : ".gold"}`, kind)));
  return h("tr", what, h("td", before ? [before, " → ", h("strong", after)] : "changed", h(".muted.small", field)));
}

function readTable({ title, headings, meanings, rows, private: unused }) {
  const plain = (text) => text.toLowerCase().replace(/[\s_]/g, "");
  const heading = (text, at) => h("th", { scope: "col" }, text, plain(text) !== plain(meanings[at]) && h(".meaning", `as ${meanings[at]}`));
  const cell = (text, written) => h("td", text, plain(text) !== plain(written) && h(".muted.small", written ? `“${written}”` : "empty"));
  const row = ({ written, read }) =>
    read
      ? h("tr", read.map((text, at) => cell(text, written[at])))
      : h("tr", h("td.muted", { colspan: headings.length }, h("span.badge", "Skipped"), " ", written.filter(Boolean).join(" · ")));
  return [
    h(
      ".table-scroll",
      { role: "group", "aria-label": `First rows of ${title}`, tabindex: 0 },
      h("table.as-read", h("thead", h("tr", headings.map(heading))), h("tbody", rows.map(row))),
    ),
    unused.length > 0 && h("p.muted.small", `Kept from shoppers: ${unused.join(", ")}.`),
  ];
}

function sheetList({ sheets, categories }, { focus, chosen }, onchange) {
  const known = Object.entries(categories).sort(([, a], [, b]) => a.localeCompare(b));
  const first = focus ?? sheets.find(({ rows }) => rows.length)?.title;
  function entry(sheet) {
    const { title, category, rows } = sheet;
    const isNew = category && !(category in categories);
    const options = [["", "Leave it out"], ...known, [NEW_CATEGORY, "A new category"]];
    const choice = select(options, isNew ? NEW_CATEGORY : (category ?? ""), {
      "aria-label": `Category of sheet ${title}`,
      onchange: () => onchange(title, choice),
    });
    const isMissed = !category && sheet.lists_parts && !chosen.has(title);
    const name = [h("b", title), " ", isMissed && h("span.badge.gold", "Its parts are left out")];
    return h(
      "li",
      known.length > 0 && (category || sheet.lists_parts) && choice,
      rows.length ? h("details", { open: title === first }, h("summary", name), readTable(sheet)) : h("p", name, !sheet.lists_parts && h("span.muted", "lists no parts")),
    );
  }
  // Those that need a decision come first.
  const rank = ({ title, category, lists_parts: hasParts }) => (chosen.has(title) || (!category && hasParts) ? 0 : category ? 1 : 2);
  return [h("h3", "How the sheets were read"), h("ul.plain.sheets", sheets.toSorted((a, b) => rank(a) - rank(b)).map(entry))];
}

/** A finding of the product check, or a group of missing columns. */
export const finding = (tone, { message, details }) =>
  notice(tone, details.length ? h("details", h("summary", message), h("ul.notes.folded.small", details.map((line) => h("li", line)))) : message);

export function showPreview(title, preview, { applied, assign, isNew, ...assigned } = {}) {
  const { summary, warnings, missing, notes, changes, can_apply: canApply } = preview;
  const status = h("div");
  const controls = () => dialog.querySelectorAll("button, select");
  let [isApplying, isApplied] = [false, false];

  async function apply() {
    isApplying = true;
    const start = () => call(path("uploads", preview.upload, "apply"), { method: "POST" });
    isApplied = await changing(status, controls(), "Applying", start, applied);
    isApplying = false;
    if (isApplied) dialog.close();
    else status.scrollIntoView();
  }

  async function reassign(sheet, choice) {
    status.scrollIntoView();
    if (await assign(sheet, choice.value, status, controls())) return dialog.close();
    for (const option of choice.options) option.selected = option.defaultSelected;
  }

  const lines = (texts, style = "") => h(`ul${style}`, texts.map((line) => h("li", line)));
  const noted = lines(notes, ".notes.stack.tight");
  const hidden = preview.change_count - changes.length;
  const dialog = openDialog({
    title,
    className: "wide",
    body: [
      status,
      warnings.map((warning) => notice("danger", warning)),
      notice(canApply || !preview.sheets.some(({ rows }) => rows.length) ? "info" : "success", lines(summary, ".plain")),
      notes.length > 0 && notes.length <= OPEN_NOTES && notice("gold", noted),
      preview.sheets.length > 0 && sheetList(preview, assigned, reassign),
      missing.length > 0 && [h("h3", "What your list lacks, the most important first"), h(".stack.tight", missing.map((group, at) => finding(at ? "info" : "gold", group)))],
      notes.length > OPEN_NOTES && h("details", h("summary", `${notes.length} notes on what was skipped or assumed`), h(".folded.small", noted)),
      !isNew && changes.length > 0 && [
        preview.sheets.length > 0 && h("h3", "Changes"),
        h("table.changes", { "aria-label": "Changes", tabindex: 0 }, h("tbody", changes.map(changeRow))),
        hidden > 0 && h("p.muted", `And ${plural(hidden, "more change")}.`),
      ],
    ],
    footer: [
      button(canApply ? "Discard" : "Close", () => dialog.close()),
      canApply && button(warnings.length ? "Apply anyway" : "Apply", apply, warnings.length ? ".danger" : ".primary"),
    ],
  });
  // Closing means discarding, for which it is too late once Apply is pressed.
  function holdOpen(event) {
    if (!isApplying) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  dialog.addEventListener("mousedown", holdOpen, true);
  dialog.addEventListener("cancel", holdOpen);
  dialog.addEventListener("close", () => {
    // Browsers let a second Escape through.
    if (isApplying) toast("It is too late to discard: the file is being applied.");
    // The file may hold customers' details. Should this call fail, the upload expires by itself.
    else if (canApply && !isApplied) call(path("uploads", preview.upload), { method: "DELETE" }).catch(() => {});
  });
  return dialog;
}
