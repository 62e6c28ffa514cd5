// Builds elements from data. Strings only ever become text nodes, so markup in them stays text.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/**
 * h("a.button.small", {href, onclick}, "Text", child, [more], null).
 * The attributes are optional. `true` sets a bare attribute, `false` and `null` leave it out,
 * and aria-* booleans are written as words.
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

/** Replaces the children. Focus moves to the new element with the same `data-key`, so keyboards keep their place. */
export function fill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...present(children));
  if (key) byKey(key, parent)?.focus({ preventScroll: true });
  return parent;
}

export const byKey = (key, parent = document) => parent.querySelector(`[data-key="${CSS.escape(key)}"]`);

export const $ = (selector, parent = document) => parent.querySelector(selector);

/** Resolves once the styles apply, or have failed to come. */
export const addStyles = (href) =>
  new Promise((done) => document.head.append(h("link", { rel: "stylesheet", href, onload: done, onerror: done })));

/** The address if it is http(s), else null: `javascript:` links from data never reach an href. */
export function safeUrl(address) {
  const url = URL.parse(address, location.href);
  return url && /^https?:$/.test(url.protocol) ? url.href : null;
}
