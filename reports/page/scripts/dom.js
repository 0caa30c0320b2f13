// The page's data and state, and element builders. Text enters the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const styles = new Map(Object.entries(data.styles));
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function current() {
  const board = data.boards[byId("dataset").value];
  const ranking = board.rankings[byId("attribute").value];
  const dataset = data.datasets[board.dataset];
  const picked = new Set(all("#picker input:checked").map((box) => box.value));
  const sequences = ranking.sequences.map((index) => dataset.sequences[index]);
  // `row` is the tracker's place in each sequence's lists.
  const trackers = ranking.trackers
    .filter((name) => picked.has(name))
    .map((name) => ({ name, row: dataset.trackers.indexOf(name) }));
  return { board, ranking, dataset, picked, sequences, trackers };
}

function fill(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else element.setAttribute(key, value);
  }
  element.append(...children.flat());
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Replace a list's [value, text] options, and keep the choice if it is still there.
function setOptions(select, options, fallback = 0) {
  const before = select.value;
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  const kept = options.findIndex(([value]) => value === before);
  select.selectedIndex = kept < 0 ? fallback : kept;
}

function strokeOf(style) {
  const width = style.emphasised ? 3.2 : 1.8;
  return { "stroke-width": width, "stroke-dasharray": style.dashes.map((dash) => dash * width).join(" ") };
}

// The shapes of matplotlib's markers, so that a tracker looks here as it does in the figures.
const MARKERS = { D: "M0-4 4 0 0 4-4 0z", v: "M0 4 4-3-4-3z", "<": "M-4 0 3-4 3 4z", ">": "M4 0-3-4-3 4z", "^": "M0-4 4 3-4 3z" };

// The shape, over a wider black copy if its style has an outline.
const outlined = (shape, style) =>
  (style.outlined ? [fill(shape.cloneNode(), { stroke: "#000", "stroke-width": 3.6 }, []), shape] : [shape]);

function line(style, points, markedPoints) {
  const shape = MARKERS[style.marker] ?? "M-3-3H3V3H-3z";
  const markers = (style.marked ? markedPoints : []).map(([x, y]) =>
    svg("path", { class: "marker", d: shape, transform: `translate(${x} ${y})` }));
  const path = svg("polyline", { points: points.join(" "), ...strokeOf(style) });
  return svg("g", { class: "stroke", style: `--colour:${style.colour}` }, outlined(path, style), markers);
}

const swatch = (style) =>
  svg("svg", { class: "swatch", viewBox: "0 0 26 10", "aria-hidden": true }, line(style, [[0, 5], [26, 5]], [[13, 5]]));

// Columns are as wide as the longest entry, so that names stay on one line where they can.
function legend(names, items) {
  const longest = Math.max(0, ...names.map((name) => name.length));
  return html("ol", { class: "legend", style: `column-width:${Math.min(longest, 40) + 11}ch` }, items);
}

const label = (name, style = styles.get(name)) =>
  html("span", { class: style.emphasised ? "name own" : "name" }, swatch(style), name);
