// Builds elements and words. Strings become text nodes, so nothing in the data is ever read as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replaces the children. They may be nested in arrays, and null and false are left out. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const soft = (...children) => html("div", { class: "soft" }, children);
const heading = (text) => html("h3", {}, text);
const facts = (...pairs) =>
  html("div", { class: "facts" }, pairs.filter(Boolean).map(([value, what]) => html("span", {}, html("b", {}, value), " ", what)));
const table = (head, rows) =>
  html("table", {}, head && html("tr", {}, head.map((cell) => html("th", {}, cell))),
    rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell)))));

const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);
const most = (items, amount) => items.reduce((top, item) => Math.max(top, amount(item)), 0);
const rounded = (value) => String(Number(value.toPrecision(3)));
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const duration = (ms) => (ms < 1 ? `${rounded(ms * 1e3)} µs` : ms < 1e4 ? `${rounded(ms)} ms` : `${rounded(ms / 1e3)} s`);
const plural = (count, one, many = `${one}s`) => (count === 1 ? one : many);

function bytes(count) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${rounded(count / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

const head = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
/** The names of a model's nodes differ at their ends. */
const tail = (text, length) => (text.length > length ? `…${text.slice(1 - length)}` : text);

/** `main_dispatch_3_matmul_Dx64_f32` is `matmul ?×64 f32`. */
function shortName(node) {
  const parts = node.kind === "dispatch" && node.name.match(/_dispatch_\d+_(.+?)(?:_([\dDx]+))?_([a-z]+\d\w*|index)$/);
  if (!parts) return node.name;
  return [parts[1], parts[2]?.replaceAll("x", "×").replaceAll("D", "?"), parts[3]].filter(Boolean).join(" ");
}

const fullName = (node) => (node.number == null ? "" : `#${node.number} `) + shortName(node);
const link = (node, text = fullName(node)) =>
  html("button", { class: "link", title: node.sources[0] ?? node.name, onclick: () => select(node) }, text);
