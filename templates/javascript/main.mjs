import { addTo, builtin, HEADS, openFolder, rangesOf, readBeside, READERS } from './base.mjs';

/** The weighted mean of each score over the members that have it. */
function blend(all, members) {
  if (all.length === 1) return all[0];
  const blended = {};
  all.forEach((scores, m) => {
    for (const [name, values] of Object.entries(scores)) {
      const total = members.reduce((sum, { weight }, k) => (name in all[k] ? sum + weight : sum), 0);
      addTo((blended[name] ??= new Float64Array(values.length)), values, members[m].weight / total);
    }
  });
  return blended;
}

/** `read` gives the bytes of a file of this folder, for a place where they do not lie beside this script. */
export async function load(read = readBeside) {
  const model = await openFolder(read);
  const { calibration = {}, heads, labels, tags } = model;
  const readers = [];
  for (const member of model.members) readers.push(await READERS[member.reader](member, model));

  async function predict(texts, { threshold } = {}) {
    if (typeof texts === 'string') throw new TypeError('predict takes an array of texts');
    if (threshold !== undefined && !(threshold >= 0 && threshold <= 1))
      throw new RangeError('the threshold must be a number from 0 to 1');
    const given = texts.map((text) => (typeof text === 'string' ? { text } : text));
    if (given.length === 0) return [];
    // Offsets count from the start of a text, so only a model without them reads it trimmed.
    const rows = tags.length > 0 ? given : given.map(({ text }) => ({ text: text.trim() }));
    const readings = [];
    for (const read of readers) readings.push(await read(rows));
    const blended = rows.map((_, i) =>
      blend(
        readings.map((scores) => scores[i]),
        model.members,
      ),
    );
    return given.map((row, i) => {
      const isFar = !row.text.trim() || (threshold === undefined && blended[i].closeness?.[0] < calibration.closeness);
      const parts = heads.map((name) => {
        const scaling = calibration[name] ?? { slope: 1 };
        return HEADS[name](
          { ...row, isFar, hasThreshold: threshold !== undefined },
          blended[i],
          scaling,
          threshold ?? scaling.threshold ?? 0,
          model,
        );
      });
      return Object.assign({ text: row.text }, ...parts);
    });
  }
  return { task: model.task, labels, predict };
}

let loaded;

/**
 * A prediction for each text. A `threshold` takes the place of the model's own rules for withholding an answer. A text
 * that is already cut into words is `{ text, tokens: [{ start, end }] }`. Offsets count UTF-16 units.
 */
export async function predict(texts, { threshold } = {}) {
  loaded ??= load().catch((error) => {
    loaded = undefined;
    throw error;
  });
  return (await loaded).predict(texts, { threshold });
}

/** The lines of stdin, in arrays of as many as have arrived. */
async function* arrivingLines() {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let rest = '';
  for await (const chunk of process.stdin) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split(/\r?\n/);
    rest = lines.pop();
    yield lines;
  }
  if (rest) yield [rest];
}

/** Outside JavaScript, offsets count code points. */
function inCodePoints({ text, spans }) {
  const reach = (offset) => [...text.slice(0, offset)].length;
  return spans?.map((span) => ({ ...span, start: reach(span.start), end: reach(span.end) }));
}

async function main() {
  const options = { threshold: { type: 'string' }, words: { type: 'boolean' } };
  const { values, positionals } = builtin('util').parseArgs({ options, allowPositionals: true });
  const threshold = values.threshold === undefined ? undefined : Number(values.threshold);
  for await (const texts of positionals.length > 0 ? [positionals] : arrivingLines()) {
    const rows = texts.map((text) => ({ text, tokens: values.words && rangesOf(text, /\S+/g) }));
    for (const prediction of await predict(rows, { threshold }))
      console.log(JSON.stringify({ ...prediction, spans: inCodePoints(prediction) }));
  }
}

function isCommand() {
  const fs = builtin('fs');
  const script = fs && process.argv[1];
  if (!script || !import.meta.url?.endsWith('/predict.mjs') || !fs.existsSync(script)) return false;
  return builtin('url').pathToFileURL(fs.realpathSync(script)).href === import.meta.url;
}

if (isCommand()) {
  main().catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
