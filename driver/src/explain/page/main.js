// What clicks and keys do: each changes the state, and then shows it.

function show() {
  showSource();
  showStage();
  showAssembly();
  showReasons();
  showTrail();
  reveal();
}

// Scrolls each pane to what is lit, or else to what the pass changed.
function reveal() {
  const { selection } = state;
  const concerns = line => Boolean(line) && selection.concerns(line);
  const isThere = lists.stage.items.some(it => it.lines.some(concerns));
  lists.stage.reveal(it => (isThere ? it.lines.some(concerns) : it.change));
  lists.assembly.reveal(concerns);
  lists.reasons.reveal(it => selection.places.has(it.place));
  lists.source.reveal((_, index) => index + 1 === selection.source?.line);
  for (const figure of byId("drawing").hidden ? [] : byId("drawing").children) {
    figure.querySelector(".node.lit")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

function openFunction(index) {
  const label = state.func?.stages[state.stage].label;
  const func = (state.func = new Func(index));
  state.selection = new Selection(func);
  byId("functions").value = index;
  byId("legend").hidden = !func.divergence.size;
  const stage = func.stages.findIndex(it => it.label === label);
  goToStage(stage >= 0 ? stage : Math.min(1, func.stages.length - 1));
}

function setFunction(index) {
  openFunction(index);
  const home = unit.places[state.func.lines[0].place];
  state.file = home?.file ?? state.file;
  show();
  lists.source.reveal((_, at) => at + 1 === home?.line);
}

function goToStage(index) {
  const { stages } = state.func;
  state.stage = Math.min(Math.max(index, 0), stages.length - 1);
  state.base = state.stage - 1;
  if (state.view === "ranges" && !stages[state.stage].ranges.length) state.view = "diff";
  followSelection();
}

// The DAG in view is that of a block with something lit, if there is one.
function followSelection() {
  const blocks = state.func.blocks(state.func.stages[state.stage]);
  const current = blocks.find(it => it.name === state.block);
  const lit = [current, ...blocks].find(it => it?.lines.some(line => state.selection.concerns(line)));
  state.block = (lit ?? current ?? blocks[0]).name;
}

function setStage(index) {
  goToStage(index);
  show();
}

function setView(view) {
  const { stages } = state.func;
  const allocation = stages.findIndex(it => it.ranges.length);
  if (view === "ranges" && allocation >= 0 && !stages[state.stage].ranges.length) goToStage(allocation);
  state.view = view;
  show();
}

function select(selection) {
  state.selection = selection;
  state.file = selection.source?.file ?? state.file;
  followSelection();
  show();
}

// A line of another function opens that one: one with assembly of its own, if there is a choice.
function selectSourceLine(file, line) {
  const places = placesOnLine(file, line);
  if (places.length && !places.some(place => state.func.places.has(place))) {
    const owners = places.flatMap(place => unit.places[place].functions);
    openFunction(owners.find(index => unit.functions[index].hasAssembly) ?? owners[0]);
  }
  select(Selection.ofSourceLine(state.func, file, line));
}

// The operators of a line can be chosen once the line is.
function chooseSource(_, part) {
  const { place } = part.closest(".operator") ?? {};
  if (place === undefined) return selectSourceLine(state.file, lists.source.cursor + 1);
  const line = state.func.lines.findLast(it => it.place === place && !it.machine);
  select(line ? Selection.ofLine(state.func, line) : Selection.ofPlace(state.func, place));
}

function chooseCode(line, part) {
  const name = part.valueName ?? part.parentElement?.valueName;
  select(name ? Selection.ofValue(state.func, line, name) : Selection.ofLine(state.func, line));
}

// A step of the trail leads to its stage. A match is also selected.
function chooseStep({ stage, line, remark, index, file, at }, part) {
  if (index !== undefined) return setFunction(index);
  if (file !== undefined) return selectSourceLine(file, at + 1);
  if (stage < state.func.stages.length) goToStage(stage);
  if (line && (state.query || part.valueName)) chooseCode(line, part);
  else if (remark && state.query) select(Selection.ofPlace(state.func, remark.place));
  else show();
}

function search(text) {
  state.query = text.toLowerCase();
  lists.trail.cursor = -1;
  switchWidth(false);
  show();
}

function nextMatch() {
  const { items, cursor } = lists.trail;
  const isMatch = it => !it.heading;
  const next = items.findIndex((it, at) => at > cursor && isMatch(it));
  lists.trail.moveTo(next >= 0 ? next : items.findIndex(isMatch));
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

function switchWidth(isWide) {
  byId("wide").ariaPressed = document.querySelector("main").classList.toggle("wide", isWide);
  reveal();
}

function clear() {
  byId("search").value = state.query = "";
  select(new Selection(state.func));
  lists.source.box.focus();
}

const KEYS = {
  "[": () => setStage(state.stage - 1),
  "]": () => setStage(state.stage + 1),
  "/": () => byId("search").focus(),
  "?": () => byId("keys").showModal(),
  f: () => byId("functions").focus(),
  t: switchTheme,
  w: () => switchWidth(),
  ...Object.fromEntries(Object.keys(VIEWS).map((view, index) => [index + 1, () => setView(view)])),
};

function press(event) {
  const isTyping = event.target.matches("input, select");
  const action = event.key === "Escape" ? clear : event.key === "Enter" && event.target.id === "search" ? nextMatch : !isTyping && KEYS[event.key];
  if (!action || event.metaKey || (event.ctrlKey && !event.altKey) || byId("keys").open) return;
  event.preventDefault();
  action();
}

function listen() {
  const change = (id, apply) => (byId(id).onchange = event => apply(event.target.value));
  change("functions", value => setFunction(Number(value)));
  change("files", value => ((state.file = Number(value)), showSource()));
  change("base", value => ((state.base = Number(value)), show()));
  change("blocks", value => ((state.block = value), showStage()));
  byId("search").oninput = event => search(event.target.value);
  byId("wide").onclick = KEYS.w;
  byId("theme").onclick = switchTheme;
  byId("show-keys").onclick = KEYS["?"];
  byId("drawing").onclick = ({ target }) => target.line && chooseCode(target.line, target);
  lists.stage.box.addEventListener("scroll", () => (byId("lanes").scrollLeft = lists.stage.box.scrollLeft));
  document.onkeydown = press;
}

function start() {
  document.title = `${unit.title} · minicc`;
  byId("title").textContent = unit.title;
  byId("target").textContent = unit.target;
  if (!unit.functions.length) return document.querySelector("main").replaceChildren("No function of this file is compiled.");
  fillSelect("functions", unit.functions.map((it, index) => [index, it.name]), 0, true);
  fillSelect("files", unit.files.map((it, index) => [index, it.name]), 0, true);
  byId("files").hidden = unit.files.length < 2;
  listen();
  setFunction(Math.max(unit.functions.findIndex(it => it.hasAssembly), 0));
}

start();
