// Scores by sequence, and one sequence's frames, overlap over time and spectra.
const NO_TARGET = 255;
const SPANS_NAMED = 3;

function sequenceHeading({ name }) {
  const open = () => {
    byId("sequence").value = name;
    showSequence(current());
    byId("detail").scrollIntoView();
    byId("sequence").focus({ preventScroll: true });
  };
  return html("th", { scope: "row", class: "pinned" }, html("button", { type: "button", class: "link", click: open }, name));
}

function showSequenceTable({ dataset, sequences, trackers }) {
  byId("sequence-caption").textContent = `${dataset.metrics[0]} on each of ${plural(sequences.length, "sequence")}. Choose one to see it below.`;
  const rows = sequences.map((sequence) => html("tr", {}, sequenceHeading(sequence), trackers.map(({ row }) =>
    scoreCell(sequence.scores[row][0], { class: "c heat", style: `--heat:${sequence.scores[row][0]}` }))));
  byId("sequence-table").replaceChildren(table([["Sequence", "l pinned"], ...trackers.map(({ name }) => [name, "c"])], rows));
  setOptions(byId("sequence"), sequences.map(({ name }) => [name, name]));
}

function showSequence({ dataset, sequences, trackers }) {
  const sequence = sequences.find(({ name }) => name === byId("sequence").value);
  byId("sequence-facts").textContent = [plural(sequence.frames, "frame"), sequence.attributes.join(", ")].filter(Boolean).join(" · ");
  byId("stills").replaceChildren(...stills(sequence, trackers));
  byId("timelines").replaceChildren(timelines(sequence, trackers, dataset.metrics));
  byId("spectra").replaceChildren(...(sequence.spectra ? [spectra(sequence.spectra)] : []));
}

function stills(sequence, trackers) {
  if (sequence.problem) return [html("p", { class: "note" }, `Frames could not be shown: ${sequence.problem}`)];
  if (!sequence.stills) return [];
  const drawn = [{ name: "Ground truth", row: -1, style: data.truth }, ...trackers.map((t) => ({ ...t, style: styles.get(t.name) }))];
  const figures = sequence.stills.map(({ number, size: [width, height], jpeg, boxes }) => {
    const rectangles = [drawn[0], ...drawn.slice(1).reverse()].filter(({ row }) => boxes[row + 1]).flatMap(({ name, row, style }) => {
      const [x, y, w, h] = boxes[row + 1];
      const box = svg("rect", { x, y, width: w, height: h, fill: "none", stroke: style.colour, ...strokeOf(style) }, svg("title", {}, name));
      return outlined(box, style);
    });
    const image = svg("image", { href: `data:image/jpeg;base64,${jpeg}`, width, height, preserveAspectRatio: "none" });
    const picture = svg("svg", { class: "still", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Frame ${number}` }, image, rectangles);
    return html("figure", {}, picture, html("figcaption", { class: "readout" }, `Frame ${number}`));
  });
  const entries = legend(drawn.map(({ name }) => name), drawn.map(({ name, style }) => html("li", {}, label(name, style))));
  return [html("div", { class: "stills" }, figures), entries];
}

function describeLosses(spans) {
  const named = spans.slice(0, SPANS_NAMED).map((span) => span.join("–")).join(", ");
  return spans.length > SPANS_NAMED ? `${named} and ${spans.length - SPANS_NAMED} more` : named || "never";
}

function timelines({ frames, step, scores, timelines: encoded, lost }, trackers, metrics) {
  const count = Math.ceil(frames / step);
  const strips = trackers.map(({ name, row }) => {
    const levels = Uint8Array.from(atob(encoded[row]), (character) => character.charCodeAt(0));
    const bars = (height) => [...levels].map((level, index) =>
      (level === NO_TARGET ? "" : `M${index * step} 100v${-height(level)}h${step}V100z`)).join("");
    const cursor = svg("line", { class: "cursor", y1: 0, y2: 100, visibility: "hidden" });
    const picture = svg("svg", { class: "timeline", viewBox: `0 0 ${frames} 100`, preserveAspectRatio: "none", role: "img", "aria-label": `Overlap of ${name} over time` },
      svg("path", { class: "seen", d: bars(() => 100) }), svg("path", { class: "area", d: bars((level) => level) }),
      lost[row].map(([first, last]) => svg("rect", { class: "lost", x: first - 1, width: last - first + 1, y: 80, height: 20 })), cursor);
    return { name, row, levels, cursor, picture, value: html("td", { class: "r" }) };
  });
  const resting = `Overlap, frames 1–${frames}`;
  const rows = strips.map(({ name, row, picture, value }) => html("tr", {},
    html("th", { scope: "row", class: "pinned" }, label(name)), scores[row].map((score) => scoreCell(score)),
    html("td", { class: "grow" }, picture), value,
    html("td", { class: "l wrap", title: lost[row].map((span) => span.join("–")).join(", "), "data-value": lost[row][0]?.[0] ?? "" }, describeLosses(lost[row]))));
  const headings = [["Tracker", "l pinned"], ...metrics.map((metric) => [metric, "r"]), [resting, "l grow"], ["Value", "r"], ["Lost in frames", "l"]];
  const whole = table(headings, rows);
  const readout = whole.tHead.rows[0].cells[metrics.length + 1].firstChild;

  const show = (index) => {
    const [first, last] = [index * step + 1, Math.min((index + 1) * step, frames)];
    readout.textContent = index === null ? resting : first === last ? `Overlap in frame ${first}` : `Mean overlap in frames ${first}–${last}`;
    for (const { levels, cursor, value } of strips) {
      const at = (first + last - 1) / 2;
      fill(cursor, { x1: at, x2: at, visibility: index === null ? "hidden" : "visible" }, []);
      value.textContent = index === null ? "" : levels[index] === NO_TARGET ? "–" : (levels[index] / 100).toFixed(2);
    }
  };
  for (const { picture } of strips) track(picture, count, (share) => Math.floor((share * frames) / step), show);
  return whole;
}

function spectra(quartiles) {
  const colours = { Target: "#D55E00", Background: "#0072B2" };
  const series = Object.entries(quartiles).map(([name, [low, values, high]]) =>
    ({ name, values, band: [low, high], score: "", style: { colour: colours[name], dashes: name === "Target" ? [] : [4, 1.6] } }));
  const xs = series[0].values.map((_, band) => band + 1);
  const levels = series.flatMap(({ band }) => band.flat());
  return chart({
    title: "Spectra in the first frame", xs, series, xLabel: "Band", yLabel: "Sensor value",
    xTicks: ticksUpTo(xs.length).filter((tick) => tick >= 1 && tick <= xs.length && Number.isInteger(tick)),
    yTicks: ticksUpTo(Math.max(...levels), Math.min(0, ...levels)),
    resting: "Median and quartiles, within the box and around it",
    format: String,
  });
}
