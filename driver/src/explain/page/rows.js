// How a line of source, code or live ranges looks, given what is lit.

const CODE_TOKEN = /(?<comment>; .*)|(?<text>"(?:[^"\\]|\\.)*"|@[\w.$]+)|(?<virtual>%\d+)(?:\.\d+)?(?::[a-z]\d*(?:\*\d+)?)?|%[phrd](?<ptx>\d+)|(?<register>\b(?:[rsv]\d+|lr|sp|pc|vcc(?:_lo)?|exec(?:_lo)?)\b|\b[sv]\[\d+:\d+\])|(?<type>\b(?:b?f|i)\d+\b)|[a-zA-Z_.][\w.]*|(?<number>#?-?\d[\w.]*)/g;

// Text, with what is being searched for marked.
function marked(text, query) {
  const at = query ? text.toLowerCase().indexOf(query) : -1;
  if (at < 0) return [text];
  return [text.slice(0, at), element("mark", "", text.slice(at, at + query.length)), text.slice(at + query.length)];
}

function codeText({ func, selection, query }, line) {
  const code = element("span", isLabel(line) ? "code label" : "code");
  const registers = [...(line.registers ?? [])];
  let end = 0;
  for (const { 0: text, index, groups } of line.text.matchAll(CODE_TOKEN)) {
    // A PTX register has the number of its value.
    const name = groups.ptx ? `v${groups.ptx}` : line.registers ? groups.register && registers.shift() : line.machine ? groups.virtual : groups.register;
    const thread = name && func.thread(line, name);
    const kind = thread ? `value ${func.lanesOf(thread)} ${thread === selection.thread ? "chosen" : ""}`
      : groups.comment ? "comment" : groups.type ? "type" : groups.text || groups.number ? "constant" : "";
    code.append(line.text.slice(end, index), Object.assign(element("span", kind, ...marked(text, query)), { valueName: name }));
    end = index + text.length;
  }
  code.append(line.text.slice(end));
  return code;
}

const SIGNS = { added: "+", removed: "−" };

function codeRow(state, line, change = "", className = "") {
  const lit = line && state.selection.lights(line) ? "lit" : "";
  const row = element("div", `${className} ${line ? change : ""} ${lit}`);
  if (line) row.append(element("span", "gutter", SIGNS[change] ?? ""), codeText(state, line));
  return Object.assign(row, { line });
}

function sourceRow({ func, selection, file, query }, text, index) {
  const line = index + 1;
  const all = placesOnLine(file, line);
  const own = all.filter(id => func.places.has(id)).sort((a, b) => unit.places[a].column - unit.places[b].column);
  const isLit = selection.source?.file === file && selection.source.line === line;
  const row = element("div", isLit ? "lit" : all.length ? "" : "idle", element("span", "gutter", `${line}`));
  const code = row.appendChild(element("span"));
  let end = 0;
  for (const place of isLit ? own : []) {
    const { column } = unit.places[place];
    if (column < end) continue;
    const token = element("span", selection.source.column === column ? "operator chosen" : "operator", tokenAt(unit.places[place]));
    code.append(...marked(text.slice(end, column), query), Object.assign(token, { place }));
    end = column + token.textContent.length;
  }
  code.append(...marked(text.slice(end), query));
  return row;
}

function reasonRow({ selection, query }, { applied, name, message, place }) {
  const where = place === null ? "" : `line ${unit.places[place].line}: `;
  const verdict = applied ? "applied" : "missed";
  return element("div", selection.places.has(place) ? "lit" : "",
    element("span", `gutter ${verdict}`, applied ? "✓" : "✗"),
    element("span", `rule ${verdict}`, ...marked(name, query)),
    element("span", "comment", where), ...marked(message, query));
}

// The chart of an allocation: for each register or spill word, its ranges in order.
class Lanes {
  constructor(stage) {
    this.lanes = [...Map.groupBy(stage.ranges.map(([place, value, first, last]) => ({ place, value, first, last })), range => range.place)];
    this.isNarrow = this.lanes.length > 14;
    this.width = this.isNarrow ? 13 : 30;
  }

  headings() {
    const short = place => (this.isNarrow ? place : place.replace("spill ", "[") + (isSpill(place) ? "]" : ""));
    const heading = ([place]) => Object.assign(element("span", isSpill(place) ? "spill" : "", short(place)), { title: place });
    return [element("span", "beside"), ...this.lanes.map(heading)];
  }

  row(state, line, index) {
    const bars = element("span", "bars");
    bars.style.width = `${this.lanes.length * this.width}px`;
    this.lanes.forEach(([, ranges], lane) => {
      for (let at = firstWhere(ranges, range => range.last >= index); ranges[at]?.first <= index; at++) {
        bars.appendChild(this.bar(state, line, index, ranges[at])).style.left = `${lane * this.width}px`;
      }
    });
    return element("div", state.selection.lights(line) ? "lit" : "", Object.assign(codeRow(state, line, "", "beside"), { title: line.text.trim() }), bars);
  }

  bar({ func, selection }, line, index, { place, value, first, last }) {
    const isChosen = value && func.thread(line, value) === selection.thread;
    const kinds = { first: index === first, last: index === last, spill: isSpill(place), chosen: isChosen };
    const bar = element("span", `bar ${Object.keys(kinds).filter(kind => kinds[kind]).join(" ")}`);
    if (index === first && !this.isNarrow) bar.append(value);
    // Steps of the golden angle keep neighbouring numbers apart in hue.
    bar.style.setProperty("--hue", (value.slice(1) * 137.5 + 200) % 360);
    return Object.assign(bar, { valueName: value, title: `${value} in ${place}` });
  }
}

const isSpill = place => place.startsWith("spill");
