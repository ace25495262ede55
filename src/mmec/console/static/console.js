// Text from the robot or the person only ever goes into textContent.

const $ = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const STATES = ["Starting", "Listening", "Please point", "Confirming"];
let shown = {};
let problemTimer;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function request(path, body) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${location.hash.slice(1)}`, "Content-Type": "application/json" },
    signal: AbortSignal.timeout(8000),
  }).catch(() => {
    throw new Error("No connection to mmec.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function complain(error, ms) {
  $("problem").textContent = error.message;
  clearTimeout(problemTimer);
  problemTimer = setTimeout(() => ($("problem").textContent = ""), ms);
}

const act = (action) => request("act", action).catch((error) => complain(error, 6000));

// An <img> cannot send the token, so pictures are fetched.
async function paint(image, name) {
  const blob = await request(`picture/${encodeURIComponent(name)}`).then((r) => r.blob(), () => null);
  const old = image.src;
  if (blob?.size) image.src = URL.createObjectURL(blob);
  await image.decode().catch(() => {});
  image.hidden = !blob?.size;
  if (old !== image.src) URL.revokeObjectURL(old);
}

const renderers = {
  status(status) {
    $("status").textContent = STATES[status] ?? "Disconnected";
  },
  laser(laser) {
    $("laser").textContent = laser ? `Beam ${laser.on ? "on" : "off"}` : "";
    $("laser").classList.toggle("on", Boolean(laser?.on));
  },
  async question(question) {
    $("question").hidden = !question;
    if (!question) return;
    $("asked").textContent = `Is this “${question.label}”?`;
    // No answer until this question's picture is there.
    $("yes").disabled = $("no").disabled = $("candidate").hidden = true;
    await paint($("candidate"), "candidate");
    if (shown.question?.id === question.id) $("yes").disabled = $("no").disabled = false;
  },
  conversation(lines) {
    const log = $("conversation");
    const ids = new Set(lines.map((line) => `line-${line.id}`));
    for (const line of [...log.children]) if (!ids.has(line.id)) line.remove();
    for (const { id, who, text } of lines) {
      if (!$(`line-${id}`)) log.append(element("p", { id: `line-${id}`, className: who, title: who }, text));
    }
    log.scrollTop = log.scrollHeight;
  },
  steps(steps) {
    $("steps").replaceChildren(...steps.map(({ text, detail }) =>
      element("li", {}, text, " ", element("small", {}, detail))));
  },
  objects(objects) {
    $("objects").replaceChildren(...objects.map(({ name }) => {
      const image = element("img", { alt: "", hidden: true });
      const onclick = () => confirm(`Forget “${name}”?`) && act({ action: "forget", name });
      paint(image, `object/${name}`);
      return element("li", {}, image, element("span", {}, name),
        element("button", { onclick, ariaLabel: `Forget ${name}` }, "Forget"));
    }));
  },
  health(nodes) {
    $("health").replaceChildren(...nodes.map(({ name, level, message }) =>
      element("li", { className: level, title: level }, name, " ", element("small", {}, message))));
  },
};

// Only what has changed is drawn again, so that the focus stays where it is.
function render(state) {
  const before = shown;
  shown = state;
  for (const [key, draw] of Object.entries(renderers)) {
    if (JSON.stringify(state[key]) !== JSON.stringify(before[key])) draw(state[key]);
  }
}

async function poll(ms, step) {
  for (;;) await Promise.all([document.hidden || step(), sleep(ms)]);
}

// The log shrinks when a question opens.
new ResizeObserver(([{ target }]) => (target.scrollTop = target.scrollHeight)).observe($("conversation"));

const answer = (yes) => act({ action: "answer", id: shown.question.id, yes });
$("yes").onclick = () => answer(true);
$("no").onclick = () => answer(false);
$("laser-off").onclick = () => act({ action: "laser_off" });
$("say").onsubmit = async (event) => {
  event.preventDefault();
  const text = $("text").value;
  if (!text.trim()) return;
  $("text").value = "";
  if (!(await act({ action: "say", text }))) $("text").value ||= text;
};
document.onkeydown = (event) => {
  if (event.key === "Escape") $("laser-off").click();
  const plain = !(event.target === $("text") || event.ctrlKey || event.metaKey || event.altKey);
  if (plain && !event.repeat && shown.question) $({ y: "yes", n: "no" }[event.key.toLowerCase()])?.click();
};

poll(200, () => request("state").then((r) => r.json()).then(render, (error) => {
  complain(error, 1000);
  render({ ...shown, status: null, laser: null, question: null });
}));
poll(100, async () => {
  await paint($("live"), "live");
  $("no-picture").hidden = !$("live").hidden;
});
