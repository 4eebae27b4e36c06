import { addTo, builtin, rowOf, urlOf, wordsOf } from './base.mjs';

/** A function from an ONNX file's inputs, each as `[numbers, shape]`, to the numbers of its outputs. */
export async function sessionOf(name, model) {
  await model.checked(name);
  // ONNX Runtime reports usage to its maker unless this is set before its library loads.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  const { InferenceSession, Tensor } = await import('onnxruntime-node');
  const session = await InferenceSession.create(builtin('url').fileURLToPath(urlOf(name)));
  return async (feeds) => {
    const inputs = session.inputNames.map((input) => [input, new Tensor(...feeds[input])]);
    const outputs = Object.entries(await session.run(Object.fromEntries(inputs)));
    return Object.fromEntries(outputs.map(([output, { data }]) => [output, data]));
  };
}

const NO_WORDS = { start: 0, end: 0, first: 0, last: 0 };

/** Overlapping runs of words. Those from `first` to `last` are kept. */
function* wordWindows(lengths, window) {
  function reach(start) {
    let end = start + 1;
    let used = lengths[start];
    while (end < lengths.length && used + lengths[end] <= window) used += lengths[end++];
    return end;
  }
  let start = 0;
  let done = 0;
  while (done < lengths.length) {
    while (reach(start) <= done) start++;
    const end = reach(start);
    const context = end === lengths.length ? 0 : Math.floor((end - done) / 6);
    yield { start, end, first: done, last: end - context };
    done = end - context;
    start = done - context;
  }
}

/** An encoder under its heads. A long text is read in windows, never cut. */
export async function networkReader(member, model, encoder) {
  const { labels, tags } = model;
  for (const name of member.weights) await model.checked(name);
  const head = member.head && (await sessionOf(member.head, model));

  function windowsOf(row, i) {
    if (tags.length === 0) return encoder.segmentsOf(row.text).map((segment) => ({ i, segment }));
    const words = wordsOf(row, model);
    // A label needs a summary even of a text with no words.
    const runs = head && words.length === 0 ? [NO_WORDS] : wordWindows(words.map(encoder.lengthOf), member.wordWindow);
    return Array.from(runs, ({ start, end, first, last }) => ({
      i,
      segment: encoder.segmentOf(words.slice(start, end)),
      kept: [(first - start) * tags.length, (last - start) * tags.length],
    }));
  }

  return async (rows) => {
    const windows = rows.flatMap(windowsOf);
    const results = await encoder.run(windows.map(({ segment }) => segment));
    const pooled = new Float32Array(rows.length * member.pooledWidth);
    const nearest = new Float32Array(rows.length * labels.length).fill(-Infinity);
    const scores = rows.map(() => ({}));
    windows.forEach(({ i, kept }, window) => {
      const found = results[window];
      if (head) addTo(rowOf(pooled, i, member.pooledWidth), found.pooled);
      const best = rowOf(nearest, i, labels.length);
      found.nearest?.forEach((score, k) => (best[k] = Math.max(best[k], score)));
      if (!kept) return;
      scores[i].transitions = found.transitions;
      scores[i].emissions ??= [];
      for (const score of found.emissions.slice(...kept)) scores[i].emissions.push(score);
    });
    if (!head) return scores;
    const answers = await head({
      pooled: [pooled, [rows.length, member.pooledWidth]],
      nearest: [nearest, [rows.length, labels.length]],
    });
    for (const [name, values] of Object.entries(answers))
      scores.forEach((own, i) => (own[name] = rowOf(values, i, values.length / rows.length)));
    return scores;
  };
}
