// Helpers for building the page. Every text goes in as a text node, and none is ever read as markup.

export const byId = (id) => document.getElementById(id);

// element makes an element with the given properties. Children that are false or empty are left out.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(className, label, onclick) {
  return element("button", { type: "button", className, onclick }, label);
}

// replaceIfChanged leaves children that look the same in place, since to replace one would swallow a click on it.
export function replaceIfChanged(parent, children) {
  const isSame = children.length === parent.children.length && children.every((child, index) => child.isEqualNode(parent.children[index]));
  if (!isSame) parent.replaceChildren(...children);
}

export const count = (n) => n.toLocaleString("en");

// say shows how the last action went. The tone is a class of base.css.
export function say(words, tone = "") {
  Object.assign(byId("status"), { textContent: words, className: tone });
}

const stateNames = {
  rejected: "Rejected",
  doubted: "Doubted",
  sure: "No doubt",
  accepted: "✓ Accepted",
  corrected: "✓ Corrected",
};

// badge returns the properties of an answer's badge. A person's decision stands before the model's state.
export function badge(answer) {
  const state = answer.review || answer.state;
  return { className: `badge ${state}`, textContent: stateNames[state] };
}

// debounced returns a function that calls act once its own calls have paused.
export function debounced(milliseconds, act) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, milliseconds);
  };
}
