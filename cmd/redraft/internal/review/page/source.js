// The source of an answer, with its evidence marked.

import { byId, element } from "./dom.js";
import { isWithin } from "./json.js";

export class SourcePane {
  #pane = byId("source");
  #texts = [];
  #evidence = [];
  #chosen;
  // pointers holds, for each mark, the fields that rest on it.
  #pointers = new Map();
  // Drawing anew would end a selection, so evidence that comes during one has to wait.
  #isSelecting = false;
  #isStale = false;

  // onSelect gets the text that a person selected, and onChoose the pointer of a mark that was clicked.
  constructor({ onSelect, onChoose }) {
    const finish = (target) => {
      this.#isSelecting = false;
      const selected = this.#selectedText();
      if (selected) onSelect(selected);
      else if (this.#pointers.has(target)) onChoose(this.#pointers.get(target)[0]);
      if (this.#isStale) this.#draw();
    };
    this.#pane.addEventListener("mousedown", (event) => (this.#isSelecting = event.button === 0));
    document.addEventListener("mouseup", (event) => this.#isSelecting && finish(event.target));
    // These end a selection by a long press, and one by the browser's own caret.
    this.#pane.addEventListener("touchend", () => this.#selectedText() && finish());
    this.#pane.addEventListener("keyup", (event) => event.key === "Shift" && finish());
  }

  #selectedText() {
    const selection = getSelection();
    const isInside = this.#pane.contains(selection.anchorNode) && this.#pane.contains(selection.focusNode);
    return isInside ? selection.toString().trim() : "";
  }

  show(texts, evidence, isAnother) {
    if (!isAnother && JSON.stringify(evidence) === JSON.stringify(this.#evidence)) return;
    [this.#texts, this.#evidence, this.#isStale] = [texts, evidence, true];
    if (isAnother || !this.#isSelecting) this.#draw();
    if (isAnother) this.#pane.scrollTop = 0;
  }

  // highlight marks the evidence of a field and of all that is in it, and brings it into view.
  highlight(pointer, name) {
    // A selection that was made for one field must not go on to fill another.
    if (pointer !== this.#chosen && this.#selectedText()) getSelection().removeAllRanges();
    this.#chosen = pointer;
    this.#paint();
    this.#pane.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
    const hint = name ? ["Select text to fill ", element("b", {}, name)] : ["Choose a field to see its evidence"];
    byId("source-hint").replaceChildren(...hint);
  }

  #paint() {
    for (const [mark, pointers] of this.#pointers) {
      const isChosen = this.#chosen !== undefined && pointers.some((pointer) => isWithin(pointer, this.#chosen));
      mark.classList.toggle("chosen", isChosen);
    }
  }

  #draw() {
    this.#isStale = false;
    this.#pointers.clear();
    const parts = this.#texts.flatMap(({ Name: name, Text: text }, index) => {
      // A text that is laid out in columns needs letters of one width.
      const className = /\S( {3,}|\t)\S/.test(text) ? "text columns" : "text";
      const places = this.#evidence.filter((place) => place.source === index);
      const body = element("div", { className, dir: "auto" }, this.#marked(text, places));
      return this.#texts.length > 1 ? [element("h4", {}, name), body] : [body];
    });
    this.#pane.replaceChildren(...parts);
    this.#paint();
  }

  // marked cuts a text wherever a place starts or ends, so places may overlap.
  // Their offsets count bytes of UTF-8, and not the units of a JavaScript string.
  #marked(text, places) {
    const bytes = new TextEncoder().encode(text);
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const edges = new Set([0, bytes.length, ...places.flatMap((place) => [place.start, place.end])]);
    const cuts = [...edges].sort((a, b) => a - b);
    const pieces = document.createDocumentFragment();
    for (let i = 1; i < cuts.length; i++) {
      const piece = decoder.decode(bytes.subarray(cuts[i - 1], cuts[i]));
      const covering = places.filter((place) => place.start < cuts[i] && place.end > cuts[i - 1]);
      const pointers = covering.map((place) => place.path);
      if (pointers.length === 0) {
        pieces.append(piece);
        continue;
      }
      // A lead is a place that a doubt offers for an empty field.
      const className = covering.every((place) => place.isLead) ? "lead" : "";
      const mark = element("mark", { className, title: pointers.join(", ") }, piece);
      this.#pointers.set(mark, pointers);
      pieces.append(mark);
    }
    return pieces;
  }
}
