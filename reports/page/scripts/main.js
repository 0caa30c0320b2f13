// The controls.
function showAll() {
  const view = current();
  byId("picked").textContent = `${view.trackers.length} of ${view.ranking.trackers.length}`;
  for (const show of [showTables, showCurves, showDuel, showSequenceTable, showSequence]) show(view);
}

function chooseDataset() {
  const { rankings } = data.boards[byId("dataset").value];
  const before = byId("attribute").selectedOptions[0]?.dataset.name;
  byId("attribute").replaceChildren(...rankings.map(({ attribute, sequences }, index) =>
    html("option", { value: index, "data-name": attribute ?? "" }, `${attribute ?? "All"} (${sequences.length})`)));
  byId("attribute").value = Math.max(rankings.findIndex(({ attribute }) => attribute === before), 0);
  showAll();
}

function pickTop(count) {
  const kept = current().ranking.trackers.slice(0, count);
  for (const box of all("#picker input")) box.checked = count === Infinity || kept.includes(box.value);
  showAll();
}

for (const name of all("[data-swatch]")) name.prepend(swatch(styles.get(name.dataset.swatch)));
for (const button of all("[data-top]")) button.onclick = () => pickTop(Number(button.dataset.top));
byId("dataset").onchange = chooseDataset;
byId("attribute").onchange = byId("picker").onchange = showAll;
byId("first").onchange = byId("second").onchange = () => showDuel(current());
byId("sequence").onchange = () => showSequence(current());
byId("theme").onclick = () => {
  const root = document.documentElement.style;
  const dark = root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.colorScheme = dark ? "light" : "dark";
};
byId("picker").onkeydown = (event) => {
  if (event.key !== "Escape") return;
  byId("picker").open = false;
  byId("picker").firstElementChild.focus();
};
document.addEventListener("click", (event) => {
  if (!byId("picker").contains(event.target)) byId("picker").open = false;
  const heading = event.target.closest("thead th:has(button)");
  if (heading) sortBy(heading);
});
chooseDataset();
