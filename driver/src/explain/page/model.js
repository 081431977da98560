// What the compiler recorded, and the questions that the page asks of it.
//
// A function is a table of distinct lines, and each stage is a list of indices into that table. Two
// things tie the stages together. A *place* is the source token that an instruction was made for,
// which every pass hands on. A *thread* is one value under all its names, from the IR's first to the
// virtual register that holds it.

const readJson = id => JSON.parse(document.getElementById(id).textContent);
const unit = readJson("unit");

const VALUE = /%\d+|(?<![\w:.@$])v\d+\b/g;
const MACHINE_VALUE = /%\d+/g;
const STRING = /"(?:[^"\\]|\\.)*"/g;

class Func {
  // Only the function in view is parsed, so a large file opens as fast as a small one.
  constructor(index) {
    Object.assign(this, readJson(`function-${index}`), { index });
    this.parents = new Map(this.renamings);
    this.origins = new Map(Object.entries(this.origins));
    this.divergence = new Map(this.divergence.map(([name, is]) => [this.threadOf(name), is]));
    this.places = new Set(this.lines.map(line => line.place));
    if (this.divergence.size) this.lines.forEach(line => this.inferDivergence(line));
  }

  // The compiler judges only the values that reach selection. Another is divergent if an operand is.
  inferDivergence(line) {
    const { defines, uses } = this.names(line);
    const operands = uses.map(name => this.divergence.get(this.thread(line, name)));
    const isPure = !line.machine && !/ = (load|call|atomic|compare_swap|shuffle)\b/.test(line.text);
    if (!isPure || defines.length !== 1 || !uses.length || operands.includes(undefined)) return;
    const thread = this.thread(line, defines[0]);
    if (!this.divergence.has(thread)) this.divergence.set(thread, operands.includes(true));
  }

  // A name starts with the number of its era, since numbering starts again when code is read back.
  threadOf(name) {
    let root = name;
    while (this.parents.has(root)) root = this.parents.get(root);
    if (root !== name) this.parents.set(name, root);
    return root;
  }

  thread(line, name) {
    return this.threadOf(`${line.era} ${name}`);
  }

  // The names that a line defines, and those that it uses.
  names(line) {
    if (line.registers) return { defines: [], uses: line.registers.filter(Boolean) };
    const text = line.text.replace(STRING, "");
    const find = part => part.match(line.machine ? MACHINE_VALUE : VALUE) ?? [];
    const split = isLabel(line) ? text.length : Math.max(text.indexOf(" = "), 0);
    const later = text.slice(split).match(/def \[?%\d+/g)?.flatMap(find) ?? [];
    const uses = find(text.slice(split)).filter(name => !later.includes(name));
    return { defines: [...find(text.slice(0, split)), ...later], uses };
  }

  // "uniform", "divergent", or nothing.
  lanesOf(thread) {
    return { true: "divergent", false: "uniform" }[this.divergence.get(thread)] ?? "";
  }

  blocks(stage) {
    if (stage.blocks) return stage.blocks;
    stage.blocks = [];
    for (const line of stage.rows.map(id => this.lines[id])) {
      if (isLabel(line)) stage.blocks.push({ name: line.text.match(/^b\d+/)[0], label: line, lines: [] });
      else stage.blocks.at(-1)?.lines.push(line);
    }
    return stage.blocks;
  }
}

const isLabel = line => /^b\d+\b/.test(line.text);

function successors(block) {
  const last = block.lines.at(-1)?.text.replace(STRING, "") ?? "";
  return /^\s*(jump|branch|switch|goto)\b/.test(last) ? last.match(/(?<![\w@.$])b\d+\b/g) : [];
}

// Pairs of an old row and a new one, with undefined for a row that only one side has. The rows that
// stay are the longest run that is in the same order on both sides.
function diff(before, after) {
  const positions = new Map();
  for (let at = before.length; at--; ) {
    if (!positions.has(before[at])) positions.set(before[at], []);
    positions.get(before[at]).push(at);
  }
  const runs = [];
  after.forEach((id, to) => {
    const from = positions.get(id)?.pop();
    if (from === undefined) return;
    const length = firstWhere(runs, run => run.from > from);
    runs[length] = { from, to, previous: runs[length - 1] };
  });
  const kept = [{ from: before.length, to: after.length }];
  for (let run = runs.at(-1); run; run = run.previous) kept.push(run);
  const pairs = [];
  let [from, to] = [0, 0];
  for (const next of kept.reverse()) {
    while (from < next.from || to < next.to) {
      pairs.push([from < next.from ? before[from++] : undefined, to < next.to ? after[to++] : undefined]);
    }
    if (from < before.length) pairs.push([before[from++], after[to++]]);
  }
  return pairs;
}

// A binary search: `holds` is false for some items, and then true for all the rest.
function firstWhere(items, holds) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

// What is lit: the instructions of some places, and the mentions of one value.
class Selection {
  constructor(func, { places = [], thread, source, name = "" } = {}) {
    Object.assign(this, { func, places: new Set(places), thread, source, name });
    this.places.delete(null);
  }

  static ofSourceLine(func, file, line) {
    const places = placesOnLine(file, line);
    return new Selection(func, { places, source: { file, line }, name: `line ${line}` });
  }

  static ofPlace(func, place, thread, name) {
    const source = unit.places[place];
    return new Selection(func, { places: [place], thread, source, name: name ?? describePlace(place) });
  }

  static ofLine(func, line) {
    const [name] = func.names(line).defines;
    return Selection.ofPlace(func, line.place, name && func.thread(line, name));
  }

  // A value belongs to the place of its first definition. A parameter has no instruction to light.
  static ofValue(func, line, name) {
    const thread = func.thread(line, name);
    const defines = (it, defined) => func.names(it).defines.find(own => defined(own, func.thread(it, own)));
    const home = func.lines.findLast(it => !it.machine && defines(it, own => own === name && it.era === line.era))
      ?? func.lines.find(it => defines(it, (_, own) => own === thread));
    if (home && !isLabel(home)) return Selection.ofPlace(func, home.place, thread, name);
    const param = home && defines(home, (_, own) => own === thread);
    return new Selection(func, { thread, name, source: unit.places[func.origins.get(`${home?.era} ${param}`)] });
  }

  isEmpty() {
    return !this.source && !this.thread;
  }

  lights(line) {
    return this.places.has(line.place);
  }

  concerns(line) {
    if (this.lights(line) || !this.thread) return this.lights(line);
    const { defines, uses } = (line.mentions ??= this.func.names(line));
    return (this.places.size ? defines : [...defines, ...uses]).some(name => this.func.thread(line, name) === this.thread);
  }
}

const placesByLine = Map.groupBy(unit.places.keys(), id => `${unit.places[id].file} ${unit.places[id].line}`);
const placesOnLine = (file, line) => placesByLine.get(`${file} ${line}`) ?? [];

// The token that starts at a place.
function tokenAt({ file, line, column }) {
  return unit.files[file].lines[line - 1].slice(column, column + 80).match(/^(?:[\w$]+|->|[-+*\/%&|^<>=!]{1,2}=?|.?)/)[0];
}

function describePlace(place) {
  return place === null ? "" : `${tokenAt(unit.places[place])} in line ${unit.places[place].line}`;
}
