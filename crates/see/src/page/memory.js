// The memory plan: for each list of commands, where each temporary lies in the arena and for how long.

const MOST_CONSTANTS = 25;
let drawnSlices = [];

const blockBytes = (plan, isArena) => sum(plan.blocks.filter((block) => block.arena === isArena), (block) => valueOf(block.size));
const planBytes = (plan) => blockBytes(plan, true) + blockBytes(plan, false);
const constantBytes = sum(data.constants, (constant) => constant.bytes);
const stepNode = (plan, step) => (typeof plan.steps[step] === "number" ? data.nodes[plan.steps[step]] : null);
const stepName = (plan, step) => (stepNode(plan, step) ? fullName(stepNode(plan, step)) : plan.steps[step]);

function planFormulas(plans) {
  const drawn = (block) => (block.arena ? block.slices.flatMap((slice) => [slice.offset, slice.size]) : []);
  return plans.flatMap((plan) => plan.blocks).flatMap((block) => [block.size, ...drawn(block)]);
}

function drawMemory(plans) {
  drawnSlices = [];
  const guessed = variablesIn(planFormulas(plans).filter((at) => !isSettled[at])).length > 0;
  fill(byId("memory"),
    plans.length === 0 && soft("No memory plan is known for this function."),
    guessed && html("p", { class: "card" }, "Some sizes come from state, data or the number of ranks. The figures use the values above for them."),
    plans.length > 1 && soft(`The host interrupts the work, so it runs as ${plans.length} lists of commands, each with an arena of its own. The largest is first.`),
    plans.toSorted((a, b) => planBytes(b) - planBytes(a)).map((plan, index) => drawPlan(plan, index === 0)),
    data.constants.length > 0 && drawConstants(MOST_CONSTANTS));
}

function drawPlan(plan, isOpen) {
  const slices = plan.blocks.filter((block) => block.arena).flatMap((block) => block.slices);
  const live = plan.steps.map(() => 0);
  for (const { size, steps } of slices) for (let step = steps[0]; step <= steps.at(-1); step++) live[step] += valueOf(size);
  const [arena, peak] = [blockBytes(plan, true), most(live, (amount) => amount)];
  const busiest = stepNode(plan, live.indexOf(peak));
  const [first, last] = [0, plan.steps.length - 1].map((step) => stepName(plan, step).split(" ")[0]);
  return html("details", isOpen ? { open: "" } : {},
    html("summary", {}, html("b", {}, bytes(planBytes(plan))), ` for ${first}`, first !== last && ` to ${last}`),
    facts(
      [bytes(arena), "arena"],
      peak > 0 && [bytes(peak), ["in use at most", busiest && [", at ", link(busiest, `#${busiest.number}`)]]],
      peak > 0 && [bytes(sum(slices, (slice) => valueOf(slice.size))), "without reuse"],
      [bytes(blockBytes(plan, false)), "in results, outside the arena"]),
    peak > 0 && drawArena(plan, slices, live, arena));
}

function drawArena(plan, slices, live, arena) {
  const [width, left, top, height, liveHeight] = [720, 62, 26, Math.min(300, 60 + 20 * slices.length), 56];
  const stepWidth = (width - left - 12) / plan.steps.length;
  const x = (step) => left + step * stepWidth;
  const y = (offset) => top + height * (1 - offset / arena);
  const label = (x, y, anchor, text) => svg("text", { x, y, class: "soft", "text-anchor": anchor }, text);
  const level = (offset) => [
    svg("path", { class: "grid", d: `M${left} ${y(offset)}H${width - 12}` }),
    label(left - 6, y(offset) + 4, "end", bytes(offset)),
  ];
  const box = ({ offset, size, steps }) => {
    const [from, length, nodes] = [valueOf(offset), valueOf(size), steps.map((step) => stepNode(plan, step))];
    const text = `${bytes(length)} at offset ${from}\nfrom ${stepName(plan, steps[0])}\nuntil ${stepName(plan, steps.at(-1))}`;
    const element = svg("rect", {
      class: "slice", x: x(steps[0]), width: stepWidth * (steps.at(-1) - steps[0] + 1),
      y: y(from + length), height: Math.max(1.5, (height * length) / arena),
      onclick: () => nodes[0] && select(nodes[0]),
    }, svg("title", {}, text));
    drawnSlices.push({ element, nodes });
    return element;
  };
  const base = top + height + 28 + liveHeight;
  const column = (amount, step) => {
    const tall = (liveHeight * amount) / arena;
    const text = `${bytes(amount)} in use at ${stepName(plan, step)}`;
    return svg("rect", { class: "live", x: x(step), width: stepWidth * 0.9, y: base - tall, height: tall }, svg("title", {}, text));
  };
  const every = Math.ceil(plan.steps.length / 14);
  const tick = (_, step) => step % every === 0 && stepNode(plan, step) && label(x(step + 0.5), base + 15, "middle", `#${stepNode(plan, step).number}`);
  return svg("svg", { class: "plan", viewBox: `0 0 ${width} ${base + 24}`, role: "img", "aria-label": "Offsets against lifetimes" },
    label(left, 16, "start", "Each box is a tensor: its bytes in the arena, from the dispatch that writes it to the last that reads it"),
    [0, 0.25, 0.5, 0.75, 1].map((share) => level(share * arena)), slices.map(box),
    label(left, base - liveHeight - 6, "start", "Bytes in use"), label(left - 6, base - liveHeight + 8, "end", bytes(arena)),
    live.map(column), plan.steps.map(tick));
}

function drawConstants(count) {
  const largest = data.constants.toSorted((a, b) => b.bytes - a.bytes).slice(0, count);
  const row = ({ name, type, offset, bytes: size, readers }) => [
    bytes(size), [html("code", {}, type.replace(/^tensor<(.*)>$/, "$1")), name != null && soft(name)], String(offset),
    [...new Set(readers)].map((at) => [link(data.nodes[at], `#${data.nodes[at].number}`), " "]),
  ];
  const showAll = () => {
    element.replaceWith(drawConstants(Infinity));
    byId("memory").focus({ preventScroll: true });
  };
  const element = html("div", {}, part("Constants",
    facts([bytes(constantBytes), `in ${data.constants.length} ${plural(data.constants.length, "tensor")}, mapped from the module`]),
    table(["Size", "Type", "Offset", "Read by"], largest.map(row)),
    count < data.constants.length && html("p", {}, html("button", { onclick: showAll }, "Show all"))));
  return element;
}

function markMemory(chosen) {
  for (const { element, nodes } of drawnSlices) element.classList.toggle("chosen", chosen != null && nodes.includes(chosen));
}
