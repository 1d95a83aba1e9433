// Works out the formulas for sizes. Their variables start as the measured inputs have them, or else as guesses.

const divide = (a, b) => (b === 0n ? 0n : a / b);
const unsigned = (a) => BigInt.asUintN(64, a);
const floorDivide = (a, b) => divide(a, b) - (b !== 0n && a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
const OPERATORS = {
  addi: (a, b) => a + b,
  subi: (a, b) => a - b,
  muli: (a, b) => a * b,
  divsi: divide,
  divui: (a, b) => divide(unsigned(a), unsigned(b)),
  floordivsi: floorDivide,
  ceildivsi: (a, b) => -floorDivide(-a, b),
  ceildivui: (a, b) => -floorDivide(-unsigned(a), unsigned(b)),
  remsi: (a, b) => a - b * divide(a, b),
  remui: (a, b) => a - b * divide(unsigned(a), unsigned(b)),
  andi: (a, b) => a & b,
  ori: (a, b) => a | b,
  maxsi: (a, b) => (a > b ? a : b),
  minsi: (a, b) => (a < b ? a : b),
  maxui: (a, b) => (unsigned(a) > unsigned(b) ? a : b),
  minui: (a, b) => (unsigned(a) < unsigned(b) ? a : b),
  shli: (a, b) => a << (b & 63n),
  shrsi: (a, b) => a >> (b & 63n),
  shrui: (a, b) => unsigned(a) >> (b & 63n),
  select: (condition, a, b) => (condition ? a : b),
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  slt: (a, b) => a < b,
  sle: (a, b) => a <= b,
  sgt: (a, b) => a > b,
  sge: (a, b) => a >= b,
  ult: (a, b) => unsigned(a) < unsigned(b),
  ule: (a, b) => unsigned(a) <= unsigned(b),
  ugt: (a, b) => unsigned(a) > unsigned(b),
  uge: (a, b) => unsigned(a) >= unsigned(b),
};

const isVariable = ([kind]) => kind === "input" || kind === "unknown";
const operandsOf = (formula) => (isVariable(formula) || formula[0] === "constant" ? [] : formula.slice(1));

/** By name: `value`, and `measured` if a timed call had one. */
const variables = new Map();
const measuredShapes = new Map(data.measurement?.shapes);
for (const [kind, name, axis, input] of data.formulas.filter(isVariable)) {
  const measured = measuredShapes.get(input)?.[axis];
  if (measured != null || !variables.has(name)) {
    variables.set(name, { value: measured ?? ((kind === "input" ? axis === 0 : name === "ranks") ? 1 : 128), measured });
  }
}

let values = [];
function workOutSizes() {
  values = [];
  for (const formula of data.formulas) {
    const [kind, first] = formula;
    if (kind === "constant") values.push(BigInt(first));
    else if (isVariable(formula)) values.push(BigInt(variables.get(first).value));
    else values.push(BigInt.asIntN(64, BigInt(OPERATORS[kind](...operandsOf(formula).map((at) => values[at])))));
  }
}
const valueOf = (formula) => Math.max(0, Number(values[formula]));

/** The names of the variables that these formulas depend on. */
function variablesIn(formulas) {
  const reached = new Set(formulas);
  for (const at of reached) operandsOf(data.formulas[at]).forEach((operand) => reached.add(operand));
  const found = [...reached].sort((a, b) => a - b).map((at) => data.formulas[at]).filter(isVariable);
  return [...new Set(found.map((formula) => formula[1]))];
}

/** For each formula, whether the inputs' shapes settle it. */
const isSettled = [];
for (const formula of data.formulas) {
  isSettled.push(formula[0] !== "unknown" && operandsOf(formula).every((at) => isSettled[at]));
}
const sizeText = (at) => (at != null && isSettled[at] ? String(valueOf(at)) : "?");
const shapeText = (shape) => `${shape.sizes.map(sizeText).join("×")} ${shape.element}`.trim();

/** The shape with names for its dynamic sizes, if it has any. */
function namedShape(shape) {
  const formulas = shape.sizes.map((at) => data.formulas[at] ?? []);
  const word = ([kind, text]) => (kind === "constant" || kind === "input" ? text : "?");
  return formulas.some(([kind]) => kind !== "constant") && formulas.map(word).join(" × ");
}
