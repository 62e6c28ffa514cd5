// What this tab remembers of its product through a reload.

import { state } from "./store.js";

const keyOf = (topic) => `pickwell:${topic}:${state.name}`;

export function recall(topic, otherwise = {}) {
  try {
    return JSON.parse(sessionStorage.getItem(keyOf(topic))) ?? otherwise;
  } catch {
    // A browser may deny an embedded page its storage.
    return otherwise;
  }
}

export function keep(topic, object) {
  try {
    sessionStorage.setItem(keyOf(topic), JSON.stringify(object));
  } catch {
    // It then lasts as long as the page.
  }
}
