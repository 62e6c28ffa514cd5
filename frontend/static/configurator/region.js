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
