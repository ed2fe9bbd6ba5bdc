// JSON that keeps what JSON.parse loses: the digits of a number, and the order of keys.
//
// An object is a Map and a number is a Digits. A value that is absent is undefined.
// A path is a list of keys and indexes, and a pointer is its JSON Pointer.

export class Digits {
  constructor(text) {
    this.text = text;
  }
}

export const isNumber = (text) => /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/.test(text);

// parse throws a SyntaxError for a text that is not JSON.
export function parse(text) {
  JSON.parse(text); // What follows can then count on the syntax.
  const tokens = text.match(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}]+/g);
  let at = 0;
  const itemsUntil = (end, readItem) => {
    const items = [];
    while (tokens[at] !== end) {
      items.push(readItem());
    }
    at++;
    return items;
  };
  const read = () => {
    const token = tokens[at++];
    if (token === "[") return itemsUntil("]", read);
    if (token === "{") return new Map(itemsUntil("}", () => [read(), read()]));
    return isNumber(token) ? new Digits(token) : JSON.parse(token);
  };
  return read();
}

// stringify writes compact JSON, or with a margin of "\n" one item to a line.
export function stringify(value, margin = "") {
  if (value instanceof Digits) return value.text;
  const inner = margin && `${margin}  `;
  const enclose = (open, items, close) => (items.length ? open + inner + items.join(`,${inner}`) + margin + close : open + close);
  if (Array.isArray(value)) {
    return enclose("[", value.map((item) => stringify(item, inner)), "]");
  }
  if (value instanceof Map) {
    const present = [...value].filter(([, member]) => member !== undefined);
    const colon = margin ? ": " : ":";
    return enclose("{", present.map(([key, member]) => JSON.stringify(key) + colon + stringify(member, inner)), "}");
  }
  return JSON.stringify(value ?? null);
}

export const isSame = (a, b) => stringify(a) === stringify(b);
export const copy = (value) => (value === undefined ? undefined : parse(stringify(value)));

export function typeOf(value) {
  if (value === undefined || value === null) return "null";
  if (value instanceof Digits) return "number";
  if (value instanceof Map) return "object";
  return Array.isArray(value) ? "array" : typeof value;
}

// textOf returns a value as a person reads and types it.
export function textOf(value) {
  if (typeOf(value) === "null") return "";
  return typeof value === "string" ? value : stringify(value);
}

export const pointerOf = (path) => path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
export const isWithin = (pointer, outer) => pointer === outer || pointer.startsWith(`${outer}/`);

export function valueAt(root, path) {
  let value = root;
  for (const step of path) {
    if (value instanceof Map) value = value.get(step);
    else value = Array.isArray(value) ? value[step] : undefined;
  }
  return value;
}

// withValueAt changes a part in place, and returns the root, which is new if the path is empty.
export function withValueAt(root, path, value) {
  if (path.length === 0) return value;
  const parent = valueAt(root, path.slice(0, -1));
  if (parent instanceof Map) parent.set(path.at(-1), value);
  else parent[path.at(-1)] = value;
  return root;
}
