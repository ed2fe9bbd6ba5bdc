// The controls for a single value. Each calls set with the value that a person gave.

import { element } from "./dom.js";
import { Digits, isNumber, isSame, textOf, typeOf } from "./json.js";

// controlFor returns a control for a value. blank is the value that an empty control stands for.
export function controlFor({ shape, value, blank, isWhole, set }) {
  const choices = shape.choices(value);
  const control = choices.length > 0 ? picker(choices, value, blank, set) : textBox(shape, value, blank, isWhole, set);
  control.className = "control";
  return control;
}

function picker(choices, value, blank, set) {
  // A value that is no choice is still shown, so that the person sees what was rejected.
  const isListed = typeOf(value) === "null" || choices.some((choice) => isSame(choice, value));
  const values = [blank, ...choices, ...(isListed ? [] : [value])];
  const options = values.map((choice, index) => element("option", {}, index === 0 ? "—" : textOf(choice)));
  const select = element("select", { oninput: () => set(values[select.selectedIndex]) }, ...options);
  select.selectedIndex = typeOf(value) === "null" ? 0 : values.findLastIndex((choice) => isSame(choice, value));
  return select;
}

function textBox(shape, value, blank, isWhole, set) {
  const longestLine = 48;
  const text = textOf(value);
  const isLong = isWhole || text.length > longestLine || /[\r\n]/.test(text);
  // Where both are allowed, a text such as a postcode must not turn into a number by being edited.
  const staysText = shape.allows("string") && (typeof value === "string" || (typeOf(value) === "null" && shape.types.has("string")));
  const read = (typed) => {
    if (typed === "") return blank;
    const isDigits = shape.allows("number") && !staysText && isNumber(typed.trim());
    return isDigits ? new Digits(typed.trim()) : typed;
  };
  const box = element(isLong ? "textarea" : "input", {
    value: text,
    placeholder: shape.format === "date" ? "YYYY-MM-DD" : "—",
    autocomplete: "off",
    spellcheck: false,
    dir: "auto",
    oninput: () => set(read(box.value)),
  });
  return box;
}

// fill puts a text into a control as if it were typed or picked. It reports whether the control takes it.
export function fill(control, text) {
  const oneLine = text.replace(/\s+/g, " ");
  if (control instanceof HTMLSelectElement) {
    const index = [...control.options].findIndex((option) => option.text.toLowerCase() === oneLine.toLowerCase());
    if (index < 0) return false;
    control.selectedIndex = index;
  } else {
    control.value = control instanceof HTMLTextAreaElement ? text : oneLine;
  }
  control.dispatchEvent(new Event("input"));
  return true;
}
