// Two trackers: where each wins by most.
const MARGINS_SHOWN = 8;

function showDuel({ ranking, dataset, sequences, trackers }) {
  byId("duel").hidden = trackers.length < 2;
  if (trackers.length < 2) return;
  const options = trackers.map(({ name }) => [name, name]);
  setOptions(byId("first"), options, Math.max(trackers.findIndex(({ name }) => styles.get(name).emphasised), 0));
  setOptions(byId("second"), options.filter(([name]) => name !== byId("first").value));
  const [a, b] = ["first", "second"].map((id) => trackers.find(({ name }) => name === byId(id).value));

  const gaps = sequences.filter(({ scores }) => !isNaN(scores[0][0])).map((sequence) => ({ sequence, gap: sequence.scores[a.row][0] - sequence.scores[b.row][0] }));
  const wins = gaps.filter(({ gap }) => gap > 0).sort((x, y) => y.gap - x.gap);
  const losses = gaps.filter(({ gap }) => gap < 0).sort((x, y) => x.gap - y.gap);
  const [i, j] = [a, b].map(({ name }) => ranking.trackers.indexOf(name));
  const p = ranking.pValues[i][j];
  const test = p === null ? "" : ` The gap is ${p < data.significance ? "larger than" : "within"} noise (p ${p < 0.001 ? "< 0.001" : `= ${p.toFixed(3)}`}).`;
  byId("verdict").textContent = `${dataset.metrics[0]} ${ranking.scores[i]} against ${ranking.scores[j]}. `
    + `${a.name} is ahead on ${wins.length} and behind on ${losses.length} of ${plural(gaps.length, "sequence")}.${test}`;

  const widest = Math.max(...gaps.map(({ gap }) => Math.abs(gap)));
  const side = (winner, entries, kind) => {
    const rows = entries.slice(0, MARGINS_SHOWN).map(({ sequence, gap }) => html("tr", {},
      sequenceHeading(sequence), scoreCell(sequence.scores[a.row][0]), scoreCell(sequence.scores[b.row][0]),
      scoreCell(`${gap > 0 ? "+" : "−"}${Math.abs(gap).toFixed(3)}`, { "data-value": gap }),
      html("td", { class: "grow", "data-value": gap }, html("span", { class: kind, style: `width:${(100 * Math.abs(gap)) / widest}%` }))));
    const headings = [["Sequence", "l"], [a.name, "r"], [b.name, "r"], ["Gap", "r"], ["Size", "l"]];
    const body = rows.length ? html("div", { class: "scroll" }, table(headings, rows)) : html("p", { class: "note" }, "Nowhere.");
    return html("figure", {}, html("h3", {}, `Where ${winner.name} wins most`), body);
  };
  byId("margins").replaceChildren(side(a, wins, "margin"), side(b, losses, "margin behind"));
}
