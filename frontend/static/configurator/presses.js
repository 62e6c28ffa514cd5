// A button that is drawn anew while it is pressed loses its click, so drawing waits for the release.

/** Returns `draw`, put off for as long as the mouse or the space bar holds a button down. */
export function afterPresses(draw) {
  let pressed = false;
  let due = false;

  function press(event) {
    if (event.button === 0 || event.key === " ") pressed = Boolean(event.target.closest("button, .tick"));
  }

  function release() {
    pressed = false;
    if (due) request();
  }

  function request() {
    due = pressed;
    if (!pressed) draw();
  }

  for (const type of ["mousedown", "keydown"]) addEventListener(type, press, true);
  addEventListener("click", release, true);
  for (const type of ["mouseup", "keyup", "contextmenu", "blur"])
    addEventListener(type, () => setTimeout(release));
  return request;
}
