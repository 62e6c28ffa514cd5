// The servers that news likes go to and come from, and this server's collection agents.

import { fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { notice, openDialog, toast } from "../shared/widgets.js";
import { call, path } from "./client.js";
import { act, agree, button, card, copyField, field, form, heading, moment, refresh, table } from "./parts.js";

const RELATIONS = { buddy: ["Buddy", ".success"], introduced: ["Introduced", ".info"], removed: ["Removed", ""] };

export async function peersView() {
  const [{ items: peers }, { items: topics }] = await Promise.all([call("/admin/news/peers"), call("/admin/news/collectors")]);
  return [
    heading("News peers", "Linked Pickwell servers recommend to each other what their readers like. Only the likes of readers who turned sharing on leave this server."),
    linking(),
    card(
      "Known servers",
      peers.length > 0 && "Likes go to the neighbours, which the agent chooses.",
      peers.length ? peerTable(peers) : h("p.empty", "No peers yet."),
    ),
    topics.length > 0 &&
      card(
        "Collection agents",
        "Each looks through the shared feeds for a topic of readers’ shared likes. They start and retire by themselves.",
        table("Collection agents", topics, {
          Topic: (topic) => topic.label,
          Since: (topic) => moment(topic.born),
          "Learns from": (topic) => plural(topic.examples, "liked article"),
        }),
      ),
  ];
}

function linking() {
  const invitation = h("input", { required: true, placeholder: "pickwell1_…", autocomplete: "off", spellcheck: "false" });
  const status = h("div", { hidden: true });
  async function attempt(control, action) {
    control.disabled = true;
    fill(status, h("progress", { "aria-label": "Working" })).hidden = false;
    try {
      await action();
      status.hidden = true;
    } catch (error) {
      fill(status, notice("danger", error.message));
    }
    control.disabled = false;
  }
  async function join() {
    const peer = await call("/admin/news/peers", { body: { invitation: invitation.value } });
    toast(`Now a buddy of ${peer.name}.`);
    refresh();
  }
  const invite = button("Create an invitation", () => attempt(invite, () => call("/admin/news/invitations", { method: "POST" }).then(showInvitation)));
  const submit = h("button.button.primary", "Join");
  return card(
    "Link two servers",
    "One admin creates an invitation, and the other joins with it.",
    h("p", invite),
    form(".fields", () => attempt(submit, join), field("Another server’s invitation", invitation), submit),
    status,
  );
}

function showInvitation({ invitation }) {
  const dialog = openDialog({
    title: "Invitation",
    body: [h("p", "Send it to the other server’s admin. It is good for one server and one week."), copyField("Invitation text", invitation)],
    footer: button("Done", () => dialog.close(), ".primary"),
  });
}

const peerTable = (peers) =>
  table("Known servers", peers, {
    Server: (peer) => h("div", peer.name, h("p.muted.small", peer.url)),
    Relation: ({ relation }) => h(`span.badge${RELATIONS[relation][1]}`, RELATIONS[relation][0]),
    Role: ({ role }) => ({ good: "Good neighbour", potential: "Potential neighbour" })[role] ?? "Not a neighbour",
    "Last heard": (peer) => moment(peer.heard_at),
    Outbox: (peer) => h("div", `${plural(peer.waiting, "message")} waiting`, peer.error && notice("warning", peer.error)),
    "Actions#": (peer) => peer.relation !== "removed" && button("Remove", () => remove(peer), ".small.danger", { "aria-label": `Remove ${peer.name}` }),
  });

async function remove(peer) {
  if (await agree(`Remove ${peer.name}?`, "Its messages are refused until it is invited again, and the likes that it brought are withdrawn.", "Remove")) {
    act(() => call(path("news", "peers", peer.id), { method: "DELETE" }), "The peer is removed.");
  }
}
