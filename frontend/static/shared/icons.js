// Line icons on a 24 by 24 grid. They are decoration: put words beside them, or label the button.

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";
const PATHS = {
  alert: "M12 3.5 2.5 20h19zM12 10v4M12 17v.01",
  back: "M19 12H5M11 6l-6 6 6 6",
  cart: "M3 4h2.5L8 16h10l2.5-8H6.5M9 20v.01M17 20v.01",
  check: "m5 12.5 4.5 4.5L19 7",
  close: "M6 6l12 12M18 6 6 18",
  compare: "M4 5h6v14H4zM14 5h6v14h-6z",
  dot: `${RING}M12 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4`,
  down: "m6 9 6 6 6-6",
  external: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  filter: "M4 5h16l-6 7.5V19l-4-2v-4.5z",
  heart: "M12 20C4 14.5 3 11 3 8.5a4.7 4.7 0 0 1 9-1.5 4.7 4.7 0 0 1 9 1.5C21 11 20 14.5 12 20z",
  help: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.4-1.2 1-1.2 1.6M12 16.5v.01`,
  home: "M4 11l8-7 8 7v9H4zM10 20v-6h4v6",
  info: `${RING}M12 11v5M12 8v.01`,
  link: "M10 14l4-4M11 6.5l1.3-1.3a4.6 4.6 0 0 1 6.5 6.5L17.5 13M13 17.5l-1.3 1.3a4.6 4.6 0 0 1-6.5-6.5L6.5 11",
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
  minus: "M5 12h14",
  next: "M5 12h14M13 6l6 6-6 6",
  picture: "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 5M16 9v.01",
  plus: "M12 5v14M5 12h14",
  print: "M7 8V3h10v5M7 17H3V8h18v9h-4M7 13h10v8H7z",
  reset: "M4 4v5h5M4.5 9A8 8 0 1 1 4 13",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l5 5",
  sparkle: "M11 4l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 3v4M17 5h4",
  star: "m12 3 2.8 5.8 6.2.9-4.5 4.4 1.1 6.2-5.6-3-5.6 3 1.1-6.2L3 9.7l6.2-.9z",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 14h10l1-14",
  undo: "M9 4 4 9l5 5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  unlock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 7.6-1.7",
  up: "m6 15 6-6 6 6",
};

const svg = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);

export function icon(name) {
  const element = svg("svg");
  element.setAttribute("class", "icon");
  element.setAttribute("viewBox", "0 0 24 24");
  element.setAttribute("aria-hidden", "true");
  element.appendChild(svg("path")).setAttribute("d", PATHS[name]);
  return element;
}
