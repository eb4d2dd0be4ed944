// The rows in view as a CSV file.

const COLUMNS = {
  group: ({ group }) => group.name,
  part: ({ group }) => group.part,
  kind: ({ reason }) => reason.kind,
  criterion: ({ reason }) => reason.name,
  side: (finding) =>
    matchingSides(finding)
      .map((side) => SIDES[side])
      .join(" and "),
  score: ({ reason, score }) => (reason.kind === "other" ? null : score),
  measure: ({ reason, score }) => (reason.kind === "other" && reason.measure ? score : null),
  limit: ({ limit }) => limit,
  file: ({ row }) => row.file,
  line: ({ row }) => row.line,
  source: ({ row }) => row.cells[0],
  target: ({ row }) => row.cells[1],
  matched_file: ({ match }) => match?.file,
  matched_line: ({ match }) => match?.line,
  matched_source: ({ match }) => match?.cells[0],
  matched_target: ({ match }) => match?.cells[1],
  field: ({ stretches }) => stretches[0]?.field,
  start: ({ stretches }) => stretches[0]?.start,
  end: ({ stretches }) => stretches[0]?.end,
  stretch: ({ stretches }) => stretches[0]?.text,
};

// A spreadsheet runs a cell that starts with one of these as a formula, even in quotes.
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/;

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function downloadCsv(rows) {
  const lines = rows.map((finding) => Object.values(COLUMNS).map((column) => csvCell(column(finding))));
  // Without the byte-order mark, Excel does not read the file as UTF-8.
  const file = new Blob(["\ufeff", ...[Object.keys(COLUMNS), ...lines].map((cells) => `${cells.join(",")}\r\n`)], {
    type: "text/csv",
  });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "rows.csv" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
