import { fill } from "../shared/dom.js";

/** Returns a function that redraws `parent` when its `facts` differ from last time, and else leaves it alone. */
export function region(parent, draw) {
  let drawn;
  return (facts) => {
    const signature = JSON.stringify(facts);
    if (signature !== drawn) fill(parent, draw(facts));
    drawn = signature;
  };
}

/** Makes these the children, without touching any that is in its place, so that focus and typing go on. */
export function keepInOrder(parent, children) {
  const staying = new Set(children);
  for (const child of [...parent.children]) if (!staying.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}
