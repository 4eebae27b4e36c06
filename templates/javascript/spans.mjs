import { HEADS, rowOf, tokensOf } from './base.mjs';

const argmax = (scores) => scores.indexOf(Math.max(...scores));

function logSum(scores) {
  const top = Math.max(...scores);
  return top + Math.log(scores.reduce((total, score) => total + Math.exp(score - top), 0));
}

/** A mention's probability is that of its exact extent and type, by the forward-backward algorithm. */
HEADS.spans = (row, scores, { slope, intercept = 0 }, threshold, model) => {
  const { tags } = model;
  const tokens = tokensOf(row, model);
  if (tokens.length === 0) return { spans: [] };
  // The last tag stands before and after the sentence.
  const boundary = tags.length - 1;
  const all = [...tags.keys()].slice(0, boundary);
  const move = (from, to) => scores.transitions[from * tags.length + to];
  const emissions = tokens.map((_, word) => rowOf(scores.emissions, word, tags.length));
  const arriving = (previous, to) => previous.map((score, from) => score + move(from, to));

  const best = [all.map((to) => move(boundary, to) + emissions[0][to])];
  const before = [best[0]];
  for (const emission of emissions.slice(1)) {
    best.push(all.map((to) => Math.max(...arriving(best.at(-1), to)) + emission[to]));
    before.push(all.map((to) => logSum(arriving(before.at(-1), to)) + emission[to]));
  }
  const path = [];
  const after = [];
  const onward = (word, from, unless) =>
    word === tokens.length - 1
      ? move(from, boundary)
      : logSum(
          all.map((to) => (to === unless ? -Infinity : move(from, to) + emissions[word + 1][to] + after[word + 1][to])),
        );
  for (let word = tokens.length - 1; word >= 0; word--) {
    path[word] = argmax(arriving(best[word], path[word + 1] ?? boundary));
    after[word] = all.map((from) => onward(word, from));
  }
  const total = logSum(all.map((tag) => before[0][tag] + after[0][tag]));

  const spans = path.flatMap((tag, first) => {
    if (!tags[tag].startsWith('B-')) return [];
    const type = tags[tag].slice(2);
    const inside = tags.indexOf(`I-${type}`);
    let score = before[first][tag];
    let last = first;
    for (; path[last + 1] === inside; last++) score += move(path[last], inside) + emissions[last + 1][inside];
    const share = Math.exp(score + onward(last, path[last], inside) - total);
    const odds = Math.max(-12, Math.min(12, Math.log(share / Math.max(0, 1 - share))));
    const probability = 1 / (1 + Math.exp(-slope * odds - intercept));
    const { start } = tokens[first];
    const { end } = tokens[last];
    return probability >= threshold ? { start, end, type, text: row.text.slice(start, end), probability } : [];
  });
  return { spans };
};
