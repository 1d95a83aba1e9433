// Lays a graph out in rows, from the top. All long edges from one node share a lane, which keeps a mask or a table
// that every layer reads to one line.

const ROW_GAP = 26;
const COLUMN_GAP = 18;
const MARGIN = 20;

/**
 * `boxes` have a width and a height, and get x (of the middle) and y (of the top). `edges` have `from` and `to`, and get
 * the `path`. Boxes must be in an order in which only the edges of loops point back.
 */
function layOut(boxes, edges) {
  boxes.forEach((box, position) => Object.assign(box, { position, row: 0, above: [], below: [], ins: [], outs: [], lane: [] }));
  const forward = edges.filter(({ from, to }) => from.position < to.position);
  for (const { from, to } of forward) {
    from.outs.push(to);
    to.ins.push(from);
  }
  for (const box of boxes) box.row = most(box.ins, (source) => source.row + 1);
  // What could start at once, such as an input, moves down to its first reader.
  for (const box of boxes.toReversed().filter((box) => box.outs.length >= Math.max(1, box.ins.length))) {
    box.row = box.outs.reduce((row, reader) => Math.min(row, reader.row - 1), Infinity);
  }

  const rows = Array.from({ length: most(boxes, (box) => box.row + 1) }, () => []);
  const join = (upper, lower) => {
    upper.below.push(lower);
    lower.above.push(upper);
  };
  for (const box of boxes) {
    rows[box.row].push(box);
    box.lane.push(box);
    for (let row = box.row + 1, end = most(box.outs, (reader) => reader.row); row < end; row++) {
      const point = { width: 0, height: 0, row, above: [], below: [] };
      join(box.lane.at(-1), point);
      box.lane.push(point);
      rows[row].push(point);
    }
  }
  for (const { from, to } of forward) join(from.lane[to.row - from.row - 1], to);
  order(rows);
  place(rows, formColumns(rows));

  const all = rows.flat();
  const left = all.reduce((least, box) => Math.min(least, box.x - box.width / 2), Infinity);
  let y = MARGIN;
  for (const row of rows) {
    const height = most(row, (box) => box.height);
    for (const box of row) Object.assign(box, { x: box.x - left + MARGIN, y, bottom: y + height });
    y += height + ROW_GAP;
  }
  let right = most(all, (box) => box.x + box.width / 2);
  for (const edge of edges) {
    edge.path = edge.from.position < edge.to.position ? pathDown(edge) : pathBack(edge, (right += 12));
  }
  return { width: right + MARGIN, height: y };
}

/** Sweeps down and up, and sorts each row by where its neighbours are in the row before, which undoes crossings. */
function order(rows) {
  const number = (row) => row.forEach((box, index) => (box.place = (index + 0.5) / row.length));
  rows.forEach(number);
  for (let sweep = 0; sweep < 9; sweep++) {
    const side = sweep % 2 ? "below" : "above";
    for (const row of sweep % 2 ? rows.toReversed() : rows) {
      for (const box of row) if (box[side].length) box.place = sum(box[side], (other) => other.place) / box[side].length;
      number(row.sort((a, b) => a.place - b.place));
    }
  }
}

/** Joins boxes into columns that do not cross. The longest paths go first, so that a model's trunk is straight. */
function formColumns(rows) {
  for (const box of rows.flat()) box.depth = most(box.above, (upper) => upper.depth) + (box.width ? 1 : 0);
  for (const box of rows.flat().reverse()) box.rest = most(box.below, (lower) => lower.rest) + (box.width ? 1 : 0);
  const kinship = ([upper, lower]) => (!upper.width !== !lower.width ? 0 : upper.width ? 1 : 2);
  const length = ([upper, lower]) => upper.depth + lower.rest;
  const columns = [];
  for (const row of rows) {
    const pairs = row.flatMap((lower) => lower.above.map((upper) => [upper, lower])).filter(kinship);
    const joined = [];
    for (const [upper, lower] of pairs.sort((a, b) => kinship(b) - kinship(a) || length(b) - length(a))) {
      if (joined.every(([high, low]) => (upper.place - high.place) * (lower.place - low.place) > 0)) {
        joined.push([upper, lower]);
        lower.column = upper.column;
      }
    }
    for (const box of row) {
      if (!box.column) columns.push((box.column = { x: 0, left: [], right: [], pulls: [], waiting: 0 }));
    }
  }
  return columns;
}

/** Packs the columns from the left, and then lets each slide towards those that it has edges with. */
function place(rows, columns) {
  for (const row of rows) {
    row.forEach((box, index) => {
      const [before, { column }] = [row[index - 1], box];
      for (const other of [...box.above, ...box.below]) if (other.column !== column) column.pulls.push(other.column);
      if (!before) return;
      const gap = (before.width + box.width) / 2 + (before.width || box.width ? COLUMN_GAP : 8);
      before.column.right.push([column, gap]);
      column.left.push([before.column, gap]);
      column.waiting++;
    });
  }
  const ready = columns.filter((column) => !column.waiting);
  for (const column of ready) {
    for (const [next, gap] of column.right) {
      next.x = Math.max(next.x, column.x + gap);
      if (!--next.waiting) ready.push(next);
    }
  }
  for (let sweep = 0; sweep < 30; sweep++) {
    for (const column of ready.reverse()) {
      const pulls = column.pulls.map((other) => other.x).sort((a, b) => a - b);
      const wanted = pulls.length ? (pulls[(pulls.length - 1) >> 1] + pulls[pulls.length >> 1]) / 2 : column.x;
      const atMost = column.right.reduce((x, [other, gap]) => Math.min(x, other.x - gap), wanted);
      column.x = column.left.reduce((x, [other, gap]) => Math.max(x, other.x + gap), atMost);
    }
  }
  for (const box of rows.flat()) box.x = Math.round(box.column.x);
}

function pathDown({ from, to }) {
  const toward = (box, x) => box.x + Math.max(-0.4, Math.min(0.4, (x - box.x) / box.width / 3)) * box.width;
  const lane = from.lane.slice(1, to.row - from.row);
  let [x, y] = [toward(from, (lane[0] ?? to).x), from.bottom];
  let path = `M${x} ${from.y + from.height}V${y}`;
  for (const next of [...lane, { x: toward(to, (lane.at(-1) ?? from).x), y: to.y - 6, bottom: to.y }]) {
    const [nextX, middle] = [next.x.toFixed(1), (y + next.y) / 2];
    path += `C${x} ${middle} ${nextX} ${middle} ${nextX} ${next.y}V${next.bottom}`;
    [x, y] = [nextX, next.bottom];
  }
  return path;
}

const pathBack = ({ from, to }, x) =>
  `M${from.x} ${from.y + from.height}V${from.bottom + 8}H${x}V${to.y - 12}H${to.x + to.width / 4}V${to.y}`;
