// The dialog for keywords, sharing and the email digest.

import { api } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { ownDataButtons } from "../shared/own-data.js";
import { notice, openDialog } from "../shared/widgets.js";

/** A part of the dialog. `draw(state, save)` gives its content; `save(request)` sends `request(state)` and draws its reply. */
function section(title, explanation, state, draw) {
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

const submitting = (action) => (event) => {
  event.preventDefault();
  action(event.target.elements);
};

const change = (body) => () => api("/news/reader", { method: "PATCH", body });
const changeKeywords = (edit) => (state) => change({ keywords: edit(state.keywords) })();

const drawKeywords = ({ keywords }, save) => [
  h(
    "form.row",
    { onsubmit: submitting(({ keyword: { value } }) => save(changeKeywords((now) => [...now, ...value.split(",")]))) },
    h("label.field.grow", h("span", "New keyword"), h("input", { name: "keyword", required: true, placeholder: "solar power", "data-key": "keyword" })),
    h("button.button", { "data-key": "add-keyword" }, "Add"),
  ),
  keywords.length > 0 &&
    h(
      ".row",
      keywords.map((keyword) => {
        const onclick = () => save(changeKeywords((now) => now.filter((other) => other !== keyword)));
        return h("button.chip", { type: "button", "aria-label": `Remove ${keyword}`, "data-key": "keyword", onclick }, keyword, icon("close"));
      }),
    ),
];

/** It changes only once the server has the choice and it is drawn anew, since it decides what others see. */
export function tick(label, checked, key, choose) {
  const onclick = (event) => {
    event.preventDefault();
    choose(!checked);
  };
  return h("label.tick", h("input", { type: "checkbox", checked, "data-key": key, onclick }), label);
}

export const shareFeed = (feed, shared) => api(`/news/feeds/${feed.id}`, { method: "PATCH", body: { shared } });

const drawSharedLikes = ({ sharing }, save) => tick("Share my likes from now on", sharing, "sharing", (wanted) => save(change({ sharing: wanted })));

function drawSharedFeeds({ items }, save) {
  const share = (feed) => (shared) => save(async () => (Object.assign(feed, await shareFeed(feed, shared)), { items }));
  if (!items.length) return h("p.small", "You have no feeds yet.");
  return h(".stack.shared-feeds", items.map((feed) => tick(feed.title, feed.shared, `share-${feed.id}`, share(feed))));
}

function drawDigest(digest, save) {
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

const drawOwnData = () =>
  ownDataButtons({ domain: "news", lost: "feeds, likes, keywords and email address", afterDelete: () => location.assign("/news") });

export async function openSettings(onClose) {
  const [choices, feeds, digest] = await Promise.all([api("/news/reader"), api("/news/feeds"), api("/news/digest")]);
  openDialog({
    title: "Keywords, sharing and email",
    body: [
      section("Keywords", "Articles with these words are recommended to you, from your own feeds and shared ones.", choices, drawKeywords),
      section("Share feeds", "Articles of the feeds that you tick can be recommended to other readers, here and on connected servers. Leave paid and personal feeds private.", feeds, drawSharedFeeds),
      section("Share likes", "What you like is recommended to other readers, here and on connected servers, without your name. Likes in your private feeds never are. Turning this off takes your likes back, except from servers that have them already.", choices, drawSharedLikes),
      section("Email digest", "Your recommendations, and new films that match your keywords.", digest, drawDigest),
      section("Your data", "It is tied to a cookie in this browser.", null, drawOwnData),
    ],
  }).addEventListener("close", onClose);
}
