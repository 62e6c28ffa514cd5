// The dialog for keywords, sharing and the email digest.

import { api } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { ownDataButtons } from "../shared/own-data.js";
import { drawDigest, section, submitting } from "../shared/preferences.js";
import { openDialog } from "../shared/widgets.js";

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
      section("Email digest", "Your recommendations, and new films that match your keywords or genres.", digest, drawDigest),
      section("Your data", "It is tied to a cookie in this browser.", null, drawOwnData),
    ],
  }).addEventListener("close", onClose);
}
