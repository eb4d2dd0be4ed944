// Finding rows by their text, or by file and line.

const PLACE = /^(.*?)[\s,]*(?::|\bline\s|^)\s*(\d[\d,]*)$/i;
const ROWS_PER_STEP = 500;
const foldedText = cached(fold);

// A row's cells are joined, so that a whole line pasted from a CSV file is found too.
function haystack({ row, match, stretches }) {
  return [row.cells, match?.cells ?? [], ...stretches.map((stretch) => [stretch.text])];
}

const foldedHaystack = (finding) =>
  (finding.folded ??= haystack(finding).map((cells) => cells.map(foldedText).join("")));

// In small steps while the reader looks at the summary, so that the first search of a large page need not wait.
function foldAhead(start = 0) {
  findings.slice(start, start + ROWS_PER_STEP).forEach(foldedHaystack);
  if (start < findings.length) setTimeout(foldAhead, 0, start + ROWS_PER_STEP);
}

function parseQuery(typed) {
  const text = typed.trim();
  const [, file, line] = text.match(PLACE) ?? [];
  const keys = text.split("\t").map(fold).filter(Boolean);
  return { text, keys, file, line: line && Number(line.replaceAll(",", "")) };
}

function isAtPlace(row, query) {
  const isNamed = (name) => row.file === name || row.file.endsWith(`/${name}`);
  return isNamed(query.text) || (row.line === query.line && (!query.file || isNamed(query.file)));
}

function isFound(finding, query) {
  if (!query.text || [finding.row, finding.match].some((row) => row && isAtPlace(row, query))) return true;
  // Punctuation alone folds to nothing, so it is looked for as typed.
  if (!query.keys.length) return haystack(finding).some((cells) => cells.join("").includes(query.text));
  return query.keys.every((key) => foldedHaystack(finding).some((folded) => folded.includes(key)));
}

function hits(text, query) {
  const whole = fold(text);
  const isPastedWhole = (key) => whole && (key.startsWith(whole) || key.endsWith(whole));
  return query.keys.flatMap((key) => occurrences(text, isPastedWhole(key) ? whole : key));
}
