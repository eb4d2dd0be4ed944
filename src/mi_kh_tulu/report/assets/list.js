// The list and its controls. The view lives in the address, so Back, reload and a bookmark all restore it.

const PAGE_ROWS = 50;
const byId = (id) => document.getElementById(id);
const controls = Object.fromEntries(
  ["search", "kind", "criterion", "group", "part", "band", "order"].map((id) => [id, byId(id)]),
);
const defaults = Object.fromEntries(
  Object.entries(controls).map(([id, control]) => [id, control.dataset.default ?? ""]),
);
const number = (value) => value.toLocaleString("en");

// Copies come after all similar rows when the lowest scores are first, and rows with no score are always last.
const closeness = (finding) => (isSimilarity(finding) ? finding.score : 2);
const hasNoScore = (finding) => finding.reason.kind === "other";
const ORDERS = {
  "": () => 0,
  lowest: (a, b) => hasNoScore(a) - hasNoScore(b) || closeness(a) - closeness(b),
  highest: (a, b) => hasNoScore(a) - hasNoScore(b) || closeness(b) - closeness(a),
};

let view = { ...defaults, page: 1 };
let shown = [];
const lastPage = () => Math.max(1, Math.ceil(shown.length / PAGE_ROWS));

function passesFilters(finding) {
  const { reason, group, score } = finding;
  const [low, high] = view.band.split("-");
  return (
    (!view.kind || view.kind.split("-").includes(reason.kind)) &&
    (!view.criterion || view.criterion === reason.name) &&
    (!view.group || view.group === group.name) &&
    (!view.part || view.part === group.part) &&
    (!view.band || (isSimilarity(finding) && score >= Number(low) && score < Number(high)))
  );
}

function draw() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  for (const [id, control] of Object.entries(controls)) {
    const value = wanted.get(id) ?? defaults[id];
    // An address may come from an earlier report of the same name, with choices that this one lacks.
    view[id] = !control.options || [...control.options].some((option) => option.value === value) ? value : defaults[id];
    if (control.value !== view[id]) control.value = view[id];
  }
  const query = parseQuery(view.search);
  const found = findings.filter((finding) => isFound(finding, query));
  shown = found.filter(passesFilters).sort(ORDERS[view.order]);
  view.page = Math.min(Math.max(1, parseInt(wanted.get("page")) || 1), lastPage());

  const first = (view.page - 1) * PAGE_ROWS;
  const rows = shown.slice(first, first + PAGE_ROWS);
  byId("rows").replaceChildren(...rows.map((finding, at) => article(finding, first + at + 1, query)));
  byId("count").textContent = rows.length
    ? `${number(first + 1)}–${number(first + rows.length)} of ${number(shown.length)}`
    : "0 rows";
  byId("nothing").hidden = found.length > 0;
  byId("filtered").hidden = !(found.length > shown.length && (query.text || !shown.length));
  byId("filtered-count").textContent = number(found.length - shown.length);
  Object.assign(byId("page"), { value: view.page, max: lastPage() });
  byId("pages").textContent = number(lastPage());
  // A button that is really disabled would lose the keyboard's focus.
  for (const id of ["first", "previous"]) byId(id).setAttribute("aria-disabled", view.page === 1);
  for (const id of ["next", "last"]) byId(id).setAttribute("aria-disabled", view.page === lastPage());
}

function go(changes, record = "pushState") {
  const changed = Object.entries({ ...view, page: 1, ...changes }).filter(
    ([id, value]) => value !== (defaults[id] ?? 1),
  );
  history[record](null, "", `#${new URLSearchParams(changed)}`);
  draw();
}

function turnTo(page) {
  const wanted = Math.min(Math.max(1, page), lastPage());
  if (wanted === view.page) return draw();
  go({ page: wanted });
  byId("listing").scrollIntoView();
}

const NO_FILTERS = { kind: "", criterion: "", group: "", part: "", band: "" };
for (const [id, control] of Object.entries(controls)) {
  control.addEventListener("input", () => go({ [id]: control.value }, id === "search" ? "replaceState" : "pushState"));
}
for (const button of document.querySelectorAll("[data-show]")) {
  button.addEventListener("click", () => {
    go({ ...NO_FILTERS, search: "", ...JSON.parse(button.dataset.show) });
    byId("list").scrollIntoView();
    byId("list").focus({ preventScroll: true });
  });
}
byId("unfilter").addEventListener("click", () => {
  go(NO_FILTERS);
  controls.search.focus();
});
byId("first").addEventListener("click", () => turnTo(1));
byId("previous").addEventListener("click", () => turnTo(view.page - 1));
byId("next").addEventListener("click", () => turnTo(view.page + 1));
byId("last").addEventListener("click", () => turnTo(lastPage()));
byId("page").addEventListener("change", (event) => turnTo(parseInt(event.target.value) || view.page));
byId("download").addEventListener("click", () => downloadCsv(shown));
addEventListener("popstate", draw);
draw();
foldAhead();
