// The rows, unpacked from the numbers that listing.py wrote.

const data = JSON.parse(document.getElementById("data").textContent);
const { names, texts } = data;

function unpackRow([file, line, ...cells]) {
  return { file: names[file], line, cells: cells.map((cell) => texts[cell]) };
}

function unpackStretch([side, field, start, end, before, text, after]) {
  return { side, field: names[field], start, end, before: texts[before], text: texts[text], after: texts[after] };
}

const findings = data.rows.map(([group, reason, score, limit, row, match, stretches]) => ({
  group: data.groups[group],
  reason: data.reasons[reason],
  score,
  limit: names[limit],
  row: unpackRow(row),
  match: match && unpackRow(match),
  stretches: stretches.map(unpackStretch),
}));

const SIDES = ["source", "target"];
const isSimilarity = (finding) => finding.reason.marking !== "copy";

// A finding's two rows by their part in the scan. A row that a filter dropped has no partner.
function roles({ group, reason, row, match }) {
  return group.role === "train" && reason.kind !== "other" ? [match, row] : [row, match];
}

// The columns of the evaluation row that match.
function matchingSides(finding) {
  const sides = finding.stretches.length ? finding.stretches.map((stretch) => stretch.side) : finding.reason.sides;
  return roles(finding)[0]?.cells.length === 1 && sides.length ? [0] : sides;
}
