// One finding on the page. Corpus text gets there only as text nodes, never as markup.

const [CONTEXT, LONGEST_UNMARKED] = [80, 500];
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/u;
const ROLES = { train: "Training row", validation: "Validation row", test: "Test row" };
const [PLAIN, SAME, DIFFERS, HIT] = [0, 1, 2, 3];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

// By most letters rather than the first, since a Kashmiri sentence may open with a Latin name.
function direction(text) {
  const found = text.match(/\p{L}/gu) ?? [];
  return 2 * found.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > found.length ? "rtl" : "ltr";
}

// A long unmarked run keeps only the ends that touch a mark, cut between words if it has any.
function shortened(text, followsMark, precedesMark) {
  const characters = [...text];
  if (characters.length <= (followsMark || precedesMark ? 3 * CONTEXT : LONGEST_UNMARKED)) return [text];
  const head = characters
    .slice(0, followsMark ? CONTEXT : LONGEST_UNMARKED)
    .join("")
    .replace(/\s\S{0,20}$/, "");
  const tail = characters
    .slice(-CONTEXT)
    .join("")
    .replace(/^\S{0,20}\s/, "");
  return [followsMark || !precedesMark ? head : "", element("span", "cut", " … "), precedesMark ? tail : ""];
}

function paragraph({ text, before = "", after = "", same = [], differs = [] }, query) {
  const whole = before + text + after;
  const styles = new Uint8Array(whole.length);
  for (const { start, end } of same) styles.fill(SAME, before.length + start, before.length + end);
  for (const { start, end } of differs) styles.fill(DIFFERS, before.length + start, before.length + end);
  for (const { start, end } of hits(whole, query)) styles.fill(HIT, start, end);
  const node = element("p");
  for (let start = 0, end = 0; start < whole.length; start = end) {
    while (styles[end] === styles[start]) end++;
    const run = whole.slice(start, end);
    const className = { [SAME]: "same", [DIFFERS]: "differs", [HIT]: "hit" }[styles[start]];
    node.append(
      ...(styles[start] === PLAIN || !run.trim()
        ? shortened(run, start > 0, end < whole.length)
        : [element("mark", className, run)]),
    );
  }
  node.dir = direction(text);
  return node;
}

// The line that shares most words with this one. A finding that was read back from a log does not say which.
function counterpart(line, others, side) {
  const keys = new Set(words(line?.text ?? "").map((word) => word.key));
  const shared = (other) => words(other.text).filter((word) => word.key && keys.has(word.key)).length;
  return (side ? others.toReversed() : others).toSorted((a, b) => shared(b) - shared(a))[0];
}

// The training row's lines, with each stretch in place of the cell that holds it.
function withStretches(cells, stretches) {
  const rest = [...cells];
  const excerpts = stretches.map(({ field, before, text, after }) => {
    const holder = cells.find((cell) => cell.includes(before + text + after));
    if (holder === undefined) return { label: field, before, text, after };
    if (rest.includes(holder)) rest.splice(rest.indexOf(holder), 1);
    const start = holder.indexOf(before + text + after) + before.length;
    return { label: field, before: holder.slice(0, start), text, after: holder.slice(start + text.length) };
  });
  const others = rest.filter(Boolean).map((text) => ({ label: "other text", text }));
  return { excerpts, lines: stretches[0].side ? [...others, ...excerpts] : [...excerpts, ...others] };
}

// The lines to show for the evaluation row and for the training row, with their marks.
function markedLines(finding) {
  const { stretches, reason } = finding;
  const cells = roles(finding).map((row) => row?.cells ?? []);
  const [own, other] = cells.map((row) =>
    row.map((text, side) => ({ text, label: row.length > 1 ? SIDES[side] : "text" })),
  );
  const { excerpts, lines } = stretches.length ? withStretches(cells[1], stretches) : { lines: other };
  matchingSides(finding).forEach((side, at) => {
    const pair = [own[side], excerpts?.[at] ?? counterpart(own[side], other, side)];
    // If one row's text is withheld, only a stretch says where the match is.
    const withheld = [{}, { same: excerpts ? all(excerpts[at].text) : [] }];
    const marks = pair.every((line) => line?.text)
      ? COMPARISONS[reason.marking](pair.map((line) => line.text))
      : withheld;
    pair.forEach((line, at) => line && Object.assign(line, { matches: true }, marks[at]));
  });
  return [own, lines];
}

function rowView(title, row, lines, query) {
  const place = element("span", isAtPlace(row, query) ? "place hit" : "place", `${row.file}, line ${row.line}`);
  const hasText = lines.some((line) => line.text);
  const hasMatch = lines.some((line) => line.matches);
  const views = lines.map((line) =>
    element(
      "div",
      hasMatch && !line.matches ? "line aside" : "line",
      element("small", "", line.label),
      paragraph(line, query),
    ),
  );
  const why = row.cells.length ? "the row is blank or private" : "it may be private, or under another licence";
  const body = hasText ? views : [element("p", "absent", `No text is shown: ${why}.`)];
  return element("div", "row", element("h4", "", element("b", "", title), " ", place), ...body);
}

// Cut, not rounded, so that 0.9997 does not read as a perfect score.
const threeDecimals = (score) => score.toFixed(4).slice(0, -1);

function facts(finding) {
  const { reason, score, limit, group } = finding;
  const sides = matchingSides(finding);
  const isPair = finding.match && roles(finding)[0].cells.length !== 1;
  const measure =
    reason.measure && score !== null && `${reason.measure} ${isSimilarity(finding) ? threeDecimals(score) : score}`;
  return [
    isPair &&
      sides.length &&
      reason.kind !== "other" &&
      (sides.length > 1 ? "both sides leak" : `${SIDES[sides[0]]} leaks`),
    measure,
    limit && `limit: ${limit}`,
    group.part && `${group.name}, ${group.part}`,
  ].filter(Boolean);
}

function matchTitle({ group, reason }) {
  if (reason.kind === "other") return "Compare with";
  if (reason.marking === "pooled" && group.role !== "train") return "Shares the most with";
  return group.role === "train" ? "Matches held-out row" : "Found in";
}

function article(finding, number, query) {
  const { reason, group, row, match } = finding;
  const lines = markedLines(finding);
  if (roles(finding)[0] !== row) lines.reverse();
  const badge = { copy: "copy", similar: "similar", tolerated: "tolerated", other: "dropped" }[reason.kind];
  const heading = element(
    "h3",
    "",
    `${number.toLocaleString("en")}. `,
    element("span", `badge ${reason.kind}`, badge),
    " ",
  );
  heading.append(element("code", "", reason.name), ...facts(finding).map((fact) => ` · ${fact}`));
  return element(
    "article",
    "",
    heading,
    element("p", "meaning", reason.meaning),
    rowView(ROLES[group.role], row, lines[0], query),
    match && rowView(matchTitle(finding), match, lines[1], query),
  );
}
