// What a person does on the page, by a button or a key: move, decide and undo.

import * as api from "./api.js";
import { byId, say } from "./dom.js";
import { Editor } from "./editor.js";
import { List } from "./list.js";

// The address holds the filter and the answer, so that a reload comes back to them.
const address = new URLSearchParams(location.hash.slice(1));
const batch = await api.getBatch();
const editor = new Editor(batch.schema ?? {});
const list = new List(
  { show: address.get("show") ?? "all", find: address.get("find") ?? "" },
  { onFilter: () => act(applyFilter), onOpen: (number) => act(() => openFromList(number)) },
);
// decided lists the answers that were decided on this page, the latest last.
let decided = [];

let queue = Promise.resolve();
let waiting = 0;

// act runs the actions one after another, and shows the error of any that fails.
function act(action) {
  byId("answer").ariaBusy = ++waiting > 0;
  queue = queue
    .then(action)
    .catch((error) => say(error.message, "failure"))
    .finally(() => (byId("answer").ariaBusy = --waiting > 0));
}

// open shows the answer of a number, or for 0 the first that is still to be reviewed.
async function open(number) {
  const answer = await api.getAnswer(list.filter, number);
  editor.show(answer);
  history.replaceState(null, "", `#${new URLSearchParams({ ...list.filter, answer: answer.number })}`);
  const undoable = toUndo();
  byId("undo").disabled = !undoable;
  byId("undo").querySelector("span").textContent = undoable && undoable !== answer ? `Undo ${undoable.name}` : "Undo";
  await list.reveal(answer);
}

async function move(direction) {
  if (!editor.answer[direction]) return;
  say("");
  await open(editor.answer[direction]);
}

async function openFromList(number) {
  showList(false);
  say("");
  await open(number);
}

async function applyFilter() {
  const focused = document.activeElement;
  await open(0);
  if (focused === byId("find")) focused.focus();
}

function showList(isShown) {
  document.body.classList.toggle("listing", isShown);
  byId("toggle-list").ariaExpanded = isShown;
}

async function decide() {
  const [answer, value] = [editor.answer, editor.value];
  if (editor.fault) throw new Error(editor.fault);
  const verdict = await api.decide(answer, value, editor.mayOverrule);
  if (!verdict.review) {
    editor.refuse(verdict);
    return;
  }
  if (editor.value === value) editor.drafts.delete(answer.key);
  decided = [...decided.filter((other) => other.key !== answer.key), answer];
  const saved = `Saved ${answer.name} as ${verdict.review}.`;
  say(answer.next_open ? saved : `${saved} Nothing in this list is left to review.`, verdict.review);
  await open(answer.next_open || answer.number);
}

function toUndo() {
  return editor.answer.review ? editor.answer : decided.at(-1);
}

async function undo() {
  const answer = toUndo();
  if (!answer) return;
  await api.undo(answer);
  decided = decided.filter((other) => other.key !== answer.key);
  say(`Undid the decision on ${answer.name}.`);
  await open(answer.number);
}

// A decision is about what is on the screen, so one that is asked for while the page is changing is dropped.
const accept = () => waiting === 0 && act(decide);

const keys = {
  j: () => act(() => move("next")),
  k: () => act(() => move("previous")),
  u: () => act(undo),
  n: () => editor.chooseNext(),
  e: () => editor.edit(),
  "?": () => byId("keys").showModal(),
  "/": () => {
    showList(true);
    byId("find").select();
  },
};

// actionFor returns what a key does where it was pressed, if it is the page's key there.
function actionFor(event) {
  const target = event.target;
  const isCommand = event.ctrlKey || event.metaKey;
  const leave = () => {
    showList(false);
    byId("answer").focus();
  };
  if (byId("keys").open || event.isComposing || event.altKey) return undefined;
  if (event.key === "Escape" || (event.key === "Enter" && target === byId("find"))) return leave;
  if (event.key === "Enter") {
    const usesEnter = target.matches("button, a, textarea") && !isCommand;
    const isInView = byId("answer").checkVisibility();
    return usesEnter || !isInView ? undefined : accept;
  }
  return isCommand || target.matches("input, textarea, select") ? undefined : keys[event.key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A key that is held may move through the list, but must not decide on answers that nobody has seen.
  const mayRepeat = (action === keys.j || action === keys.k) && waiting === 0;
  if (!event.repeat || mayRepeat) action();
});

byId("accept").onclick = accept;
byId("undo").onclick = keys.u;
byId("next").onclick = keys.j;
byId("previous").onclick = keys.k;
byId("show-keys").onclick = keys["?"];
byId("toggle-list").onclick = () => {
  showList(!document.body.classList.contains("listing"));
  act(() => list.reveal(editor.answer));
};
window.addEventListener("beforeunload", (event) => editor.drafts.size > 0 && event.preventDefault());

byId("batch-name").textContent = batch.name;
document.title = `${batch.name} · redraft review`;
say(batch.warning, batch.warning && "doubt");
act(() => open(Number(address.get("answer"))).catch(() => open(0)));
