// The success, precision and normalised-precision plots.
function showCurves({ board, ranking, picked }) {
  const plots = Object.entries(ranking.curves).map(([key, { metric, lines }]) => {
    const { title, x_label: xLabel, y_label: yLabel } = data.curves[key];
    const xs = board.thresholds[key];
    return chart({
      title: ranking.attribute === null ? title : `${title}: ${ranking.attribute}`,
      xs, xLabel, yLabel,
      xTicks: ticksUpTo(xs.at(-1)),
      yTicks: ticksUpTo(1),
      series: lines.filter(({ name }) => picked.has(name)).map((entry) => ({ ...entry, style: styles.get(entry.name) })),
      resting: `Ranked by ${metric}`,
      format: (value) => value.toFixed(3),
    });
  });
  byId("plots").replaceChildren(...plots);
}
