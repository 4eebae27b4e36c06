import { HEADS, shortHash, tokensOf } from './base.mjs';

const argmax = (scores) => scores.indexOf(Math.max(...scores));

function logSum(scores) {
  const top = Math.max(...scores);
  return top + Math.log(scores.reduce((total, score) => total + Math.exp(score - top), 0));
}

/** A tag may have a role after its type. */
function mentionOf(whole, start, end, kind, model) {
  const [type, role] = kind.split('\u001f');
  const text = whole.slice(start, end);
  const key = text.trim().toLowerCase();
  const value = model.synonyms.get(shortHash(`${key}\n${type}`)) ?? model.synonyms.get(shortHash(key)) ?? text;
  return { start, end, type, ...(role !== undefined && { role }), ...(value !== text && { value }), text };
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
  const emissions = tokens.map((_, word) => scores.emissions.slice(word * tags.length, (word + 1) * tags.length));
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
    const kind = tags[tag].slice(2);
    const inside = tags.indexOf(`I-${kind}`);
    let score = before[first][tag];
    let last = first;
    for (; path[last + 1] === inside; last++) score += move(path[last], inside) + emissions[last + 1][inside];
    const share = Math.exp(score + onward(last, path[last], inside) - total);
    const odds = Math.max(-12, Math.min(12, Math.log(share / Math.max(0, 1 - share))));
    const probability = 1 / (1 + Math.exp(-slope * odds - intercept));
    if (probability < threshold) return [];
    return { ...mentionOf(row.text, tokens[first].start, tokens[last].end, kind, model), probability };
  });
  return { spans };
};
