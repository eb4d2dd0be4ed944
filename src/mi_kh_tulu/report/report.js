"use strict";
// Corpus text reaches the page only through textContent and text nodes, never as markup.

const PAGE_ROWS = 50;
const MOST_DIFF_CELLS = 2e6;
const { names, rows } = JSON.parse(document.getElementById("data").textContent);
const [configFilter, criterionFilter, search, count, previous, next, list] =
  ["config", "criterion", "search", "count", "previous", "next", "rows"].map((id) => document.getElementById(id));
const segmenter = new Intl.Segmenter(undefined, { granularity: "grapheme" });
const ENDS_IN_VIRAMA = /[\u094d\u09cd\u0a4d\u0acd\u0b4d\u0c4d\u0ccd\u0d4d]\u200d?$/u;
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/u;

// Unicode's graphemes break a Kannada conjunct after its virama, so such pieces are joined again.
function graphemes(text) {
  const pieces = [];
  for (const { segment } of segmenter.segment(text)) {
    if (ENDS_IN_VIRAMA.test(pieces.at(-1) ?? "") && /^\p{L}/u.test(segment)) pieces.push(pieces.pop() + segment);
    else pieces.push(segment);
  }
  return pieces;
}

// For each piece of `a` and of `b`: is it outside their longest common subsequence?
function differences(a, b) {
  const [inA, inB] = [a.map(() => true), b.map(() => true)];
  let [start, endA, endB] = [0, a.length, b.length];
  while (start < endA && start < endB && a[start] === b[start]) inA[start] = inB[start++] = false;
  while (start < endA && start < endB && a[endA - 1] === b[endB - 1]) inA[--endA] = inB[--endB] = false;
  const [height, width] = [endA - start + 1, endB - start + 1];
  if (height * width > MOST_DIFF_CELLS) return [inA, inB];
  const common = new Uint16Array(height * width);
  for (let i = height - 2; i >= 0; i--) {
    for (let j = width - 2; j >= 0; j--) {
      const at = i * width + j;
      common[at] = a[start + i] === b[start + j] ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
    }
  }
  for (let i = 0, j = 0; i < height - 1 && j < width - 1; ) {
    if (a[start + i] === b[start + j]) inA[start + i++] = inB[start + j++] = false;
    else if (common[(i + 1) * width + j] >= common[i * width + j + 1]) i++;
    else j++;
  }
  return [inA, inB];
}

// Whole words first, so that unrelated words do not match letter by letter; then graphemes within similar words.
function compare(left, right) {
  const words = [left, right].map((text) => text.match(/\s*\S+|\s+/g) ?? []);
  const changed = differences(...words.map((side) => side.map((word) => word.trim())));
  const runs = [[], []];
  const at = [0, 0];
  while (at[0] < words[0].length || at[1] < words[1].length) {
    const gaps = [0, 1].map((side) => {
      let gap = "";
      while (changed[side][at[side]]) gap += words[side][at[side]++];
      return graphemes(gap);
    });
    const marks = differences(...gaps);
    const shared = gaps[0].filter((piece, index) => !marks[0][index] && piece.trim()).length;
    const areSimilar = 2 * shared >= Math.max(...gaps.map((gap) => gap.filter((piece) => piece.trim()).length));
    for (const side of [0, 1]) {
      gaps[side].forEach((piece, index) => {
        const opensTheGap = index === 0 && piece === " " && gaps[side].length > 1;
        runs[side].push([piece, !opensTheGap && (marks[side][index] || !areSimilar)]);
      });
      if (at[side] < words[side].length) runs[side].push([words[side][at[side]++], false]);
    }
  }
  return runs;
}

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// By most letters rather than the first, since a Kashmiri sentence may open with a Latin name.
function direction(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
}

function sentence(runs, className) {
  const paragraph = element("p", "", className);
  for (let at = 0; at < runs.length; ) {
    const isMarked = runs[at][1];
    let text = "";
    while (at < runs.length && runs[at][1] === isMarked) text += runs[at++][0];
    paragraph.append(isMarked ? element("mark", text) : text);
  }
  paragraph.dir = direction(paragraph.textContent);
  return paragraph;
}

function article([config, split, criterion, score, row, match]) {
  const name = names[criterion];
  const where = ([file, line]) => `${names[file]}, line ${line}`;
  const node = element("article");
  const title = [name, score?.toFixed(2), `${names[config]} ${names[split]}`].filter(Boolean).join(" · ");
  const matchNote = match?.length === 2 ? " (another config, so its text is not repeated here)" : "";
  node.append(element("h3", title), element("small", where(row)), element("small", match ? `matches ${where(match)}${matchNote}` : ""));
  let [own, other] = [row, match ?? []].map((cells) => cells.slice(2).filter((cell) => cell !== null));
  if (name.endsWith("swapped_leak")) other.reverse();
  if (name.includes("tgt") && own.length !== other.length && other.length) {
    [own, other] = [own, other].map((cells) => (cells.length === 1 ? [undefined, ...cells] : cells));
  }
  for (let side = 0; side < Math.max(own.length, other.length); side++) {
    const pair = [own[side], other[side]];
    const runs = pair.includes(undefined) ? pair.map((text) => [[text ?? "", false]]) : compare(...pair);
    node.append(sentence(runs[0], "own"), sentence(runs[1], "match"));
  }
  return node;
}

let shown = rows;
let first = 0;
let haystacks;
const searchable = (text) => text.normalize("NFC").toLowerCase();

function show(start) {
  first = start;
  const page = shown.slice(first, first + PAGE_ROWS);
  list.replaceChildren(...page.map(article));
  const number = (value) => value.toLocaleString("en");
  count.textContent = page.length ? `${number(first + 1)}–${number(first + page.length)} of ${number(shown.length)}` : "No rows";
  previous.disabled = first === 0;
  next.disabled = first + PAGE_ROWS >= shown.length;
}

function filter() {
  const query = searchable(search.value.trim());
  if (query) haystacks ??= rows.map((row) => searchable([...row[4].slice(2), ...(row[5] ?? []).slice(2)].join("\n")));
  shown = rows.filter(
    ([config, , criterion], index) =>
      (!configFilter.value || names[config] === configFilter.value) &&
      (!criterionFilter.value || names[criterion] === criterionFilter.value) &&
      (!query || haystacks[index].includes(query)),
  );
  show(0);
}

for (const control of [configFilter, criterionFilter, search]) control.addEventListener("input", filter);
previous.addEventListener("click", () => show(first - PAGE_ROWS));
next.addEventListener("click", () => show(first + PAGE_ROWS));
filter();
