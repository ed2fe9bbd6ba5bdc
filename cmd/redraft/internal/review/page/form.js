// The form for an answer. It follows the schema, and shows whatever else the value holds.

import { controlFor, fill } from "./controls.js";
import { button, byId, element, replaceIfChanged } from "./dom.js";
import { copy, isSame, parse, pointerOf, stringify, textOf, typeOf, valueAt, withValueAt } from "./json.js";
import { Shape } from "./shape.js";
import { respell } from "./spelling.js";

export class Form {
  // value is what the form holds now. While its JSON does not parse, fault says why.
  value;
  fault = "";
  #root = byId("form");
  #shape;
  #modelValue;
  #isJSON = false;
  // fields holds what is drawn for each pointer, in the order of the page.
  #fields = new Map();
  #chosen;
  #events;

  // The events are onEdit(), and onChoose(pointer, name), whose name is empty unless the field can be filled.
  constructor(schema, events) {
    this.#shape = new Shape(schema, [schema]);
    this.#events = events;
    byId("as-json").onclick = () => this.#toggleJSON();
  }

  show(value, modelValue) {
    const isEmptyObject = typeOf(value) === "null" && this.#shape.kind(value) === "object";
    [this.value, this.#modelValue, this.fault] = [isEmptyObject ? new Map() : value, modelValue, ""];
    this.#draw();
  }

  #toggleJSON() {
    if (this.fault) return;
    this.#isJSON = !this.#isJSON;
    byId("as-json").ariaPressed = this.#isJSON;
    byId("as-json").textContent = this.#isJSON ? "Edit as a form" : "Edit as JSON";
    this.#draw();
    this.#events.onEdit();
  }

  #draw() {
    this.#fields.clear();
    this.#root.replaceChildren(this.#field([], this.#shape, true));
    this.choose(this.#chosen, false);
  }

  #set(path, value) {
    this.value = withValueAt(this.value, path, value);
    this.#events.onEdit();
  }

  // reshape makes a change that adds or removes fields, and then goes to a place.
  #reshape(path, value, focusPath = path) {
    this.value = withValueAt(this.value, path, value);
    this.#draw();
    this.choose(pointerOf(focusPath), true);
    this.#events.onEdit();
  }

  #field(path, shape, isRequired) {
    // An object that must be there is shown with its fields, even if the model left it out. A schema may require itself.
    const deepestMade = 3;
    const isLeftOut = isRequired && path.length > 0 && valueAt(this.value, path) === undefined && !this.#isJSON;
    if (isLeftOut && path.length <= deepestMade && shape.kind(undefined) === "object" && !shape.types.has("null")) {
      withValueAt(this.value, path, new Map());
    }
    const value = valueAt(this.value, path);
    const step = path.at(-1);
    const isItem = typeof step === "number";
    const kind = this.#isJSON ? "json" : shape.kind(value);
    const isGroup = kind === "object" || kind === "array";
    const pointer = pointerOf(path);
    const id = `field-${this.#fields.size}`;
    const field = { path, shape, row: element("div", { className: "field" }), notes: element("div", { className: "notes", id: `${id}-notes` }) };
    this.#fields.set(pointer, field);
    field.row.dataset.path = pointer;
    for (const [name, isOn] of Object.entries({ whole: path.length === 0, item: isItem, group: isGroup, list: kind === "array" })) {
      field.row.classList.toggle(name, isOn);
    }

    const label = element("label", { className: "name", htmlFor: id }, isItem ? `${step + 1}` : (shape.title ?? step));
    const about = !isItem && path.length > 0 && shape.description && element("div", { className: "about" }, shape.description);
    const blank = blankFor(shape, isRequired, valueAt(this.#modelValue, path));
    let parts;
    if (isGroup) {
      label.onclick = () => this.choose(pointer, false);
      Object.assign(field.row, { role: "group", ariaLabel: nameOf(path) });
      parts = [label, about, field.notes, this.#inside(field, kind, value)];
    } else {
      field.control = kind === "json" ? this.#jsonBox() : this.#control(path, shape, value, blank);
      Object.assign(field.control, { id, name: pointer, ariaLabel: nameOf(path), onfocus: () => this.choose(pointer, false) });
      field.control.setAttribute("aria-describedby", field.notes.id);
      parts = [label, field.control, about, field.notes];
    }
    const canBeRemoved = isItem || (isGroup && path.length > 0 && typeOf(value) !== "null" && (!isRequired || !shape.allows(kind) || shape.allows("null")));
    field.row.append(...parts.filter(Boolean), canBeRemoved ? this.#removeButton(path, blank) : "");
    return field.row;
  }

  #control(path, shape, value, blank) {
    const control = controlFor({ shape, value, blank, isWhole: path.length === 0, set: (given) => this.#set(path, given) });
    // A choice may be a union's tag, on which the other fields depend.
    const outer = this.#fields.get(pointerOf(path.slice(0, -1)));
    if (control instanceof HTMLSelectElement && outer.names) {
      const hasOtherFields = () => !isSame(outer.names, outer.shape.names(valueAt(this.value, outer.path)));
      control.onchange = () => hasOtherFields() && this.#reshape(path, valueAt(this.value, path));
    }
    return control;
  }

  #jsonBox() {
    const box = element("textarea", { className: "control json", value: stringify(this.value, "\n"), spellcheck: false });
    box.oninput = () => {
      try {
        [this.value, this.fault] = [parse(box.value), ""];
      } catch (error) {
        this.fault = `This is not JSON: ${error.message}`;
      }
      this.#events.onEdit();
    };
    return box;
  }

  #inside(field, kind, value) {
    const { path, shape } = field;
    const inside = element("div", { className: "inside" });
    const offer = (words, act) => inside.append(Object.assign(button("link add", words, act), { ariaLabel: `${words} to ${nameOf(path)}` }));
    if (kind === "array") {
      const items = value ?? [];
      items.forEach((_, index) => inside.append(this.#field([...path, index], shape.inside(index), true)));
      inside.classList.toggle("table", this.#isTable(items.map((_, index) => [...path, index])));
      offer("+ Add an item", () => this.#addItem(field));
    } else if (value instanceof Map) {
      field.names = shape.names(value);
      field.names.forEach((name) => inside.append(this.#field([...path, name], shape.inside(name), shape.required.has(name))));
      inside.style.setProperty("--columns", field.names.map((name) => (shape.inside(name).allows("string") ? "2fr" : "1fr")).join(" "));
    } else {
      offer("+ Add fields", () => this.#reshape(path, new Map()));
    }
    field.row.classList.toggle("empty", !inside.querySelector(".field") && path.length > 0);
    return inside;
  }

  #addItem({ path, shape }) {
    const items = valueAt(this.value, path) ?? [];
    const fresh = shape.inside(items.length).kind(null) === "object" ? new Map() : null;
    this.#reshape(path, [...items, fresh], [...path, items.length]);
  }

  // isTable reports whether a list's items, which are drawn, have the same few plain fields, and so can each be one row.
  #isTable(paths) {
    const mostColumns = 4;
    const items = paths.map((path) => this.#fields.get(pointerOf(path)));
    return items.every(({ names, row }) => names?.length <= mostColumns && isSame(names, items[0].names) && !row.querySelector(".group"));
  }

  #removeButton(path, blank) {
    const [outer, step] = [path.slice(0, -1), path.at(-1)];
    const remove = () => {
      if (typeof step === "number") this.#reshape(outer, valueAt(this.value, outer).toSpliced(step, 1));
      else this.#reshape(path, blank);
    };
    const words = `Remove ${nameOf(path)}`;
    return Object.assign(button("quiet remove", "×", remove), { ariaLabel: words, title: words });
  }

  // nearest returns the pointer of the field that holds a place, which may be one that is not drawn.
  #nearest(pointer) {
    let at = pointer;
    while (!this.#fields.has(at)) {
      at = at.slice(0, at.lastIndexOf("/"));
    }
    return at;
  }

  // choose makes a field the one whose evidence shows and that a selection fills. undefined chooses none.
  choose(pointer, focus) {
    this.#chosen = pointer === undefined ? undefined : this.#nearest(pointer);
    const field = this.#fields.get(this.#chosen);
    this.#root.querySelector(".chosen")?.classList.remove("chosen");
    field?.row.classList.add("chosen");
    this.#events.onChoose(this.#chosen, this.#canFill(field) ? nameOf(field.path) : "");
    const target = field?.row.querySelector(".control") ?? field?.row.querySelector("button");
    if (field?.row.querySelector(".note")) field.notes.scrollIntoView({ block: "nearest" });
    (field?.control ?? field?.row.firstChild)?.scrollIntoView({ block: "nearest" });
    if (focus) target?.focus();
  }

  // edit puts the cursor in the chosen field, or else in the first.
  edit() {
    this.choose(this.#chosen ?? "", true);
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.select();
  }

  #canFill(field) {
    if (!field || this.#isJSON) return false;
    return Boolean(field.control) || (field.row.classList.contains("list") && field.shape.inside(0).kind(null) === "scalar");
  }

  // fill puts selected text into the chosen field, or adds it to the chosen list.
  // It reports false if the field has no such choice.
  fill(text) {
    const chosen = () => this.#fields.get(this.#chosen);
    if (!this.#canFill(chosen())) return true;
    if (!chosen().control) this.#addItem(chosen());
    return fill(chosen().control, respell(text, chosen().shape));
  }

  // chooseNext goes to the first field with a note that stands after the chosen one, or else to the first of all.
  chooseNext() {
    const pointers = [...this.#fields.keys()];
    const noted = this.#noted().map(([pointer]) => pointer);
    this.choose(noted.find((pointer) => pointers.indexOf(pointer) > pointers.indexOf(this.#chosen)) ?? noted[0], false);
  }

  #noted() {
    return [...this.#fields].filter(([, field]) => field.row.matches(".doubt, .failure"));
  }

  // listNoted names the fields that have notes above the form, since in a long one they may be out of view.
  #listNoted() {
    const chips = this.#noted().map(([pointer, { path, row }]) => {
      const chip = button(`badge ${row.matches(".failure") ? "failure" : "doubt"}`, nameOf(path), () => this.choose(pointer, true));
      return Object.assign(chip, { tabIndex: -1 });
    });
    replaceIfChanged(byId("noted"), chips);
  }

  // annotate shows each note under its field, and what the model gave for each field that has changed.
  // A note is {path, words, tone}. A doubt is about the model's value, so it goes once that is changed.
  annotate(notes) {
    const notesByField = Map.groupBy(notes, (note) => this.#nearest(note.path));
    for (const [pointer, field] of this.#fields) {
      const was = valueAt(this.#modelValue, field.path);
      const isChanged = this.#modelValue !== undefined && !isSame(was, valueAt(this.value, field.path));
      const shown = (notesByField.get(pointer) ?? []).filter((note) => !(note.isAboutModel && isChanged));
      const lines = shown.map((note) => element("p", { className: `note ${note.tone}` }, note.words));
      const showsChange = isChanged && Boolean(field.control) && field.path.length > 0 && this.#keepsItsPlace(field.path);
      if (showsChange) lines.push(this.#wasNote(field.path, was));
      lines[0]?.setAttribute("data-name", field.row.firstChild.textContent);
      replaceIfChanged(field.notes, lines);
      field.row.classList.toggle("changed", showsChange);
      for (const tone of ["doubt", "failure"]) {
        field.row.classList.toggle(tone, shown.some((note) => note.tone === tone));
      }
      if (field.control) field.control.ariaInvalid = field.row.classList.contains("failure");
    }
    this.#listNoted();
  }

  // keepsItsPlace reports whether the model's value at a path is of the same item, which is not known once a list has another length.
  #keepsItsPlace(path) {
    return path.every((step, depth) => {
      const outer = path.slice(0, depth);
      return typeof step !== "number" || valueAt(this.value, outer).length === valueAt(this.#modelValue, outer)?.length;
    });
  }

  #wasNote(path, was) {
    const restore = button("link", "Restore", () => this.#reshape(path, copy(was)));
    restore.tabIndex = -1;
    const words = textOf(was) === "" ? "The model gave nothing." : `The model gave “${textOf(was)}”.`;
    return element("p", { className: "note was" }, words, restore);
  }
}

// blankFor returns what an emptied field holds: nothing if it may, and else the least that its schema allows.
function blankFor(shape, isRequired, modelValue) {
  if (modelValue === null || modelValue === "") return modelValue;
  if (!isRequired) return undefined;
  if (shape.types.has("null")) return null;
  return shape.types.has("string") ? "" : undefined;
}

function nameOf(path) {
  return path.map((step) => (typeof step === "number" ? step + 1 : step)).join(" › ") || "the answer";
}
