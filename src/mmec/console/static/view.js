// The camera's picture, with the scene's objects and the ray. A tap counts as pointing.

import { $, act, element, fill, paint, pixelOf, rectangle, shape } from "./page.js";

const FINGER_PX = 16; // A tap this near an object, on the screen, still counts.
const LABELS = 3;
const overlay = $("overlay");
let drawn = [];

const percent = (score) => `${Math.round(100 * score)}%`;
const screenScale = () => overlay.getScreenCTM()?.a || 1;
const select = (id, event) => event.detail < 2 && act({ action: "select", id });

export async function refreshPicture() {
  const painted = await paint($("live"), "live");
  $("view").classList.toggle("blank", !painted);
}

export function showView(view) {
  const objects = view?.objects ?? [];
  drawn = view?.drawn ? objects.filter((each) => !each.refused) : [];
  showList(objects);
  $("in-view").dataset.empty = view ? "Nothing so far." : "Not known.";
  if (!view) return overlay.replaceChildren();
  const [width, height] = view.size;
  overlay.setAttribute("viewBox", `0 0 ${width} ${height}`);
  const likely = drawn.filter((each) => each.marked || each.score >= 0.05);
  likely.sort((a, b) => b.marked - a.marked || b.score - a.score);
  // A nested <svg> cuts the fan off at the picture's edge.
  overlay.replaceChildren(shape("svg", { width, height },
    ...(view.ray ? fan(view.ray, width + height) : []),
    ...drawn.map((each) => outline(each, likely.includes(each))),
    ...(view.box ? [rectangle(view.box, "marked")] : []),
    ...labels(likely.slice(0, LABELS), width)));
}

function fan({ tip: [x, y], heading, spread }, reach) {
  const end = (turn) => [x + reach * Math.cos(heading + turn), y + reach * Math.sin(heading + turn)];
  const edge = [-2, -1, 0, 1, 2].map((step) => end(step * spread));
  return [
    shape("polygon", { class: "fan", points: [[x, y], ...edge].join(" ") }),
    shape("polyline", { class: "ray", points: [[x, y], end(0)].join(" ") }),
  ];
}

function outline({ id, outline: corners, description, marked }, likely) {
  const kind = marked ? "marked" : likely ? "likely" : "";
  const attributes = { class: `object ${kind}`, points: corners.join(" "), "data-id": id };
  return shape("polygon", attributes, shape("title", {}, description));
}

// A label that would cover a likelier object's label is left out.
function labels(objects, width) {
  const size = 13 / screenScale();
  const placed = [];
  for (const { box: [x1, y1], description, score } of objects) {
    const text = score ? `${description} ${percent(score)}` : description;
    const length = 0.56 * size * text.length;
    const x = Math.max(0, Math.min(x1, width - length));
    const y = Math.max(size, y1 - size / 3);
    const covers = (other) => Math.abs(other.y - y) < size && x < other.x + other.length && other.x < x + length;
    if (!placed.some(covers)) placed.push({ x, y, length, text });
  }
  return placed.map(({ x, y, text }) => shape("text", { x, y, "font-size": size }, text));
}

function showList(objects) {
  const make = ({ id }) => element("li", {}, element("button", { onclick: (event) => select(id, event) },
    element("span"), element("meter", { ariaHidden: "true" }), element("small")));
  fill($("in-view"), objects, (each) => each.id, make, (row, { description, score, refused, marked }) => {
    const [name, meter, figure] = row.firstChild.children;
    name.textContent = description;
    meter.value = score;
    meter.hidden = refused || !score;
    figure.textContent = refused ? "refused" : score ? percent(score) : "";
    row.className = refused ? "refused" : marked ? "marked" : "";
  });
}

// The smallest object under the tap; else the nearest within a finger's width.
overlay.onclick = (event) => {
  const { x, y } = pixelOf(event, overlay);
  const under = document.elementsFromPoint(event.clientX, event.clientY).map((each) => each.dataset.id);
  const near = drawn.map(({ id, box: [x1, y1, x2, y2] }) => ({
    id,
    area: (x2 - x1) * (y2 - y1),
    away: under.includes(id) ? -1 : Math.hypot(Math.max(x1 - x, 0, x - x2), Math.max(y1 - y, 0, y - y2)),
  }));
  const [best] = near.sort((a, b) => a.away - b.away || a.area - b.area);
  if (best?.away < FINGER_PX / screenScale()) select(best.id, event);
};
