import { jsonOf, READERS, rowOf } from './base.mjs';
import { networkReader, sessionOf } from './network.mjs';
import { tokenizerOf, wordPieces } from './tokenizer.mjs';

const BATCH_TOKENS = 1024;

/** A segment is its ids, with the marks and the prompt, and the place where each of its words starts. */
READERS.transformer = async (member, model) => {
  const session = await sessionOf(member.model, model);
  const encode = await tokenizerOf(jsonOf(await model.checked(member.tokenizer)), member, model);
  const piecesOf = wordPieces(encode, member);
  const marked = (ids) => [member.marks[0], ...member.prompt, ...ids, member.marks[1]];

  async function runBatch(batch) {
    const width = batch[0].ids.length;
    const ids = new BigInt64Array(batch.length * width);
    const mask = new BigInt64Array(ids.length);
    batch.forEach((segment, row) => {
      ids.set(segment.ids.map(BigInt), row * width);
      mask.fill(1n, row * width, row * width + segment.ids.length);
    });
    const shape = [batch.length, width];
    const { transitions, ...found } = await session({ input_ids: [ids, shape], attention_mask: [mask, shape] });
    return batch.map(({ starts }, row) => {
      const own = (values) => values && rowOf(values, row, values.length / batch.length);
      const emissions = starts.flatMap((start) => [...rowOf(own(found.emissions), start, model.tags.length)]);
      return { pooled: own(found.pooled), nearest: own(found.nearest), emissions, transitions };
    });
  }

  return networkReader(member, model, {
    lengthOf: (word) => piecesOf(word).length,
    segmentOf(words) {
      const ids = [];
      const starts = [];
      for (const word of words) {
        starts.push(1 + member.prompt.length + ids.length);
        ids.push(...piecesOf(word));
      }
      return { ids: marked(ids), starts };
    },
    segmentsOf(text) {
      const ids = encode(member.gap + text);
      const count = Math.max(1, Math.ceil(ids.length / member.window));
      const size = Math.ceil(ids.length / count);
      return Array.from({ length: count }, (_, i) => ({
        ids: marked(ids.slice(i * size, (i + 1) * size)),
        starts: [],
      }));
    },
    async run(segments) {
      const longestFirst = segments.toSorted((a, b) => b.ids.length - a.ids.length);
      const results = new Map();
      for (let first = 0; first < segments.length;) {
        const size = Math.max(1, Math.floor(BATCH_TOKENS / longestFirst[first].ids.length));
        const batch = longestFirst.slice(first, first + size);
        (await runBatch(batch)).forEach((found, row) => results.set(batch[row], found));
        first += size;
      }
      return segments.map((segment) => results.get(segment));
    },
  });
};
