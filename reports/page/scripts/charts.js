// Line charts whose legend reads out the values under the pointer or the keyboard's cursor.
const CHART = { width: 380, height: 280, left: 48, right: 12, top: 8, bottom: 40 };

// Calls `show` with an index below `count`, or with null when the pointer or focus leaves.
function track(element, count, indexAt, show) {
  let index = null;
  const move = (next) => show((index = next === null ? null : Math.max(0, Math.min(count - 1, next))));
  const point = (event) => {
    const box = element.getBoundingClientRect();
    move(indexAt((event.clientX - box.left) / box.width));
  };
  const press = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -count, End: count }[event.key];
    if (!step) return;
    event.preventDefault();
    move(index === null && step === 1 ? 0 : index + step);
  };
  const leave = (event) => event.pointerType === "touch" || move(null);
  fill(element, { tabindex: 0, pointermove: point, pointerdown: point, pointerleave: leave, blur: leave, keydown: press }, []);
}

// `top` or more, as a round number of steps of 1, 2 or 5 times a power of ten.
function ticksUpTo(top, bottom = 0) {
  const rough = (top - bottom || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough - 1e-12);
  const first = Math.floor(bottom / step);
  const count = Math.max(Math.ceil(top / step - 1e-9) - first, 1);
  return Array.from({ length: count + 1 }, (_, index) => +((first + index) * step).toPrecision(6));
}

// Each series has a name, a style, values and a resting score, and may have a band of [low, high] values.
function chart({ title, xs, xTicks, yTicks, xLabel, yLabel, series, resting, format }) {
  const { width, height, left, right, top, bottom } = CHART;
  const scale = (from, to, start, end) => (value) => +(start + ((value - from) / (to - from || 1)) * (end - start)).toFixed(1);
  const x = scale(Math.min(xTicks[0], xs[0]), Math.max(xTicks.at(-1), xs.at(-1)), left, width - right);
  const y = scale(yTicks[0], yTicks.at(-1), height - bottom, top);
  const points = (values) => values.map((value, index) => [x(xs[index]), y(value)]);
  const every = Math.ceil(xs.length / 5);
  const lines = series.map(({ style, values, band }, rank) => {
    const group = line(style, points(values), points(values).filter((_, index) => index % every === rank % every));
    if (band) group.prepend(svg("polygon", { class: "band", points: [...points(band[0]), ...points(band[1]).reverse()].join(" ") }));
    return group;
  });
  const cursor = svg("line", { class: "cursor", y1: top, y2: height - bottom, visibility: "hidden" });
  const middle = { "text-anchor": "middle" };
  const picture = svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    xTicks.flatMap((tick) => [
      svg("line", { class: "grid", x1: x(tick), x2: x(tick), y1: top, y2: height - bottom }),
      svg("text", { x: x(tick), y: height - bottom + 16, ...middle }, tick)]),
    yTicks.flatMap((tick) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 5, y: y(tick) + 4, "text-anchor": "end" }, tick)]),
    svg("text", { x: (left + width - right) / 2, y: height - 5, ...middle }, xLabel),
    svg("text", { transform: `translate(11 ${(top + height - bottom) / 2}) rotate(-90)`, ...middle }, yLabel),
    lines.toReversed(), cursor);

  const readout = html("p", { class: "readout", "aria-live": "polite" }, resting);
  const numbers = series.map(({ score }) => html("span", { class: "value" }, score));
  const spotlight = (kept) => lines.forEach((group, index) => group.classList.toggle("faded", kept !== null && index !== kept));
  const entries = legend(series.map(({ name }) => name), series.map(({ name, style }, index) =>
    html("li", { pointerenter: () => spotlight(index), pointerleave: () => spotlight(null) }, numbers[index], label(name, style))));
  const nearest = (share) => {
    const distances = xs.map((value) => Math.abs(x(value) - share * width));
    return distances.indexOf(Math.min(...distances));
  };
  track(picture, xs.length, nearest, (index) => {
    const at = index === null ? 0 : x(xs[index]);
    fill(cursor, { x1: at, x2: at, visibility: index === null ? "hidden" : "visible" }, []);
    readout.textContent = index === null ? resting : `${xLabel}: ${xs[index]}`;
    series.forEach(({ score, values }, row) => (numbers[row].textContent = index === null ? score : format(values[index])));
  });
  return html("figure", {}, html("h3", {}, title), picture, readout, entries);
}
