import { addTo, builtin, dot, jsonOf, READERS, readTensors, rowOf, urlOf, wordsOf } from './base.mjs';
import { networkReader, sessionOf } from './network.mjs';
import { tokenizerOf, wordPieces } from './tokenizer.mjs';

/** The file may have gigabytes, so it is read a line at a time. */
async function gloveVectors({ vectors: name, vectorWidth }, model) {
  const vectors = new Map();
  const digest = builtin('crypto').createHash('sha256');
  const input = builtin('fs').createReadStream(urlOf(name));
  input.on('data', (chunk) => digest.update(chunk));
  for await (const line of builtin('readline').createInterface({ input })) {
    const [word, ...numbers] = line.trim().split(/[ \t]+/);
    if (numbers.length === vectorWidth && !vectors.has(word)) vectors.set(word, Float32Array.from(numbers, Number));
  }
  if (digest.digest('hex') !== model.checksums[name])
    throw new Error(`${name} is damaged; copy or export the model again`);
  return (word) => vectors.get(word) ?? vectors.get(word.toLowerCase()) ?? new Float32Array(vectorWidth);
}

async function tableVectors(member, model) {
  const { table, vectorWidth } = member;
  const rows = readTensors(await model.checked(table.file)).tensor(table.name);
  const piecesOf = wordPieces(await tokenizerOf(jsonOf(await model.checked(member.tokenizer)), member, model), member);
  return (word) =>
    piecesOf(word).reduce((sum, piece) => addTo(sum, rowOf(rows, piece, vectorWidth)), new Float32Array(vectorWidth));
}

/** A segment is its words, and its share of the text. */
READERS.bilstm = async (member, model) => {
  const { vectorWidth, spellingWidth, wordWindow } = member;
  const session = await sessionOf(member.model, model);
  const vectorOf = await (member.vectors ? gloveVectors : tableVectors)(member, model);

  function bucketsOf(word) {
    const { upper, lower, digits } = model.patterns;
    const shape = word.replace(upper, 'A').replace(lower, 'a').replace(digits, '0');
    const features = [shape.slice(0, 4), word.toLowerCase().slice(-2), word.toLowerCase().slice(0, 2)];
    const hashOf = (text) => builtin('crypto').createHash('sha256').update(text).digest();
    return features.map((feature, kind) => hashOf(`${kind}${feature}`).readUInt32BE() % member.buckets);
  }

  function runSegment({ words, share }) {
    const count = words.length;
    const vectors = new Float32Array(count * vectorWidth);
    words.map(vectorOf).forEach((vector, i) => {
      addTo(rowOf(vectors, i, vectorWidth), vector, 10 / (Math.sqrt(dot(vector, vector)) || 1));
    });
    const ints = (values) => [BigInt64Array.from(values, BigInt), [values.length]];
    const filled = (value, rows, width) => [new Float32Array(rows * width).fill(value), [rows, width]];
    const forward = ints([...words.keys()]);
    const backward = ints([...words.keys()].reverse());
    return session({
      vectors: [vectors, [count, vectorWidth]],
      vectorDropout: filled(1, count, vectorWidth),
      buckets: ints(words.flatMap(bucketsOf)),
      spellingDropout: filled(1, count, spellingWidth),
      pooling: filled(share / count, 1, count),
      grid: ints([count, 1, -1]),
      'forward.words': forward,
      'forward.cells': forward,
      'backward.words': backward,
      'backward.cells': backward,
    });
  }

  return networkReader(member, model, {
    lengthOf: () => 1,
    segmentOf: (words) => ({ words, share: 1 }),
    segmentsOf(text) {
      const found = wordsOf({ text }, model);
      const all = found.length > 0 ? found : [''];
      return Array.from({ length: Math.ceil(all.length / wordWindow) }, (_, i) => {
        const words = all.slice(i * wordWindow, (i + 1) * wordWindow);
        return { words, share: words.length / all.length };
      });
    },
    run: (segments) => Promise.all(segments.map(runSegment)),
  });
};
