// The robot's question. It can be answered once, and only after its picture has been seen.

import { $, act, paint, sleep } from "./page.js";

const LOOK_MS = 600; // Longer than a double click, whose second half must not answer the next one.
const FOUND = "found"; // In place of an id: an object is shown, and nothing is asked.
let open = null;
let answered = null;

function allow(allowed) {
  // Unlike `disabled`, this leaves the focus on the button.
  $("yes").ariaDisabled = $("no").ariaDisabled = String(!allowed);
}

export function showQuestion(question) {
  const before = open;
  const isNew = question?.id !== before?.id;
  open = question;
  $("question").classList.toggle("open", Boolean(question));
  const name = question?.label ? `“${question.label}”` : "the one";
  $("asked").textContent = !question ? "No question." : question.id === FOUND ? "There it is." : `Is this ${name}?`;
  $("described").textContent = question?.description ?? "";
  if (isNew) {
    allow(false);
    $("candidate").classList.remove("shown");
    if (question) $("question").scrollIntoView({ block: "nearest" });
  }
  if (question?.picture && (isNew || question.picture !== before.picture)) load(question);
}

async function load({ id, picture }) {
  const isOpen = () => open?.id === id && open.picture === picture;
  while (!(await paint($("candidate"), `candidate/${id}`, isOpen))) {
    await sleep(200);
    if (!isOpen()) return;
  }
  $("candidate").classList.add("shown");
  await sleep(LOOK_MS);
  if (isOpen() && answered !== id && id !== FOUND) allow(true);
}

export async function answer(yes) {
  if ($("yes").ariaDisabled === "true") return;
  const { id } = open;
  answered = id;
  allow(false);
  if (await act({ action: "answer", id, yes })) return;
  answered = null;
  if (open?.id === id) allow(true);
}

$("yes").onclick = () => answer(true);
$("no").onclick = () => answer(false);
