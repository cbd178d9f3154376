// Making elements, and talking to the server. Text only ever becomes text nodes.

export const $ = (id) => document.getElementById(id);

/** An element, from a name such as "p.note", with children. A plain object among them gives properties. */
export function h(name, ...parts) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(3)) {
    if (part?.constructor === Object) Object.assign(element, part);
    else if (part) element.append(part);
  }
  return element;
}

const SHOWN = { ArrowLeft: "←", ArrowRight: "→", Escape: "Esc", "-": "−" };

/** A button that its key presses while it is on screen. */
export function button(key, label, onclick, classes = "") {
  const cap = key && h("kbd", SHOWN[key] ?? (key.length > 1 ? key : key.toUpperCase()));
  const element = h(`button.${classes}`, { type: "button", onclick }, cap, label);
  if (key) element.dataset.key = key;
  return element;
}

export async function ask(action, body = {}) {
  let reply;
  try {
    reply = await fetch(action, { method: "POST", body: JSON.stringify(body) });
  } catch {
    throw new Error(
      "The server does not answer, so your last step was not saved. All before it was. " +
        "Run the command again, and open the address that it prints.",
    );
  }
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

export function complain(error) {
  $("error").textContent = error?.message ?? "";
}

/** A function that remembers its latest results, except promises that fail. */
export function remembering(most, make) {
  const kept = new Map();
  const recall = (...given) => {
    const key = JSON.stringify(given);
    const value = kept.get(key) ?? make(...given);
    kept.delete(key);
    kept.set(key, value);
    value.catch?.(() => kept.delete(key));
    if (kept.size > most) kept.delete(kept.keys().next().value);
    return value;
  };
  return Object.assign(recall, { forget: () => kept.clear() });
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
