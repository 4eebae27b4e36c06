import { addTo, dot, READERS, readTensors, rowOf } from './base.mjs';
import { tokenizerOf } from './tokenizer.mjs';

const MOST_KNOWN_WORDS = 50_000;

/** A text is the unit sum of its tokens' vectors, and its logits are cosines with the classes. */
READERS.static = async (member, model) => {
  const { tensor, info } = readTensors(await model.checked(member.trained));
  const table = tensor('table');
  const ids = tensor('ids');
  const width = table.length / ids.length;
  const rowOfId = new Map(Array.from(ids, (id, row) => [id, row]));
  const weights = tensor('head.weight');
  const classes = model.labels.map((_, k) => rowOf(weights, k, width));
  const encode = await tokenizerOf(info.tokenizer, member, model);
  const known = new Map();

  /** Word by word, as the tokenizer would otherwise take most of the time. */
  function vectorsOf(word) {
    if (known.size > MOST_KNOWN_WORDS) known.clear();
    if (!known.has(word)) {
      const present = encode(` ${word}`).filter((id) => rowOfId.has(id));
      known.set(
        word,
        present.map((id) => rowOf(table, rowOfId.get(id), width)),
      );
    }
    return known.get(word);
  }

  function scoresOf({ text }) {
    const total = new Float32Array(width);
    for (const word of text.match(/\S+/g) ?? []) for (const vector of vectorsOf(word)) addTo(total, vector);
    const length = Math.sqrt(dot(total, total)) || 1;
    const cosines = classes.map((direction) => dot(total, direction) / length);
    return { logits: cosines.map((cosine) => info.scale * cosine), closeness: [Math.max(...cosines)] };
  }
  return (rows) => rows.map(scoresOf);
};
