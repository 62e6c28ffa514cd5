// Downloading and deleting what the server holds on the visitor.

import { api } from "./api.js";
import { h } from "./dom.js";
import { openDialog, toast } from "./widgets.js";

/** `domain` is movies or news, and `lost` names what goes. `inTurn(request)` may wait for the page's own writes. */
export function ownDataButtons({ domain, lost, afterDelete, inTurn = (request) => request() }) {
  const path = `/me/${domain}`;
  const button = (style, label, onclick) => h(`button.button${style}`, { type: "button", onclick }, label);
  function ask() {
    async function forget() {
      dialog.close();
      try {
        await inTurn(() => api(path, { method: "DELETE" }));
        await afterDelete();
        toast("Your data is deleted.");
      } catch (error) {
        toast(error.message);
      }
    }
    const dialog = openDialog({
      title: `Delete all your data on ${domain}?`,
      body: h("p", `Your ${lost} will be gone for good.`),
      footer: [button("", "Keep it", () => dialog.close()), button(".danger", "Delete", forget)],
    });
  }
  return h(".row", h("a.button", { href: path, download: `my-${domain}.json` }, "Download it"), button(".danger", "Delete it all", ask));
}
