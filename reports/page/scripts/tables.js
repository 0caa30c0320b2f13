// Building and sorting tables.
function table(headings, rows) {
  const head = headings.map(([text, kind]) => html("th", { scope: "col", class: kind }, html("button", { type: "button" }, text)));
  return html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, rows));
}

const scoreCell = (text, attributes = {}) => html("td", { class: "r", "data-value": isNaN(text) ? "" : text, ...attributes }, text);

// Numbers sort highest first and text from A; missing values stay last. Quoted rows keep to their own body.
function sortBy(heading) {
  const collator = new Intl.Collator(undefined, { numeric: true });
  const bodies = [...heading.closest("table").tBodies];
  const cellOf = (row) => row.cells[heading.cellIndex];
  const numeric = bodies.some((body) => [...body.rows].some((row) => cellOf(row).dataset.value));
  const order = heading.getAttribute("aria-sort");
  const ascending = order ? order === "descending" : !numeric;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const missing = (cell) => numeric && !cell.dataset.value;
  const compare = (a, b) => (numeric ? a.dataset.value - b.dataset.value : collator.compare(a.textContent, b.textContent));
  for (const body of bodies) {
    const rows = [...body.rows].sort((first, second) => {
      const [a, b] = [cellOf(first), cellOf(second)];
      return missing(a) || missing(b) ? missing(a) - missing(b) : compare(a, b) * (ascending ? 1 : -1);
    });
    body.append(...rows);
  }
}

function showTables({ picked, ranking }) {
  const [board, attribute] = [byId("dataset").value, byId("attribute").value];
  for (const part of all("[data-board]")) {
    part.hidden = part.dataset.board !== board || (part.dataset.ranking ?? attribute) !== attribute;
  }
  for (const row of all("tr[data-tracker]")) row.hidden = !picked.has(row.dataset.tracker);
  for (const cell of all(".heatmap .chosen")) cell.classList.remove("chosen");
  if (ranking.attribute !== null) {
    for (const row of all(`[data-board="${board}"] .heatmap tr`)) row.cells[attribute].classList.add("chosen");
  }
}
