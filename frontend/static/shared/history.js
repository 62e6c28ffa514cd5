// Back closes whatever lies over the page, and changes nothing else.
//
// While something is open, a spare copy of the present entry tops the history, for Back to take away. Closing it in
// another way leaves the copy in place, since going back takes a moment in which the page may move on. The next step
// then replaces the copy, or Back passes through it.

const layers = [];
let spare = null;

function note() {
  spare = history.state?.spare ? { state: history.state, address: location.href } : null;
}

function addSpare() {
  const id = Math.random();
  history.replaceState({ ...history.state, beneath: id }, "");
  history.pushState({ ...history.state, spare: id }, "");
  note();
}

/** In place of `history.pushState`. */
export function pushStep(state, address) {
  history[spare ? "replaceState" : "pushState"](state, "", address);
  note();
  if (layers.length) addSpare();
}

/** In place of `history.replaceState`. */
export function replaceStep(state, address) {
  history.replaceState({ ...history.state, ...state }, "", address);
  note();
}

/** Back calls `close`, until the function that is returned is called. */
export function closeOnBack(close) {
  layers.push(close);
  if (!spare) addSpare();
  return () => layers.includes(close) && layers.splice(layers.indexOf(close), 1);
}

// This listener comes before those of the pages, which import it.
addEventListener("popstate", (event) => {
  const left = spare;
  note();
  if (spare && layers.length) return event.stopImmediatePropagation();
  if (!left || event.state?.beneath !== left.state.spare) {
    for (const close of layers.splice(0)) close();
    return;
  }
  event.stopImmediatePropagation();
  history.replaceState({ ...left.state, spare: null }, "", left.address);
  if (!layers.length) return history.back();
  layers.pop()();
  if (layers.length) history.forward();
});
note();
