// One answer as it is being edited: its source, its form, and what the spec says of it.

import { check } from "./api.js";
import { badge, byId, count, debounced, say } from "./dom.js";
import { Form } from "./form.js";
import { isWithin, parse, stringify } from "./json.js";
import { SourcePane } from "./source.js";

export class Editor {
  // answer is as the server gave it.
  answer;
  // mayOverrule is set once a person has been told that only grounding stands in the way.
  mayOverrule = false;
  // drafts holds the edits that are not saved, by the answer's key, so that none is lost by moving on.
  drafts = new Map();
  #failures = [];
  #unedited;
  #form;
  #source;
  #checkSoon = debounced(200, () => this.#check().catch((error) => say(error.message, "failure")));

  constructor(schema) {
    this.#source = new SourcePane({
      onSelect: (text) => this.#form.fill(text) || say("The selected text is none of this field's choices.", "doubt"),
      onChoose: (pointer) => this.#form.choose(pointer, true),
    });
    this.#form = new Form(schema, {
      onEdit: () => this.#edited(),
      onChoose: (pointer, name) => this.#source.highlight(pointer, name),
    });
    byId("discard").onclick = () => {
      this.drafts.delete(this.answer.key);
      this.show(this.answer);
      say("");
    };
  }

  // value is the form's, as JSON.
  get value() {
    return stringify(this.#form.value);
  }

  get fault() {
    return this.#form.fault;
  }

  edit() {
    this.#form.edit();
  }

  chooseNext() {
    this.#form.chooseNext();
  }

  show(answer) {
    [this.answer, this.#failures, this.mayOverrule] = [answer, answer.failures ?? [], false];
    byId("answer-name").textContent = answer.name;
    Object.assign(byId("answer-state"), badge(answer));
    byId("answer-place").textContent = answer.position < 0 ? "" : `${count(answer.position + 1)} of ${count(answer.total)}`;
    byId("previous").disabled = !answer.previous;
    byId("next").disabled = !answer.next;
    Object.assign(byId("remark"), { textContent: answer.remark, hidden: !answer.remark, className: "note failure" });

    this.#form.choose(undefined, false); // or the new source would scroll to the old field
    const read = (text) => (text ? parse(text) : undefined);
    this.#source.show(answer.source ?? [], this.#places(answer), true);
    this.#form.show(read(answer.value), read(answer.model_value));
    this.#unedited = this.value;
    if (this.drafts.has(answer.key)) {
      this.#form.show(parse(this.drafts.get(answer.key)), read(answer.model_value));
      this.#checkSoon();
    }
    this.#annotate();
    byId("form-scroller").scrollTop = 0;
    if (!answer.review) this.#form.chooseNext();
    byId("answer").focus();
  }

  #edited() {
    if (this.value === this.#unedited) this.drafts.delete(this.answer.key);
    else this.drafts.set(this.answer.key, this.value);
    this.mayOverrule = false;
    say(this.fault, this.fault && "failure");
    this.#annotate();
    this.#checkSoon();
  }

  async #check() {
    const [answer, value] = [this.answer, this.value];
    const verdict = await check(answer, value);
    if (answer === this.answer && value === this.value) this.#showVerdict(verdict);
  }

  #showVerdict(verdict) {
    this.#failures = verdict.failures ?? [];
    this.#source.show(this.answer.source ?? [], this.#places(verdict), false);
    this.#annotate();
  }

  // places returns a verdict's evidence, and the leads for the fields that have none yet.
  #places({ evidence }) {
    const isOpen = (lead) => !evidence?.some((place) => isWithin(place.path, lead.path));
    const leads = (this.answer.leads ?? []).filter(isOpen).map((lead) => ({ ...lead, isLead: true }));
    return [...(evidence ?? []), ...leads];
  }

  // refuse shows why the server did not save the value.
  refuse(verdict) {
    const blocking = verdict.failures.filter((failure) => !failure.overrulable);
    this.mayOverrule = blocking.length === 0;
    this.#showVerdict(verdict);
    if (this.mayOverrule) {
      say("Not saved yet: the source does not have a value. If it is right all the same, save again.", "doubt");
    } else {
      say("Not saved: the answer does not pass the spec.", "failure");
    }
    this.#form.choose((blocking[0] ?? verdict.failures[0]).path, !this.mayOverrule);
  }

  #notes() {
    const failures = this.#failures.map(({ path, words, overrulable }) => ({ path, words, tone: overrulable ? "doubt" : "failure" }));
    const doubts = (this.answer.doubts ?? []).map(({ path, detail }) => ({ path: path ?? "", words: detail, tone: "doubt", isAboutModel: true }));
    return [...failures, ...doubts];
  }

  #annotate() {
    this.#form.annotate(this.#notes());
    const isEdited = this.drafts.has(this.answer.key);
    const plainLabel = isEdited ? "Save correction" : this.answer.review ? "Keep" : "Accept";
    byId("accept").querySelector("span").textContent = this.mayOverrule ? "Save anyway" : plainLabel;
    byId("accept").classList.toggle("overrule", this.mayOverrule);
    byId("discard").hidden = !isEdited && !this.fault;
  }
}
