// Lays out a directed graph in layers (Sugiyama, Tagawa and Toda, 1981).
//
// Nodes come in an order in which only the edges that close cycles go backward. Each has a `width`
// and a `height`, and is given the `x` of its middle and the `y` of its top. Each edge, `from` one
// index `to` another, is given the `points` that it passes through.

const [GAP_X, GAP_Y, MARGIN] = [16, 26, 12];
const SWEEPS = 6;
// A longer edge gets no room of its own, or a large block would be nearly all edges.
const LONGEST_ROUTED = 24;

function layOut(nodes, edges) {
  rank(nodes, edges);
  const layers = [];
  const add = node => {
    (layers[node.rank] ??= []).push(Object.assign(node, { above: [], below: [], x: 0 }));
    return node;
  };
  nodes.forEach(add);
  for (const edge of edges) {
    const [top, bottom] = [nodes[Math.min(edge.from, edge.to)], nodes[Math.max(edge.from, edge.to)]];
    const span = bottom.rank - top.rank;
    const between = Array.from({ length: span > LONGEST_ROUTED ? 0 : span - 1 }, (_, step) => add({ rank: top.rank + step + 1, width: 0, height: 0 }));
    edge.chain = [top, ...between, bottom];
    edge.chain.slice(1).forEach((lower, at) => {
      lower.above.push(edge.chain[at]);
      edge.chain[at].below.push(lower);
    });
  }
  const filled = layers.filter(Boolean);
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    if (sweep % 2) filled.toReversed().forEach(layer => arrange(layer, "below"));
    else filled.forEach(layer => arrange(layer, "above"));
  }
  const size = measure(filled);
  edges.forEach(route);
  return size;
}

// A node goes just below its lowest predecessor; one that has none, just above its highest successor.
function rank(nodes, edges) {
  const forward = edges.filter(edge => edge.from < edge.to).sort((a, b) => a.to - b.to);
  nodes.forEach(node => (node.rank = 0));
  forward.forEach(({ from, to }) => (nodes[to].rank = Math.max(nodes[to].rank, nodes[from].rank + 1)));
  for (const [from, leaving] of Map.groupBy(forward, edge => edge.from)) {
    if (nodes[from].rank === 0) nodes[from].rank = Math.min(...leaving.map(edge => nodes[edge.to].rank)) - 1;
  }
}

// Moves each node toward the middle of its neighbours on one side. Nodes that would overlap are
// pooled into a run, which then stands where its members want to be on average.
function arrange(layer, side) {
  for (const node of layer) {
    node.wish = node[side].length ? node[side].reduce((sum, it) => sum + it.x, 0) / node[side].length : node.x;
  }
  layer.sort((a, b) => a.wish - b.wish);
  const runs = [];
  let offset = 0;
  for (const node of layer) {
    node.offset = offset + node.width / 2;
    offset += node.width + GAP_X;
    const run = { nodes: [node], shift: node.wish - node.offset };
    while (runs.at(-1)?.shift > run.shift) {
      const { nodes, shift } = runs.pop();
      run.shift = (shift * nodes.length + run.shift * run.nodes.length) / (nodes.length + run.nodes.length);
      run.nodes = nodes.concat(run.nodes);
    }
    runs.push(run);
  }
  runs.forEach(run => run.nodes.forEach(node => (node.x = node.offset + run.shift)));
}

// Gives each layer its height, and moves the drawing to the corner.
function measure(layers) {
  const left = Math.min(...layers.map(([first]) => first.x - first.width / 2)) - MARGIN;
  let [width, y] = [0, MARGIN];
  for (const layer of layers) {
    const depth = layer.reduce((most, node) => Math.max(most, node.height), 0);
    for (const node of layer) {
      Object.assign(node, { x: node.x - left, y, depth });
      width = Math.max(width, node.x + node.width / 2 + 3 * MARGIN);
    }
    y += depth + GAP_Y;
  }
  return { width, height: y };
}

// The edges at one side of a node spread out along it, in the order of their other ends.
function route(edge) {
  const { chain } = edge;
  const isBack = edge.to <= edge.from;
  const port = (node, other) => node.x + Math.max(-1, Math.min(1, (other.x - node.x) / node.width)) * node.width / 3 + (isBack ? node.width / 7 : 0);
  const [top, bottom] = [chain[0], chain.at(-1)];
  const start = port(top, chain[1]);
  edge.points = [[start, top.y + top.height], [start, top.y + top.depth]];
  chain.slice(1, -1).forEach(({ x, y, depth }) => edge.points.push([x, y], [x, y + depth]));
  edge.points.push([port(bottom, chain.at(-2)), bottom.y]);
  if (isBack) edge.points.reverse();
}
