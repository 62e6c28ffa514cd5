// What this tab remembers of its product through a reload.

import { state } from "./store.js";

const keyOf = (topic) => `pickwell:${topic}:${state.name}`;

/** The object that was kept, or an empty one. */
export function recall(topic) {
  try {
    return JSON.parse(sessionStorage.getItem(keyOf(topic))) ?? {};
  } catch {
    // A browser may deny an embedded page its storage.
    return {};
  }
}

export function keep(topic, object) {
  try {
    sessionStorage.setItem(keyOf(topic), JSON.stringify(object));
  } catch {
    // It then lasts as long as the page.
  }
}
