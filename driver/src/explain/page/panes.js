// Fills each pane from the state: which function, stage and view are shown, and what is lit.

const byId = id => document.getElementById(id);
const lists = Object.fromEntries(["source", "stage", "assembly", "trail", "reasons"].map(id => [id, new List(id)]));
const VIEWS = { diff: "Diff", paired: "Side by side", flow: "Control flow", dag: "DAG", ranges: "Live ranges" };
const MOST_MATCHES = 2000;

// `stage` and `base` are indices of the function's stages: the one in view, and the one that it is compared with.
const state = { func: null, selection: null, file: 0, stage: 0, base: -1, view: "diff", block: null, query: "" };

const linesOf = stage => stage.rows.map(id => state.func.lines[id]);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : /ch$|s$/.test(noun) ? "es" : "s"}`;

function button(text, isPressed, onclick, className = "") {
  return Object.assign(element("button", className, text), { ariaPressed: isPressed, onclick });
}

// Rebuilding buttons would drop the keyboard's place among them.
function fillWithButtons(box, buttons) {
  const focused = [...box.children].indexOf(document.activeElement);
  box.replaceChildren(...buttons);
  buttons[focused]?.focus();
}

function fillSelect(id, options, chosen, isShown) {
  byId(id).replaceChildren(...(isShown ? options : []).map(([value, text]) => new Option(text, value, false, value === chosen)));
  byId(id).hidden = !isShown;
}

function showSource() {
  byId("files").value = state.file;
  lists.source.show(unit.files[state.file]?.lines ?? [], (text, index) => sourceRow(state, text, index), chooseSource);
}

function showAssembly() {
  const { assembly } = state.func;
  const why = unit.hasAssembly ? "This function was inlined or dropped, and has no assembly of its own." : "The compilation stopped before assembly.";
  lists.assembly.show(assembly ? linesOf(assembly) : [], line => codeRow(state, line), chooseCode, why);
}

function showStage() {
  const { func, view } = state;
  const [stage, base] = [func.stages[state.stage], func.stages[state.base]];
  const isDrawn = view === "flow" || view === "dag";
  byId("stage-name").textContent = stage.label;
  const earlier = func.stages.slice(0, state.stage).map((it, index) => [index, `against ${it.label}`]);
  fillSelect("base", earlier, state.base, base && view !== "flow" && view !== "ranges");
  fillSelect("blocks", func.blocks(stage).map(it => [it.name, it.name]), state.block, view === "dag");
  fillWithButtons(byId("views"), Object.entries(VIEWS).map(([name, text]) => button(text, name === view, () => setView(name))));
  [byId("drawing").hidden, lists.stage.box.hidden, byId("lanes").hidden] = [!isDrawn, isDrawn, view !== "ranges"];
  // A diff of the IR against machine IR would have nothing in common.
  const isPaired = base && (view === "paired" || (view === "diff" && base.machine !== stage.machine));
  lists.stage.box.classList.toggle("paired", Boolean(isPaired));
  if (isDrawn) showDrawing(stage, base);
  else if (view === "ranges") showRanges(stage);
  else if (isPaired) showPairs(stage, base);
  else showDiff(stage, base ?? stage);
}

function showDiff(stage, base) {
  const rows = [];
  let added = [];
  const row = (id, change) => ({ lines: [state.func.lines[id]], change });
  const flush = () => added.splice(0).forEach(it => rows.push(it));
  for (const [before, after] of diff(base.rows, stage.rows)) {
    if (before === after) flush();
    if (before !== undefined) rows.push(row(before, before === after ? "" : "removed"));
    if (after !== undefined && before !== after) added.push(row(after, "added"));
  }
  flush();
  lists.stage.show(rows, it => codeRow(state, it.lines[0], it.change), (it, part) => chooseCode(it.lines[0], part));
}

function showPairs(stage, base) {
  const rows = diff(base.rows, stage.rows).map(pair => ({
    lines: pair.map(id => state.func.lines[id]),
    change: pair[0] !== pair[1] && base.machine === stage.machine,
  }));
  const half = (line, change) => Object.assign(codeRow(state, line, change, "half"), { title: line?.text.trim() ?? "" });
  lists.stage.show(rows,
    ({ lines, change }) => element("div", "", half(lines[0], change ? "removed" : ""), half(lines[1], change ? "added" : "")),
    ({ lines }, part) => chooseCode(part.closest(".half")?.line ?? lines[1] ?? lines[0], part));
}

function showRanges(stage) {
  const lanes = new Lanes(stage);
  byId("stage-pane").style.setProperty("--lane", `${lanes.width}px`);
  byId("lanes").className = lanes.isNarrow ? "narrow" : "";
  byId("lanes").replaceChildren(...lanes.headings());
  const all = stage.ranges.length ? linesOf(stage).map((line, index) => ({ lines: [line], index })) : [];
  const rows = all.slice(all.findIndex(it => isLabel(it.lines[0])));
  lists.stage.show(rows, it => lanes.row(state, it.lines[0], it.index), (it, part) => chooseCode(it.lines[0], part),
    "No registers have been allocated for this function.");
}

function showDrawing(stage, base) {
  const scrolls = [...byId("drawing").children].map(it => [it.scrollLeft, it.scrollTop]);
  const figures = state.view === "flow" ? [controlFlowFigure(state, stage)]
    : [base && dagFigure(state, base, state.block, stage, "removed"), dagFigure(state, stage, state.block, base, "added")].filter(Boolean);
  byId("drawing").replaceChildren(...figures);
  figures.forEach((figure, index) => figure.scrollTo(...(scrolls[index] ?? [(figure.scrollWidth - figure.clientWidth) / 2, 0])));
}

function showReasons() {
  const { label, remarks } = state.func.stages[state.stage];
  const applied = remarks.filter(it => it.applied).length;
  byId("reasons-name").textContent = remarks.length ? `Reasons in ${label}: ${count(applied, "rewrite")}, ${count(remarks.length - applied, "miss")}` : "Reasons";
  lists.reasons.show(remarks, it => reasonRow(state, it), it => select(Selection.ofPlace(state.func, it.place)), "No rule was applied or missed in this pass.");
}

// For each stage that changed what is lit: its lines there, and the reasons for the change.
function trail() {
  const { func, selection } = state;
  let previous = "";
  return [...func.stages, func.assembly].filter(Boolean).flatMap((stage, index) => {
    const ids = stage.rows.filter(id => selection.concerns(func.lines[id]));
    const remarks = stage.remarks.filter(it => selection.places.has(it.place));
    const isSame = ids.join() === previous;
    previous = ids.join();
    if (isSame && !remarks.length) return [];
    const lines = isSame ? [] : ids.map(id => ({ stage: index, line: func.lines[id] }));
    const heading = { stage: index, heading: stage.label + (ids.length || isSame ? "" : ": gone") };
    return [heading].concat(remarks.map(remark => ({ stage: index, remark })), lines);
  });
}

// Function names, source lines, and the first stage that has each line or reason of this function.
function matches() {
  const { func, query } = state;
  const has = text => text.toLowerCase().includes(query);
  const group = (heading, items) => (items.length ? [{ heading }].concat(items.slice(0, MOST_MATCHES)) : []);
  const seen = new Set();
  const isNew = id => !seen.has(id) && seen.add(id);
  return [
    group("functions", unit.functions.map(({ name }, index) => ({ text: name, index })).filter(it => has(it.text))),
    ...unit.files.map(({ name, lines }, file) => group(name, lines.flatMap((text, at) => (has(text) ? [{ text: `${at + 1}  ${text.trim()}`, file, at }] : [])))),
    ...[...func.stages, func.assembly].filter(Boolean).map(({ label, rows, remarks }, stage) => group(label, [
      ...remarks.filter(it => has(it.name) || has(it.message)).map(remark => ({ stage, remark })),
      ...rows.filter(id => isNew(id) && has(func.lines[id].text)).map(id => ({ stage, line: func.lines[id] })),
    ])),
  ].flat();
}

function showTrail() {
  const { func, selection, query } = state;
  const steps = selection.isEmpty() ? [] : trail();
  const touched = new Set(steps.map(it => it.stage));
  fillWithButtons(byId("stages"), func.stages.map(({ label, machine, isUnchanged }, index) =>
    button(label, index === state.stage, () => setStage(index), `${machine ? "machine" : ""} ${isUnchanged ? "unchanged" : ""} ${touched.has(index) ? "touched" : ""}`)));
  const items = query ? matches() : steps;
  byId("trail-name").textContent = query ? count(items.filter(it => !it.heading).length, "match")
    : selection.isEmpty() ? "Trail" : `Trail of ${selection.name}`;
  // Everything in the trail is lit, so nothing there is.
  const plain = { ...state, selection: new Selection(func, { thread: selection.thread }) };
  const render = it => it.heading ? element("div", "heading", it.heading) : it.line ? codeRow(plain, it.line)
    : it.remark ? reasonRow(plain, it.remark) : element("div", "", element("span", "gutter"), ...marked(it.text, query));
  const hint = selection.isEmpty() ? "Choose a line of source, an instruction or a value, to follow it through every stage." : "No code comes from here.";
  lists.trail.show(items, render, chooseStep, query ? "Nothing matches." : hint);
}
