// A scrolling list that builds only the rows in view, so its length costs nothing.

const ROW_HEIGHT = 20;
const SPARE_ROWS = 12;

// Children are nodes or strings, and a string is only ever text.
function element(tag, className = "", ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

class List {
  constructor(id) {
    this.rows = element("div", "rows");
    this.box = Object.assign(document.getElementById(id), { className: "list", tabIndex: 0, role: "listbox" });
    this.box.append(this.rows);
    Object.assign(this, { items: [], cursor: -1, part: -1 });
    this.box.addEventListener("scroll", () => this.fill());
    this.box.addEventListener("keydown", event => this.press(event));
    this.box.addEventListener("click", event => {
      const row = event.target.closest(".row");
      if (!row || !getSelection().isCollapsed) return;
      [this.cursor, this.part] = [row.index, -1];
      this.choose(this.items[row.index], event.target);
    });
    new ResizeObserver(() => this.fill()).observe(this.box);
  }

  // `render` makes an item's row. `choose` is given an item, and the part of its row that was chosen.
  show(items, render, choose, empty = "") {
    if (items.length !== this.items.length) this.cursor = -1;
    Object.assign(this, { items, render, choose });
    if (items.length) delete this.box.dataset.empty;
    else this.box.dataset.empty = empty;
    this.draw();
  }

  draw() {
    this.rows.style.height = `${this.items.length * ROW_HEIGHT}px`;
    this.rows.replaceChildren();
    this.fill();
    this.box.setAttribute("aria-activedescendant", this.cursor < 0 ? "" : `${this.box.id}-${this.cursor}`);
  }

  // Rows that stay in view are left alone: replacing one under a pressed button would lose the click.
  fill() {
    const top = Math.min(Math.floor(this.box.scrollTop / ROW_HEIGHT), this.items.length);
    const first = Math.max(top - SPARE_ROWS, 0);
    const end = Math.min(top + Math.ceil(this.box.clientHeight / ROW_HEIGHT) + SPARE_ROWS, this.items.length);
    for (const row of [...this.rows.children]) if (row.index < first || row.index >= end) row.remove();
    this.rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.rows.prepend(...this.makeRows(first, this.rows.firstChild?.index ?? end));
    this.rows.append(...this.makeRows((this.rows.lastChild?.index ?? end) + 1, end));
  }

  makeRows(first, end) {
    return this.items.slice(first, end).map((item, offset) => {
      const index = first + offset;
      const row = Object.assign(this.render(item, index), { index, id: `${this.box.id}-${index}`, role: "option" });
      row.classList.add("row");
      row.ariaSelected = index === this.cursor;
      return row;
    });
  }

  // Scrolls to the first wanted item, unless one is in view already.
  reveal(isWanted) {
    const top = Math.ceil(this.box.scrollTop / ROW_HEIGHT);
    const count = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    if (this.items.slice(top, top + count - 1).some((item, offset) => isWanted(item, top + offset))) return;
    const index = this.items.findIndex(isWanted);
    if (index < 0) return;
    this.box.scrollTop = (index - Math.floor(count / 3)) * ROW_HEIGHT;
    this.draw();
  }

  moveTo(index, part = -1) {
    if (!this.items.length) return;
    this.cursor = Math.min(Math.max(index, 0), this.items.length - 1);
    this.reveal((_, at) => at === this.cursor);
    const row = document.getElementById(`${this.box.id}-${this.cursor}`);
    const parts = row.querySelectorAll(".value, .operator");
    this.part = Math.min(Math.max(part, -1), parts.length - 1);
    this.choose(this.items[this.cursor], parts[this.part] ?? row);
  }

  press(event) {
    const page = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    const { cursor, part } = this;
    const move = {
      ArrowUp: [cursor - 1], ArrowDown: [cursor + 1], PageUp: [cursor - page], PageDown: [cursor + page],
      Home: [0], End: [Infinity], Enter: [cursor], ArrowLeft: [cursor, part - 1], ArrowRight: [cursor, part + 1],
    }[event.key];
    if (!move || event.altKey) return;
    event.preventDefault();
    this.moveTo(...move);
  }
}
