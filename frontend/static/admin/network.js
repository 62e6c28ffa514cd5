// Draws a belief net from left to right: each node stands one column past its furthest parent.

import { h } from "../shared/dom.js";

const [WIDTH, HEIGHT, COLUMN_GAP, ROW_GAP] = [126, 38, 36, 8];

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** The top left corner of each node. A node sits level with its parents, as far as its neighbours allow. */
function arrange(nodes) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const depths = new Map();
  const depth = (id) => depths.get(id) ?? depths.set(id, Math.max(-1, ...byId.get(id).parents.map(depth)) + 1).get(id);
  const columns = [];
  for (const node of nodes) (columns[depth(node.id)] ??= []).push(node);
  const pitch = HEIGHT + ROW_GAP;
  const height = Math.max(...columns.map((column) => column.length)) * pitch;
  const corners = new Map();
  columns.forEach((column, at) => {
    const level = ({ parents }) => parents.reduce((sum, id) => sum + corners.get(id).y, 0) / (parents.length || 1);
    const step = height / column.length;
    column
      .toSorted((one, other) => level(one) - level(other))
      .forEach((node, row) => corners.set(node.id, { x: at * (WIDTH + COLUMN_GAP), y: (row + 0.5) * step - HEIGHT / 2 }));
  });
  return { corners, width: columns.length * (WIDTH + COLUMN_GAP) - COLUMN_GAP, height };
}

function arrow(from, to) {
  const [x1, y1, x2, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x - 1, to.y + HEIGHT / 2];
  const bend = (x2 - x1) / 2;
  return svg("path", { d: `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend - 6} ${y2} ${x2 - 6} ${y2}H${x2}m-5-3.5 5 3.5-5 3.5` });
}

export function networkPicture(nodes, open) {
  const { corners, width, height } = arrange(nodes);
  const edges = nodes.flatMap((node) =>
    node.parents.map((parent) => ({ ends: [parent, node.id], path: arrow(corners.get(parent), corners.get(node.id)) })),
  );
  const highlight = (id) => edges.forEach(({ ends, path }) => path.classList.toggle("lit", ends.includes(id)));
  const buttons = nodes.map((node) => {
    const [light, dim] = [() => highlight(node.id), () => highlight(null)];
    const element = h(
      `button.node${node.hidden ? ".trait" : ""}`,
      { type: "button", title: node.label, "data-key": node.id, onclick: () => open(node), onpointerenter: light, onfocus: light, onpointerleave: dim, onblur: dim },
      h("span", node.label),
    );
    const { x, y } = corners.get(node.id);
    Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` });
    return element;
  });
  const picture = h(".network", svg("svg", { width, height, "aria-hidden": true }, ...edges.map(({ path }) => path)), buttons);
  picture.style.width = `${width}px`;
  return h(".table-scroll", { role: "group", "aria-label": "Belief net" }, picture);
}
