// Folding, by looking up what folding.py wrote. No spelling rule lives here.

const foldedWords = new Map(Object.entries(data.fold.words));
const foldedCharacters = new Map(Object.entries(data.fold.characters));
const ESCAPE = new RegExp(Object.keys(data.fold.escapes).join("|"), "g");

function cached(compute) {
  const known = new Map();
  return (text) => {
    if (!known.has(text)) known.set(text, compute(text));
    return known.get(text);
  };
}

function byTable(text) {
  let key = "";
  const unescaped = text.replace(ESCAPE, (escape) => data.fold.escapes[escape]);
  for (const character of unescaped.normalize("NFKD")) key += foldedCharacters.get(character) ?? character;
  key = key.normalize("NFC");
  for (const [sequence, joined] of data.fold.sequences)
    if (key.includes(sequence)) key = key.replaceAll(sequence, joined);
  return key;
}

const exactKey = (word) => foldedWords.get(word) ?? word;
// Through the table as well, so that a word of the page and a word that was typed end up in one form.
const wordKey = cached((word) => byTable(exactKey(word)));
const fold = (text) => text.split(/\s+/).map(wordKey).join("");

// A piece is a span of a text, with its folded key.
function words(text) {
  return [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => ({
    start: index,
    end: index + word.length,
    text: word,
    key: exactKey(word),
  }));
}

const segmenter = new Intl.Segmenter(undefined, { granularity: "grapheme" });
const ENDS_IN_VIRAMA = /[\u094d\u09cd\u0a4d\u0acd\u0b4d\u0c4d\u0ccd\u0d4d]\u200d?$/u;

// The letters of a word as they are drawn. Unicode's graphemes break a Kannada conjunct, so such parts are joined.
function letters(word) {
  const parts = [];
  for (const { segment } of segmenter.segment(word.text)) {
    if (ENDS_IN_VIRAMA.test(parts.at(-1) ?? "") && /^\p{L}/u.test(segment)) parts.push(parts.pop() + segment);
    else parts.push(segment);
  }
  let end = word.start;
  const pieces = parts.map((part) => ({ start: end, end: (end += part.length), key: byTable(part) }));
  // An entity or mojibake folds only as a whole word.
  const key = wordKey(word.text);
  return pieces.map((piece) => piece.key).join("") === key ? pieces : [{ ...word, key }];
}

// The spans of a text that fold to `key`.
function occurrences(text, key) {
  if (!key || !fold(text).includes(key)) return [];
  const pieces = words(text).flatMap(letters);
  const owners = pieces.flatMap((piece) => Array(piece.key.length).fill(piece));
  const whole = pieces.map((piece) => piece.key).join("");
  const spans = [];
  for (let at = whole.indexOf(key); at >= 0; at = whole.indexOf(key, at + key.length)) {
    spans.push({ start: owners[at].start, end: owners[at + key.length - 1].end });
  }
  return spans;
}
