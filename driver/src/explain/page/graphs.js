// Draws a function's control-flow graph, and a block's DAG.

const [CHARACTER_WIDTH, LINE_HEIGHT, PADDING] = [6.65, 14, 6];
const [MOST_NODES, MOST_CHARACTERS, MOST_LINES] = [200, 44, 12];

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}

// Of more items than can be read in one drawing: those around the first lit one, and a note to say so.
function nearSelection(items, isLit, noun, most = MOST_NODES) {
  if (items.length <= most) return [items, ""];
  const start = Math.max(0, Math.min(items.findIndex(isLit) - most / 2, items.length - most));
  return [items.slice(start, start + most), `, ${noun} ${start + 1} to ${start + most} of ${items.length}`];
}

function controlFlowFigure({ func, selection }, stage) {
  const lights = line => selection.lights(line);
  const [blocks, note] = nearSelection(func.blocks(stage), block => block.lines.some(lights), "blocks");
  const indices = new Map(blocks.map((block, index) => [block.name, index]));
  const nodes = blocks.map(({ label, lines }) => {
    const shown = [label, ...nearSelection(lines, lights, "", MOST_LINES)[0]];
    const texts = shown.map(line => ({ text: line.text.replace(/^\s+/, " "), line, kind: lights(line) ? "lit" : "" }));
    if (lines.length > MOST_LINES) texts.push({ text: ` (${lines.length - MOST_LINES} more)` });
    return { texts, kind: lines.some(lights) ? "lit" : "" };
  });
  const edges = blocks.flatMap((block, from) => successors(block).filter(to => indices.has(to)).map(to => ({ from, to: indices.get(to) })));
  return figure(`after ${stage.label}${note}`, nodes, edges);
}

// An instruction that the `other` stage lacks is of the kind `change`.
function dagFigure({ func, selection }, stage, name, other, change) {
  const block = func.blocks(stage).find(it => it.name === name);
  if (!block) return figure(`there is no ${name} after ${stage.label}`, [], []);
  const [lines, note] = nearSelection(block.lines, line => selection.lights(line), "instructions");
  const shared = new Set((other?.machine === stage.machine ? other : stage).rows.map(id => func.lines[id]));
  const [nodes, edges, definers] = [[], [], new Map()];
  for (const line of lines.filter(it => !/^\s*(jump|goto) b\d+$/.test(it.text))) {
    const { defines, uses } = func.names(line);
    const lanes = value => (value ? func.lanesOf(func.thread(line, value)) : "");
    for (const value of new Set(uses.filter(value => !definers.has(value)))) {
      const lit = func.thread(line, value) === selection.thread ? "lit" : "";
      definers.set(value, nodes.push({ texts: [{ text: value, line, valueName: value }], kind: `input ${lanes(value)} ${lit}` }) - 1);
    }
    const texts = line.text.trim().replace(/ : \(.*|runtime /g, "").split(" = ").map(text => ({ text, line }));
    const to = nodes.push({ texts, kind: `${shared.has(line) ? "" : change} ${lanes(defines[0])} ${selection.lights(line) ? "lit" : ""}` }) - 1;
    new Set(uses).forEach(value => edges.push({ from: definers.get(value), to }));
    defines.forEach(value => definers.set(value, to));
  }
  return figure(`${name} after ${stage.label}${note}`, nodes, edges);
}

function figure(caption, nodes, edges) {
  const made = element("figure", "", element("figcaption", "", caption));
  if (!nodes.length) return made;
  for (const node of nodes) {
    node.texts.forEach(it => (it.text = it.text.length > MOST_CHARACTERS ? `${it.text.slice(0, MOST_CHARACTERS - 1)}…` : it.text));
    node.width = CHARACTER_WIDTH * Math.max(...node.texts.map(it => it.text.length)) + 2 * PADDING;
    node.height = LINE_HEIGHT * node.texts.length + PADDING;
  }
  const { width, height } = layOut(nodes, edges.filter(edge => edge.from !== edge.to));
  const arrow = svgElement("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svgElement("path", { d: "M0 0 8 4 0 8z" }));
  const svg = svgElement("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, arrow, ...edges.map(edge => drawEdge(edge, nodes)), ...nodes.map(drawNode));
  // It shrinks to fit its pane, but not past being legible.
  svg.style.cssText = `max-width: max(100%, ${0.75 * width}px); height: auto`;
  made.append(svg);
  return made;
}

function drawNode({ x, y, width, height, texts, kind }) {
  const left = x - width / 2;
  const lines = texts.map(({ text, kind = "", line, valueName }, at) =>
    Object.assign(svgElement("text", { x: left + PADDING, y: y + LINE_HEIGHT * (at + 1), class: kind }, text), { line, valueName }));
  const box = Object.assign(svgElement("rect", { x: left, y, width, height }), { line: texts[0].line, valueName: texts[0].valueName });
  return svgElement("g", { class: `node ${kind}` }, box, ...lines);
}

function drawEdge({ from, to, points }, nodes) {
  const { x, y, width, height } = nodes[from];
  const curve = ([x, y], at) => {
    const [lastX, lastY] = points[at];
    return lastX === x && lastY === y ? "" : `C${lastX} ${(lastY + y) / 2} ${x} ${(lastY + y) / 2} ${x} ${y}`;
  };
  const d = from === to
    ? `M${x + width / 2} ${y + height - 6}c30 0 30 ${12 - height} 0 ${12 - height}`
    : `M${points[0].join(" ")}${points.slice(1).map(curve).join("")}`;
  return svgElement("path", { d, class: to <= from ? "edge back" : "edge" });
}
