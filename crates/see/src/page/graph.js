// Draws the graph of one function, and zooms and pans it.

const isCommand = (node) => node.kind === "dispatch" || node.kind === "transfer";
const graphView = { element: byId("graph"), boxes: new Map(), edges: [], size: null, scale: 1 };

function drawGraph(nodes) {
  const view = graphView;
  const joined = new Set(data.edges.flatMap(([from, to]) => [from, to]));
  // Constants would double the graph and say little, so they are only among their readers' operands.
  const shown = nodes.filter((node) => node.kind !== "constant" && joined.has(node.index));
  const boxOf = (node) =>
    isCommand(node)
      ? { node, width: 286, height: 56 }
      : { node, width: 28 + 7 * Math.min(node.name.length, 34), height: 26 };
  view.boxes = new Map(shown.map((node) => [node, boxOf(node)]));
  view.edges = data.edges
    .map(([from, to, isControl]) => ({ from: view.boxes.get(data.nodes[from]), to: view.boxes.get(data.nodes[to]), isControl }))
    .filter(({ from, to }) => from && to);
  view.size = shown.length ? layOut([...view.boxes.values()], view.edges) : null;
  if (!view.size) return fill(view.element, html("p", { class: "soft" }, "There is no dataflow to draw."));

  for (const edge of view.edges) edge.element = svg("path", { class: `edge ${edge.isControl ? "control" : ""}`, d: edge.path });
  for (const box of view.boxes.values()) box.element = drawBox(box);
  const marker = { id: "arrow", markerUnits: "userSpaceOnUse", markerWidth: 7, markerHeight: 8, refX: 7, refY: 4, orient: "auto" };
  fill(view.element, svg("svg", { viewBox: `0 0 ${view.size.width} ${view.size.height}` },
    svg("marker", marker, svg("path", { d: "M0 0L7 4L0 8Z" })),
    view.edges.map((edge) => edge.element),
    [...view.boxes.values()].map((box) => box.element)));
  zoomTo(Math.max(0.85, widthScale()));
  const trunk = [...view.boxes.values()].map((box) => box.x).sort((a, b) => a - b)[view.boxes.size >> 1];
  view.element.scrollTo(trunk * view.scale - view.element.clientWidth / 2, 0);
}

function drawBox({ node, x, y, width, height }) {
  const lines = isCommand(node)
    ? [
        svg("text", { x: 9, y: 17, class: "name" }, head(fullName(node), 31)),
        svg("text", { x: 9, y: 33, style: "font-size: 11px" }, tail(node.sources[0] ?? "", 41)),
        svg("text", { x: 9, y: 48, class: "soft" }, node.boundary ? `↓ ${head(node.boundary.rule, node.time ? 32 : 40)}` : ""),
        node.time && svg("text", { x: width - 8, y: 48, "text-anchor": "end", class: "name" }, duration(node.time.ms)),
      ]
    : svg("text", { x: width / 2, y: 17, "text-anchor": "middle" }, tail(node.name, 34));
  return svg("g", {
    class: `node ${node.kind}`,
    transform: `translate(${x - width / 2} ${y})`,
    style: `--heat: ${percent(0.45 * node.heat)}`,
    onclick: () => select(node, false),
  }, svg("title", {}, [node.name, ...node.sources].join("\n")), svg("rect", { width, height, rx: node.kind === "dispatch" ? 6 : 13 }), lines);
}

function markGraph(chosen, isFound) {
  for (const { node, element } of graphView.boxes.values()) {
    element.classList.toggle("chosen", node === chosen);
    element.classList.toggle("dim", !isFound(node));
  }
  for (const { from, to, element } of graphView.edges) element.classList.toggle("chosen", from.node === chosen || to.node === chosen);
}

function showInGraph(node) {
  const { element, boxes, scale } = graphView;
  const box = boxes.get(node);
  if (box) element.scrollTo(box.x * scale - element.clientWidth / 2, (box.y + box.height / 2) * scale - element.clientHeight / 2);
}

const widthScale = () => Math.min(1, (graphView.element.clientWidth - 16) / graphView.size.width);

/** The point at `x`, `y` of the view stays where it is. */
function zoomTo(wanted, x = graphView.element.clientWidth / 2, y = graphView.element.clientHeight / 2) {
  const { element, size, scale: old } = graphView;
  if (!size) return;
  const scale = (graphView.scale = Math.max(0.01, Math.min(3, wanted)));
  const [left, top] = [(element.scrollLeft + x) / old, (element.scrollTop + y) / old];
  element.firstChild.setAttribute("width", size.width * scale);
  element.firstChild.setAttribute("height", size.height * scale);
  element.scrollTo(left * scale - x, top * scale - y);
}

const zoomBy = (factor, x, y) => zoomTo(graphView.scale * factor, x, y);

function fitGraph() {
  const { element, size, scale } = graphView;
  if (size) zoomTo(scale === widthScale() ? Math.min(scale, element.clientHeight / size.height) : widthScale());
}

graphView.element.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const frame = graphView.element.getBoundingClientRect();
  zoomBy(Math.exp(-event.deltaY / 400), event.clientX - frame.left, event.clientY - frame.top);
}, { passive: false });
graphView.element.addEventListener("mousemove", (event) => {
  if (event.buttons === 1 && event.target.closest("svg")) graphView.element.scrollBy(-event.movementX, -event.movementY);
});
