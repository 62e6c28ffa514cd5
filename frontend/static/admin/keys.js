// API keys.

import { h } from "../shared/dom.js";
import { notice, openDialog, toast } from "../shared/widgets.js";
import { call, path } from "./client.js";
import { act, agree, button, card, copyField, field, form, heading, moment, refresh, table } from "./parts.js";

export async function keysView() {
  const { keys } = await call("/admin/keys");
  const client = h("input", { required: true, maxlength: 200, placeholder: "Web shop" });
  async function create() {
    try {
      showSecret(await call("/admin/keys", { body: { client: client.value } }));
      client.value = "";
      refresh();
    } catch (error) {
      toast(error.message);
    }
  }
  return [
    heading("API keys", "A program with a key can place confirmed orders, read orders and act for its own users. It cannot open these pages."),
    card(
      "New key",
      "To replace a key, give the new one the same client name: the client then keeps its users.",
      form(".fields", create, field("Client", client), h("button.button.primary", "Create key")),
    ),
    h(
      ".card",
      keys.length
        ? table("API keys", keys, {
            Client: (key) => key.client,
            Created: (key) => moment(key.created_at),
            Status: (key) => (key.revoked_at ? h("span.badge", "Revoked") : h("span.badge.success", "Active")),
            "Actions#": (key) => !key.revoked_at && button("Revoke", () => revoke(key), ".small.danger", { "aria-label": `Revoke the key of ${key.client}` }),
          })
        : h("p.empty", "No keys yet."),
    ),
  ];
}

async function revoke(key) {
  if (await agree(`Revoke the key of ${key.client}?`, "Requests that use it are refused from now on.", "Revoke")) {
    act(() => call(path("keys", key.id), { method: "DELETE" }), "The key is revoked.");
  }
}

function showSecret(key) {
  const dialog = openDialog({
    title: `Key for ${key.client}`,
    body: [
      notice("warning", "Copy the key now. Only its hash is stored, so it cannot be shown again."),
      copyField("Key", key.secret),
      h("p.muted.small", "Send it as ", h("code", "Authorization: Bearer KEY"), "."),
    ],
    footer: button("Done", () => dialog.close(), ".primary"),
  });
  // A stray click beside it must not lose the key.
  dialog.addEventListener("mousedown", (event) => event.target === dialog && event.stopImmediatePropagation(), true);
}
