// What two matching texts share, and where they differ. Each comparison gives `{ same, differs }` spans for both.

const MOST_DIFF_CELLS = 4e6;
const all = (text) => [{ start: 0, end: text.length }];
const hasKey = (piece) => piece.key !== "";

// For each piece of `a` and of `b`: is it outside their longest common subsequence?
function outsideCommon(...pieces) {
  const [a, b] = pieces.map((side) => side.map((piece) => piece.key));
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
      const isEqual = a[start + i] === b[start + j];
      common[at] = isEqual ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
    }
  }
  for (let i = 0, j = 0; i < height - 1 && j < width - 1;) {
    if (a[start + i] === b[start + j]) inA[start + i++] = inB[start + j++] = false;
    else if (common[(i + 1) * width + j] >= common[i * width + j + 1]) i++;
    else j++;
  }
  return [inA, inB];
}

// The letters that differ between two runs of unequal words. Unrelated words differ whole, not letter by letter.
function differingLetters(runs) {
  const pieces = runs.map((run) => run.flatMap(letters).filter(hasKey));
  const differing = outsideCommon(...pieces).map((outside, side) => pieces[side].filter((_, at) => outside[at]));
  const shared = pieces[0].length - differing[0].length;
  const differInPunctuation =
    !differing.flat().length && new Set(runs.map((run) => run.map((word) => word.key).join(""))).size > 1;
  return !differInPunctuation && 2 * shared >= Math.max(pieces[0].length, pieces[1].length) ? differing : runs;
}

function byLetters(pair) {
  const pieces = pair.map((text) => words(text).filter(hasKey));
  const isChanged = outsideCommon(...pieces);
  const marks = pair.map((text) => ({ same: all(text), differs: [] }));
  for (let at = [0, 0]; at[0] < pieces[0].length || at[1] < pieces[1].length; at = at.map((next) => next + 1)) {
    const runs = [[], []];
    for (const side of [0, 1]) while (isChanged[side][at[side]]) runs[side].push(pieces[side][at[side]++]);
    differingLetters(runs).forEach((spans, side) => (marks[side].differs = marks[side].differs.concat(spans)));
  }
  return marks;
}

function byWords(pair) {
  const pieces = pair.map((text) => words(text).filter(hasKey));
  return pieces.map((own, side) => {
    const others = new Set(pieces[1 - side].map((word) => word.key));
    return { same: all(pair[side]), differs: own.filter((word) => !others.has(word.key)) };
  });
}

// The rest is not marked as different, since it may lie far away or, when pooled, in other rows.
function byPhrases(pair) {
  const phrases = pair.map(words).map((pieces) =>
    pieces.slice(data.phraseLength - 1).map((last, at) => ({
      start: pieces[at].start,
      end: last.end,
      key: pieces
        .slice(at, at + data.phraseLength)
        .map((word) => word.key)
        .join(" "),
    })),
  );
  return phrases.map((own, side) => {
    const others = new Set(phrases[1 - side].map((phrase) => phrase.key));
    return { same: own.filter((phrase) => others.has(phrase.key)), differs: [] };
  });
}

// One may be just a part of the other text.
function asCopy(pair) {
  return pair.map((text, side) => {
    const inside = fold(text) === fold(pair[1 - side]) ? [] : occurrences(text, fold(pair[1 - side]));
    return { same: inside.length ? inside : all(text), differs: [] };
  });
}

const COMPARISONS = {
  copy: asCopy,
  part: asCopy,
  letters: byLetters,
  words: byWords,
  phrases: byPhrases,
  pooled: byPhrases,
};
