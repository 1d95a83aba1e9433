// What is known of one dispatch, and the boundaries of all by their reasons.

const listOf = (items) => html("ul", {}, items.map((item) => html("li", {}, item)));
const part = (title, ...content) => [heading(title), content];
const shapeOf = (shape) => html("code", { title: namedShape(shape) || "static" }, shapeText(shape));

function drawDetails(node) {
  if (!node) return fill(byId("details"), help());
  const readers = [...new Set(node.outs)].map((reader) => link(reader, node.outs.length > 3 && reader.number != null ? `#${reader.number}` : undefined));
  fill(byId("details"),
    html("h2", {}, fullName(node)),
    soft(node.kind === "dispatch" ? html("code", {}, node.name) : node.kind),
    node.number != null && data.measurement && part("Time", timeOf(node)),
    node.boundary && part("Why it is not fused with what follows", boundaryCard(node)),
    node.sources.length > 0 && part("Source ops", listOf(node.sources)),
    node.operands.length > 0 && part("Operands", listOf(node.operands.map(operand))),
    node.results.length > 0 && part("Results", listOf(node.results.map((shape) => [shapeOf(shape), namedShape(shape) && soft(namedShape(shape))]))),
    readers.length > 0 && part("Goes to", html("div", { class: "row" }, readers)),
    configurationOf(node));
  byId("details").scrollTop = 0;
}

function help() {
  const keys = [
    ["/", "Search"], ["j  k", "Next and previous in the list"], ["p  n", "To a producer, or to a reader"],
    ["s", "Sort by time or by order"], ["g  m  b", "Graph, memory, boundaries"], ["+  −  0", "Zoom, or Ctrl and the wheel"],
    ["t", "Light or dark"], ["Esc", "Clear the search and the choice"],
  ];
  return [
    html("h2", {}, "Choose a dispatch"),
    html("p", {}, "A dispatch is one call of a kernel. Between two of them a tensor goes through memory, and the last line of each box says why."),
    !data.measurement && html("p", {}, "For times, make this page with ", html("code", {}, "tilery bench --report"), "."),
    part("Keys", table(null, keys.map(([key, what]) => [html("code", {}, key), what]))),
  ];
}

function timeOf({ time, share }) {
  if (!time) return soft("It did not run in the timed calls.");
  return facts(
    [duration(time.ms), "median"], [percent(share), "share"], [duration(time.min), "fastest"],
    time.flops > 0 && time.ms > 0 && [rounded(time.flops / time.ms / 1e6), "GFLOP/s"],
    time.count !== 1 && [rounded(time.count), "runs in a call"]);
}

function boundaryCard({ boundary: { rule, reason, advice, reader } }) {
  return html("div", { class: "card" },
    html("b", {}, rule),
    html("p", {}, reason),
    reader != null && html("p", {}, "The reader: ", link(data.nodes[reader])),
    advice && html("p", { class: "soft" }, advice));
}

function operand({ shape, from }) {
  const source = data.nodes[from];
  const origin = source?.kind === "constant" ? "constant" : source && ["from ", link(source, source.number == null ? source.name : `#${source.number}`)];
  return [shapeOf(shape), " ", html("span", { class: "soft" }, origin, source?.boundary && `: ${source.boundary.rule.toLowerCase()}`)];
}

function configurationOf(node) {
  const kernel = node.kind === "dispatch" && Object.hasOwn(data.kernels, node.name) && data.kernels[node.name];
  const planned = node.workgroups?.every((at) => isSettled[at]) && node.workgroups.map(valueOf);
  const workgroups = planned || (node.kind === "dispatch" && node.time?.workgroups);
  if (!kernel && !workgroups) return null;
  const twins = data.nodes.filter((other) => other !== node && other.number != null && other.name === node.name);
  const rows = [
    kernel && ["Pipeline", html("code", {}, kernel.pipeline)],
    kernel && kernel.settings.length > 0 && ["Settings", kernel.settings.map((setting) => html("div", {}, html("code", {}, setting)))],
    ["Workgroups", workgroups ? workgroups.join(" × ") : "known only at run time"],
    twins.length > 0 && ["Same kernel", twins.map((twin) => [link(twin, `#${twin.number}`), " "])],
  ];
  const row = ([name, value]) => html("tr", {}, html("th", {}, name), html("td", {}, value));
  return part("Configuration", html("table", {}, rows.filter(Boolean).map(row)), kernel && kernel.tiled.map((tiled) => tileTable(tiled, kernel.pipeline)));
}

function tileTable({ op, loops, tiles }, pipeline) {
  const hasBlocks = ["Mmt4dTilingExpert", "LinalgExtTileAndVectorize"].includes(pipeline);
  const levels = hasBlocks ? ["Workgroup", "Block", "Registers"] : [null, ["Vector"], ["Workgroup", "Vector"], null, ["Workgroup", "Reduction", "Subgroup", "Thread"]][tiles.length] ?? [];
  const size = ({ size, reduces }) => `${reduces ? "Σ" : ""}${size ?? "?"}`;
  const row = (name, cells) => html("tr", {}, html("th", {}, name), cells.map((cell) => html("td", { class: "number" }, String(cell))));
  return part(`Tile sizes of ${op}`,
    html("table", {}, loops && row("Loops", loops.map(size)), tiles.map((level, index) => level.length > 0 && row(levels[index] ?? `Level ${index}`, level)).filter(Boolean)),
    soft("0 leaves a loop whole. Σ marks a reduction."));
}

function drawBoundaries(dispatches) {
  const groups = [...Map.groupBy(dispatches.filter((node) => node.boundary), (node) => node.boundary.rule)];
  const card = ([rule, nodes]) => {
    const reasons = [...new Set(nodes.map((node) => node.boundary.reason))];
    const share = data.measurement && `, ${percent(sum(nodes, (node) => node.share))} of the time`;
    return html("div", { class: "card" },
      html("b", {}, rule), html("span", { class: "soft" }, ` after ${nodes.length} ${plural(nodes.length, "dispatch", "dispatches")}`, share),
      reasons.slice(0, 3).map((reason) => html("p", {}, reason)),
      nodes[0].boundary.advice && html("p", { class: "soft" }, nodes[0].boundary.advice),
      html("div", { class: "row" }, nodes.map((node) => link(node, `#${node.number}`))));
  };
  const introduction = groups.length
    ? "Each dispatch ends because one rule kept its last op out of its readers. The compiler recorded the first that applied."
    : "No reasons are recorded for this function.";
  fill(byId("boundaries"), soft(introduction), groups.sort(([, a], [, b]) => b.length - a.length).map(card));
}
