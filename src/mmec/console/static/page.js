// What mmec's pages share. Text from the robot or the person only ever becomes a text node.

export const $ = (id) => document.getElementById(id);
export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export const rectangle = ([x1, y1, x2, y2], name) =>
  shape("rect", { x: x1, y: y1, width: x2 - x1, height: y2 - y1, class: name });

// Where in the camera's picture a pointer event lies.
export const pixelOf = (event, svg) =>
  new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());

// The whole body of the reply. One that is late or cut short counts as no connection.
export async function request(path, { body, patience = 3000 } = {}) {
  let response, blob;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: { Authorization: `Bearer ${location.hash.slice(1)}`, "Content-Type": "application/json" },
      signal: AbortSignal.timeout(patience),
    });
    blob = await response.blob();
  } catch {
    throw new Error("No connection to mmec.");
  }
  if (!response.ok) throw new Error(await blob.text());
  return blob;
}

export const json = async (blob) => (blob.size ? JSON.parse(await blob.text()) : {});

let problemTimer;
export function complain(error) {
  $("problem").textContent = error.message;
  clearTimeout(problemTimer);
  problemTimer = setTimeout(() => ($("problem").textContent = ""), 6000);
}

// The reply, or nothing after a failure, which the page shows.
export const act = (body, patience = 8000) => request("act", { body, patience }).then(json).catch(complain);

// An <img> cannot send the token, so pictures are fetched. False if there is none to show.
export async function paint(image, name, isWanted = () => true) {
  const blob = await request(`picture/${encodeURIComponent(name)}`).catch(() => null);
  if (!blob?.size || !isWanted()) return false;
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
  return image.decode().then(isWanted, () => false);
}

// Makes `list` hold one child for each item, and keeps those that stay, with their focus.
export function fill(list, items, keyOf, make, update = () => {}) {
  const keys = items.map((item) => String(keyOf(item)));
  for (const child of [...list.children]) if (!keys.includes(child.dataset.key)) child.remove();
  items.forEach((item, index) => {
    let child = [...list.children].find((each) => each.dataset.key === keys[index]);
    if (!child) (child = make(item)).dataset.key = keys[index];
    if (list.children[index] !== child) list.insertBefore(child, list.children[index] ?? null);
    update(child, item);
  });
}
