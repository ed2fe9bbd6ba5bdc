// The filters, the progress and the list of answers. Only the rows in view are fetched and drawn.

import { getRows } from "./api.js";
import { badge, byId, count, debounced, element, replaceIfChanged, say } from "./dom.js";

const rowHeight = 3.75 * parseFloat(getComputedStyle(document.documentElement).fontSize);
const spareRows = 20;
// Browsers cut off an element that is much taller, so a longer list scrolls faster than its pixels.
const tallestList = 8e6;

export class List {
  filter;
  #scroller = byId("scroller");
  #total = 0;
  #current;
  #latestRequest = 0;

  // onFilter is called when the filter has changed, and onOpen with the number of a row that was clicked.
  constructor(filter, { onFilter, onOpen }) {
    this.filter = filter;
    const change = (part) => {
      Object.assign(this.filter, part);
      this.#scroller.scrollTop = 0;
      onFilter();
    };
    for (const choice of byId("filters").children) {
      choice.onclick = () => change({ show: choice.dataset.show });
    }
    byId("find").value = filter.find;
    byId("find").oninput = debounced(250, () => change({ find: byId("find").value.trim() }));
    byId("rows").onclick = (event) => {
      event.preventDefault();
      const row = event.target.closest("a");
      if (row) onOpen(Number(row.dataset.number));
    };
    const refresh = debounced(15, () => this.refresh().catch((error) => say(error.message, "failure")));
    this.#scroller.onscroll = refresh;
    new ResizeObserver(refresh).observe(this.#scroller);
  }

  // speed is how many pixels of rows pass for each one that is scrolled.
  get #speed() {
    const inView = this.#scroller.clientHeight;
    return Math.max(1, (this.#total * rowHeight - inView) / (tallestList - inView));
  }

  // reveal marks an answer's row, and scrolls to its position unless that is in view.
  async reveal({ number, position, total }) {
    this.#current = number;
    this.#resize(total);
    const [top, inView] = [position * rowHeight, this.#scroller.clientHeight];
    const offset = top - this.#scroller.scrollTop * this.#speed;
    if (position >= 0 && (offset < 0 || offset + 2 * rowHeight > inView)) {
      this.#scroller.scrollTop = (top - inView / 3) / this.#speed;
    }
    await this.refresh();
  }

  #resize(total) {
    this.#total = total;
    byId("rows").style.height = `${Math.min(total * rowHeight, tallestList)}px`;
    byId("no-rows").hidden = total > 0;
  }

  async refresh() {
    const request = ++this.#latestRequest;
    const scrolled = this.#scroller.scrollTop;
    const from = Math.max(0, Math.floor((scrolled * this.#speed) / rowHeight) - spareRows);
    const page = await getRows(this.filter, from, Math.ceil(this.#scroller.clientHeight / rowHeight) + 2 * spareRows);
    if (request !== this.#latestRequest) return;
    this.#resize(page.total);
    const skipped = scrolled * (this.#speed - 1);
    const rows = page.rows.map((row, index) => this.#row(row, (from + index) * rowHeight - skipped));
    replaceIfChanged(byId("rows"), rows);
    this.#showCounts(page.counts);
  }

  #row(row, top) {
    const link = element(
      "a",
      { href: `#answer=${row.number}`, tabIndex: -1, ariaCurrent: row.number === this.#current },
      element("b", { className: "clipped" }, row.name),
      element("span", badge(row)),
      element("small", { className: "clipped" }, !row.review && row.fields && element("span", { className: row.state }, row.fields), row.text),
    );
    link.dataset.number = row.number;
    const item = element("li", {}, link);
    Object.assign(item.style, { top: `${top}px`, height: `${rowHeight}px` });
    return item;
  }

  #showCounts(counts) {
    for (const choice of byId("filters").children) {
      choice.ariaPressed = choice.dataset.show === this.filter.show;
      choice.querySelector("span").textContent = count(counts[choice.dataset.show] ?? 0);
    }
    const reviewed = counts.reviewed ?? 0;
    Object.assign(byId("progress"), { max: counts.all, value: reviewed });
    byId("progress-words").textContent = `${count(reviewed)} of ${count(counts.all)} reviewed`;
  }
}
