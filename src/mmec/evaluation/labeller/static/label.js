// The labeller's page: one case at a time.

import { $, act, complain, element, fill, json, paint, pixelOf, rectangle, request } from "./page.js";

const PATIENCE_MS = 600_000; // A long video is read whole, and the first click may compile a model.
const DRAG_PX = 5; // On the screen. Anything shorter is a click.
const HINT = "Click the object, or drag a box round it.";
const fields = $("case").elements;
let entries = [];
let current = null;
let frames = [];
let keyFrame = null;
let unsaved = false;
let offered = null; // The boxes for the last click.

const frame = () => frames[$("frame").value];
const box = () => (fields.box.validity.valid && fields.box.value ? fields.box.value.split(",").map(Number) : null);
const nearest = (distance) => frames.reduce((best, each, i) => (distance(each) < distance(frames[best]) ? i : best), 0);
const frameAt = (time) => nearest((each) => Math.abs(each.time - time));

async function refreshList() {
  const state = await request("state", { patience: 8000 }).then(json);
  if (state.error) throw new Error(state.error);
  entries = state.entries;
  const left = entries.filter((entry) => !entry.saved).length;
  $("progress").textContent = `${entries.length - left} labelled, ${left} to label. Saved in ${state.file}`;
  const make = (entry) => {
    const { file, label, live } = entry.case;
    const ending = live ? `: ${live.ending.replace("_", " ")}` : "";
    const note = entry.saved ? (label ?? "no correction") : `to label${ending}`;
    const onclick = () => (!unsaved || confirm("Drop your changes to this case?")) && open(entry);
    const className = entry.saved ? "" : "draft";
    return element("li", {}, element("button", { onclick, className }, file, element("small", {}, note)));
  };
  fill($("entries"), entries, (entry) => entry.key, make);
}

async function open(entry) {
  [current, frames, unsaved, offered] = [entry, [], false, null];
  for (const row of $("entries").children) row.firstChild.ariaCurrent = String(row.dataset.key === entry.key);
  $("view").classList.add("blank");
  $("case").inert = true;
  $("no-picture").textContent = "Reading the recording…";
  const said = entry.case;
  for (const name of ["u1", "u2", "label", "start", "end"]) fields[name].value = said[name] ?? "";
  fields.tags.value = (said.tags ?? []).join(", ");
  fields.box.value = (said.target_box ?? []).join(", ");
  $("target").disabled = fields.none.checked = entry.saved && !said.target_box;
  $("another").hidden = $("remove").hidden = !entry.saved;
  keyFrame = said.key_frame ?? null;
  const film = await act({ action: "open", key: entry.key }, PATIENCE_MS);
  if (current !== entry) return;
  $("case").inert = false;
  $("no-picture").textContent = film ? "" : "The recording cannot be read.";
  $("words").replaceChildren(...(film?.words ?? []).map(({ time, text }) =>
    element("li", {}, element("button", { onclick: () => show(frameAt(time)) }, `${time.toFixed(1)} s: ${text}`))));
  if (!film) return;
  frames = film.frames;
  $("frame").max = frames.length - 1;
  $("hint").textContent = HINT;
  const middle = ((said.start ?? 0) + (said.end ?? frames.at(-1).time)) / 2;
  const spoken = film.words.find(({ text, time }) => text === said.u2 && time >= (said.start ?? 0));
  show(keyFrame === null ? frameAt(spoken?.time ?? middle) : nearest((each) => Math.abs(each.number - keyFrame)));
}

async function show(index) {
  $("frame").value = index;
  const shown = frame();
  if (!shown) return;
  $("position").textContent = frames.length > 1 ? `Frame ${shown.number}, at ${shown.time.toFixed(1)} s.` : "";
  const isWanted = () => frame() === shown;
  const painted = await paint($("picture"), `${current.key}/${shown.number}`, isWanted);
  if (!isWanted()) return;
  $("view").classList.toggle("blank", !painted);
  $("overlay").setAttribute("viewBox", `0 0 ${shown.size.join(" ")}`);
  drawBox();
}

// Dashed outside the frame in which it was marked.
function drawBox() {
  const here = keyFrame === null || keyFrame === frame()?.number;
  const shown = box() && !fields.none.checked;
  $("overlay").replaceChildren(...(shown ? [rectangle(box(), here ? "marked" : "elsewhere")] : []));
}

function mark(corners) {
  const [width, height] = frame().size;
  const inside = corners.map((value, i) => Math.round(Math.min(Math.max(value, 0), i % 2 ? height : width)));
  fields.box.value = inside.join(", ");
  $("target").disabled = fields.none.checked = false;
  keyFrame = frames.length > 1 ? frame().number : null;
  unsaved = true;
  drawBox();
}

// A second click on the same spot takes the next box: the object's part, or its whole.
async function outline(event) {
  const { x, y } = pixelOf(event, $("overlay"));
  const shown = frame();
  const again = offered?.shown === shown && isClick(offered.event, event);
  if (again) offered.boxes.push(offered.boxes.shift());
  else {
    $("hint").textContent = "Outlining…";
    const asked = (offered = { event });
    const reply = await act({ action: "outline", key: current.key, frame: shown.number, pixel: [x, y] }, PATIENCE_MS);
    if (offered !== asked || frame() !== shown) return;
    offered = reply?.boxes.length ? { shown, event, boxes: reply.boxes } : null;
  }
  $("hint").textContent = offered?.boxes.length > 1 ? "Click the same spot for a larger or smaller box." : HINT;
  if (offered) mark(offered.boxes[0]);
}

const isClick = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) < DRAG_PX;

$("overlay").onpointerdown = (down) => {
  const overlay = $("overlay");
  if (!frame() || down.button) return;
  let dragged = false;
  overlay.setPointerCapture(down.pointerId);
  overlay.onpointermove = (move) => {
    if (!(dragged ||= !isClick(down, move))) return;
    const [a, b] = [pixelOf(down, overlay), pixelOf(move, overlay)];
    offered = null;
    mark([Math.min(a.x, b.x), Math.min(a.y, b.y), Math.max(a.x, b.x), Math.max(a.y, b.y)]);
  };
  overlay.onpointerup = overlay.onpointercancel = (up) => {
    overlay.onpointermove = overlay.onpointerup = overlay.onpointercancel = null;
    if (!dragged && up.type === "pointerup") outline(up);
  };
};

// The next recording that has no label; else the case of that key, or the first.
async function goOn(key, toDraft) {
  unsaved = false;
  await refreshList().catch(complain);
  const draft = toDraft && entries.find((entry) => !entry.saved);
  const next = draft || entries.find((entry) => entry.key === key) || entries[0];
  if (next) await open(next);
}

$("frame").oninput = () => show($("frame").value);
$("case").oninput = () => {
  unsaved = true;
  $("target").disabled = fields.none.checked;
  drawBox();
};
$("case").onsubmit = async (event) => {
  event.preventDefault();
  const text = (name) => fields[name].value.trim() || null;
  const target = fields.none.checked ? {} : { label: text("label"), target_box: box(), key_frame: keyFrame };
  const values = {
    u1: text("u1"),
    u2: text("u2"),
    tags: fields.tags.value.split(",").map((tag) => tag.trim()).filter(Boolean),
    start: text("start") && Number(text("start")),
    end: text("end") && Number(text("end")),
    ...target,
  };
  const wasDraft = !current.saved;
  $("case").inert = true;
  const reply = await act({ action: "save", key: current.key, values, another: event.submitter === $("another") });
  $("case").inert = false;
  if (!reply) return;
  await goOn(reply.key, wasDraft);
  $("hint").textContent = `Saved. ${HINT}`;
};
$("remove").onclick = async () => {
  const sure = confirm("Remove this case from the file? Its recording stays.");
  if (sure && (await act({ action: "remove", key: current.key }))) goOn(null, true);
};
window.onbeforeunload = (event) => void (unsaved && event.preventDefault());

goOn(null, true);
