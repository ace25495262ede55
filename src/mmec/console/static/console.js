// The console's page: it polls the robot's state, and draws what has changed.

import { $, act, element, fill, json, paint, request, sleep } from "./page.js";
import { answer, showQuestion } from "./question.js";
import { refreshPicture, showView } from "./view.js";

const STATES = ["Starting", "Listening", "Please point", "Confirming"];
const STARTING = 0;
const LISTENING = 1;
let shown = {};

// Null stands for what is not known, which is not the same as an empty list.
function listed(list, items, none) {
  list.dataset.empty = items ? none : "Not known.";
  return items ?? [];
}

const renderers = {
  status({ state, trouble, name }) {
    const broken = state <= LISTENING && trouble && !(state === STARTING && trouble.startsWith("dialog:"));
    $("status").textContent = name ?? (broken ? "Fault" : STATES[state]);
    $("trouble").textContent = $("trouble").title = trouble;
    $("headline").classList.toggle("bad", Boolean(trouble && (broken || state !== STARTING)));
  },
  laser(laser) {
    $("laser").textContent = laser ? `Beam ${laser.on ? "on" : "off"}` : "";
    $("laser").classList.toggle("on", Boolean(laser?.on));
  },
  recording(recording) {
    $("recording").textContent = !recording ? "" : recording.on ? `Recording (${recording.cases})` : "Not recording";
    $("recording").classList.toggle("on", Boolean(recording?.on));
  },
  question: showQuestion,
  view: showView,
  conversation(lines) {
    const log = $("conversation");
    fill(log, lines ?? [], ({ id }) => id, ({ who, text }) => element("p", { className: who, title: who }, text));
    log.scrollTop = log.scrollHeight;
  },
  reasoning(reasoning) {
    $("reasoned").textContent = reasoning?.command ? `For “${reasoning.command}”` : "";
    const steps = listed($("steps"), reasoning?.steps, "No object has been looked up for the last command.");
    $("steps").replaceChildren(...steps.map(({ text, detail }) =>
      element("li", {}, text, " ", element("small", {}, detail))));
  },
  learned(objects) {
    const make = ({ name }) => {
      const onclick = () => confirm(`Forget “${name}”?`) && act({ action: "forget", name });
      return element("li", {}, element("img", { alt: "" }), element("span", {}, name),
        element("button", { onclick, ariaLabel: `Forget ${name}` }, "Forget"));
    };
    fill($("objects"), listed($("objects"), objects, "None yet."), ({ name }) => name, make, async (row, { name }) => {
      while (row.isConnected && !(await paint(row.firstChild, `object/${name}`))) await sleep(2000);
    });
  },
  health(nodes) {
    $("health").replaceChildren(...listed($("health"), nodes, "No diagnostics yet.").map(({ name, level, message }) =>
      element("li", { className: level, title: level }, name, " ", element("small", {}, message))));
  },
};

function render(state) {
  const before = shown;
  shown = state;
  for (const [key, draw] of Object.entries(renderers)) {
    if (JSON.stringify(state[key]) !== JSON.stringify(before[key])) draw(state[key]);
  }
}

// Of all that was shown, only what has been said stays true.
function forget(name, trouble) {
  render({ status: { name, trouble }, conversation: shown.conversation });
  $("view").classList.add("blank");
}

async function poll(ms, step) {
  for (;;) await Promise.all([document.hidden || step().catch(console.error), sleep(ms)]);
}

$("laser-off").onclick = () => act({ action: "laser_off" });
$("say").onsubmit = async (event) => {
  event.preventDefault();
  const text = $("text").value;
  if (!text.trim()) return;
  $("text").value = "";
  if (!(await act({ action: "say", text }))) $("text").value ||= text;
};

// Letters are always text, wherever the focus is. An answer takes Alt as well.
document.onkeydown = (event) => {
  const { key, code, altKey, ctrlKey, metaKey } = event;
  if (key === "Escape") return $("laser-off").click();
  if (ctrlKey || metaKey) return;
  if (altKey) {
    const letter = /^[a-z]$/i.test(key) ? key.toUpperCase() : code.replace("Key", ""); // On a Mac, Alt+Y is ¥.
    if (letter !== "Y" && letter !== "N") return;
    event.preventDefault();
    if (!event.repeat) answer(letter === "Y");
  } else if (key.length === 1 && key !== " ") {
    $("text").focus();
  }
};
window.onresize = () => {
  renderers.view(shown.view);
  renderers.conversation(shown.conversation);
};
document.onvisibilitychange = () => forget("Connecting", "");

poll(150, () => request("state").then(json).then(render, (error) => forget("Disconnected", error.message)));
poll(100, refreshPicture);
