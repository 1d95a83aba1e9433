// What is chosen, the header, the list and the keys.

const VIEWS = { graph: "Graph", memory: "Memory", boundaries: "Boundaries" };
const SORTS = {
  order: ["#", (a, b) => a.number - b.number],
  name: ["Dispatch", (a, b) => shortName(a).localeCompare(shortName(b), "en", { numeric: true })],
  time: ["Time", (a, b) => b.share - a.share],
};
const state = { function: undefined, nodes: [], dispatches: [], plans: [], listed: [], chosen: null, sort: "order", isFound: () => true };

function prepareNodes() {
  const total = sum(data.nodes, (node) => node.time?.ms ?? 0) || 1;
  const slowest = most(data.nodes, (node) => node.time?.ms ?? 0) || 1;
  data.nodes.forEach((node, index) => {
    const ms = node.time?.ms ?? 0;
    const words = [node.name, shortName(node), ...node.sources, node.boundary?.rule ?? ""].join("\n").toLowerCase();
    Object.assign(node, { index, ins: [], outs: [], share: ms / total, heat: ms / slowest, words });
  });
  for (const [from, to, isControl] of data.edges) {
    if (isControl) continue;
    data.nodes[from].outs.push(data.nodes[to]);
    data.nodes[to].ins.push(data.nodes[from]);
  }
  const commands = data.nodes.filter(isCommand);
  const place = (node) => node.order ?? data.nodes.length + node.index;
  for (const own of Map.groupBy(commands, (node) => node.function).values()) {
    own.sort((a, b) => place(a) - place(b)).forEach((node, number) => (node.number = number));
  }
}

function showFunction(number) {
  state.function = number;
  state.nodes = data.nodes.filter((node) => node.function === number);
  state.dispatches = state.nodes.filter((node) => node.number != null).sort(SORTS.order[1]);
  state.plans = data.plans.filter((plan) => plan.function === number);
  byId("function").value = number;
  // The graph is fitted to its view, which must be shown for that.
  const view = state.view ?? "graph";
  showView("graph");
  drawGraph(state.nodes);
  showView(view);
  drawBoundaries(state.dispatches);
  drawStrip();
  drawSizeInputs();
  drawSized();
  drawList();
}

/** Draws all that depends on the inputs' sizes. */
function drawSized() {
  workOutSizes();
  const [{ measurement }, dispatches] = [data, state.dispatches.filter((node) => node.kind === "dispatch")];
  const kernels = new Set(dispatches.map((node) => node.name)).size;
  const isTimed = measurement && measurement.function === state.function;
  fill(byId("summary"), facts(
    (measurement || data.functions.length > 0) && [String(dispatches.length), plural(dispatches.length, "dispatch", "dispatches")],
    [String(kernels), plural(kernels, "kernel")],
    isTimed && [duration(measurement.median), `a call on ${measurement.threads} ${plural(measurement.threads, "thread")}`],
    isTimed && [duration(sum(data.nodes, (node) => node.time?.ms ?? 0)), `in dispatches, from ${measurement.calls} more ${plural(measurement.calls, "call")}`],
    state.plans.length > 0 && [bytes(most(state.plans, planBytes)), "peak"],
    constantBytes > 0 && [bytes(constantBytes), "constants"]));
  drawMemory(state.plans);
  drawDetails(state.chosen);
  markMemory(state.chosen);
}

function drawSizeInputs() {
  const shapes = state.nodes.flatMap((node) => node.results).flatMap((shape) => shape.sizes);
  const names = variablesIn([...planFormulas(state.plans), ...shapes.filter((at) => isSettled[at])]);
  const remark = html("span", { class: "soft" });
  const explain = () => {
    const isMeasured = names.every((name) => variables.get(name).value === variables.get(name).measured);
    fill(remark, isMeasured ? "As in the timed calls. Change them to see other shapes and memory."
      : `Assumed, for shapes and memory. Change them to yours.${data.measurement ? " Times are of the inputs that were timed." : ""}`);
  };
  const field = (name) => {
    const oninput = ({ target }) => {
      if (!target.validity.valid) return;
      variables.get(name).value = target.valueAsNumber;
      explain();
      drawSized();
    };
    const input = html("input", { type: "number", min: 0, max: 2 ** 40, required: "", value: variables.get(name).value, oninput });
    return html("label", {}, name, " ", input);
  };
  explain();
  fill(byId("sizes"), names.length > 0 && [names.map(field), remark]);
}

function drawStrip() {
  const bar = (node) => (node.bar = html("div", { title: `${fullName(node)}: ${duration(node.time?.ms ?? 0)}`, onclick: () => select(node) },
    html("i", { style: `height: ${percent(node.heat)}` })));
  fill(byId("strip"), state.dispatches.some((node) => node.time) && [html("span", {}, "Times in running order"), state.dispatches.map(bar)]);
}

function drawList() {
  const terms = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  state.isFound = (node) => terms.every((term) => term === `#${node.number}` || node.words.includes(term));
  state.listed = state.dispatches.filter(state.isFound).sort(SORTS[state.sort][1]);
  const entry = (node) => (node.entry ??= html("div",
    { class: "entry", role: "option", id: `dispatch-${node.index}`, style: `--heat: ${percent(node.heat)}`, onclick: () => select(node) },
    soft(String(node.number)),
    html("div", {}, html("div", {}, shortName(node)), soft(tail(node.sources[0] ?? "", 36))),
    node.time && html("div", { class: "number" }, duration(node.time.ms), soft(percent(node.share)))));
  fill(byId("list"), state.listed.map(entry), state.listed.length === 0 && html("p", { class: "soft", style: "padding: 6px 10px" }, "No dispatch matches."));
  const share = data.measurement && `, ${percent(sum(state.listed, (node) => node.share))}`;
  fill(byId("found"), terms.length > 0 && [`${state.listed.length} of ${state.dispatches.length}`, share]);
  for (const button of byId("sorts").children) button.ariaPressed = button.value === state.sort;
  mark();
}

function mark() {
  for (const node of state.dispatches) {
    node.entry?.setAttribute("aria-selected", node === state.chosen);
    node.bar?.classList.toggle("chosen", node === state.chosen);
  }
  byId("list").setAttribute("aria-activedescendant", state.chosen?.entry?.id ?? "");
  markGraph(state.chosen, state.isFound);
  markMemory(state.chosen);
}

function select(node, movesGraph = true) {
  const hadFocus = byId("details").contains(document.activeElement);
  state.chosen = node;
  if (node && node.function !== state.function) showFunction(node.function);
  drawDetails(node);
  mark();
  node?.entry?.scrollIntoView({ block: "nearest" });
  if (movesGraph) showInGraph(node);
  if (hadFocus) byId("details").focus();
}

function showView(view) {
  state.view = view;
  for (const button of byId("views").children) {
    button.ariaPressed = button.value === view;
    byId(button.value).hidden = button.value !== view;
  }
  byId("zoom").hidden = view !== "graph";
  showInGraph(state.chosen);
}

function sortBy(sort) {
  state.sort = sort;
  drawList();
  byId("list").scrollTop = 0;
}

function step(by) {
  const { listed, chosen } = state;
  if (listed.length) select(listed[Math.max(0, Math.min(listed.length - 1, listed.indexOf(chosen) + by))]);
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

const follow = (neighbours) => neighbours?.length && select(neighbours[0]);
const KEYS = new Map(Object.entries({
  "/": () => byId("search").select(),
  j: () => step(1),
  k: () => step(-1),
  p: () => follow(state.chosen?.ins.filter((node) => node.kind !== "constant").sort((a, b) => b.index - a.index)),
  n: () => follow(state.chosen?.outs),
  s: () => sortBy(state.sort === "time" ? "order" : "time"),
  g: () => showView("graph"),
  m: () => showView("memory"),
  b: () => showView("boundaries"),
  t: switchTheme,
  "+": () => zoomBy(1.25),
  "=": () => zoomBy(1.25),
  "-": () => zoomBy(0.8),
  0: fitGraph,
}));
const LIST_STEPS = new Map(Object.entries({ ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }));

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape") {
    byId("search").value = "";
    drawList();
    select(null);
    byId("list").focus();
  } else if (["list", "search"].includes(target.id) && LIST_STEPS.has(key)) step(LIST_STEPS.get(key));
  else if (target.id === "list" && (key === "Home" || key === "End")) step(key === "End" ? Infinity : -Infinity);
  else if (target.id === "search" && key === "Enter") {
    step(0);
    byId("list").focus();
  } else if (KEYS.has(key) && !["INPUT", "SELECT"].includes(target.tagName)) KEYS.get(key)();
  else return;
  event.preventDefault();
}

function start() {
  prepareNodes();
  document.title = `${data.title}: dispatches`;
  fill(byId("title"), data.title);
  fill(byId("notes"), data.notes.map((note) => html("p", {}, note)));
  fill(byId("function"), data.functions.map((name, value) => html("option", { value }, head(name, 60)))).hidden = data.functions.length < 2;
  fill(byId("views"), Object.entries(VIEWS).map(([value, name]) => html("button", { value, onclick: () => showView(value) }, name)));
  const sorts = Object.entries(SORTS).filter(([sort]) => sort !== "time" || data.measurement);
  fill(byId("sorts"), sorts.map(([value, [name]]) => html("button", { value, title: `Sort by ${value}`, onclick: () => sortBy(value) }, name, " ↕")));
  byId("function").onchange = ({ target }) => {
    state.chosen = null;
    showFunction(Number(target.value));
  };
  byId("search").oninput = drawList;
  byId("theme").onclick = switchTheme;
  byId("in").onclick = KEYS.get("+");
  byId("out").onclick = KEYS.get("-");
  byId("fit").onclick = fitGraph;
  document.addEventListener("keydown", onKey);
  const count = (number) => data.nodes.filter((node) => node.function === number && node.number != null).length;
  const busiest = [...data.functions.keys()].sort((a, b) => count(b) - count(a))[0] ?? null;
  const main = data.functions.indexOf("main");
  showFunction(data.measurement ? data.measurement.function : main >= 0 ? main : busiest);
}

start();
