import { READERS, readTensors, rowOf, shortHash } from './base.mjs';

const SHARPNESS = 6;

/** Word 1- and 2-grams start with `w`, and character 2- to 5-grams within a word with `c`. */
function termCounts(text, pattern) {
  const counts = new Map();
  const count = (term) => counts.set(term, (counts.get(term) ?? 0) + 1);
  const words = text.normalize('NFKC').toLowerCase().match(pattern) ?? [];
  words.forEach((word, i) => {
    count(`w${word}`);
    if (i > 0) count(`w${words[i - 1]} ${word}`);
    const padded = ` ${word} `;
    for (let size = 2; size <= 5; size++)
      for (let start = 0; start + size <= padded.length; start++) count(`c${padded.slice(start, start + size)}`);
  });
  return counts;
}

READERS.svm = async (member, model) => {
  const { tensor, info } = readTensors(await model.checked(member.trained));
  const weights = tensor('weights');
  const idf = tensor('idf');
  const columnOf = new Map(info.terms.map((term, column) => [term, column]));

  function scoresOf({ text }) {
    const counts = termCounts(text, model.patterns[info.analyzer.symbols ? 'termOrSymbol' : 'term']);
    const features = [];
    const squares = { w: 0, c: 0 };
    for (const [term, count] of counts) {
      const column = columnOf.get(term[0] + shortHash(term));
      if (column === undefined) continue;
      const value = (1 + Math.log(count)) * idf[column];
      features.push({ column, value, kind: term[0] });
      squares[term[0]] += value * value;
    }
    // The words and the character n-grams each make half of a unit vector.
    for (const feature of features) feature.value /= Math.sqrt(2 * squares[feature.kind]);
    const logits = model.labels.map((_, k) => {
      const own = rowOf(weights, k, idf.length + 1);
      return SHARPNESS * features.reduce((sum, { column, value }) => sum + own[column] * value, own.at(-1));
    });
    return { logits, closeness: [features.length / Math.max(1, counts.size)] };
  }
  return (rows) => rows.map(scoresOf);
};
