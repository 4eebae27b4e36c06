// A linear SVM on TF-IDF, one class against the rest, with the squared hinge loss. It is solved in the dual by
// coordinate descent with shrinking (Hsieh et al. 2008), to a fixed tolerance, so every data set is trained to the end.
import { clamp, range } from '../../base/collections.js';
import type { Job } from '../../base/job.js';
import { Random } from '../../base/random.js';
import { labelsIn, USER, type Example } from '../../data/example.js';
import { loadSvm, margin, marginsOf, type Info } from '../../inference/svm.js';
import { hashedTerm, termCounts, TfIdf, type Features } from '../../inference/tf-idf.js';
import { loadTensors, saveTensors } from '../../nn/safetensors.js';
import { floats, rowOf, zeros, type Floats, type Tensors } from '../../nn/values.js';
import { PersonalValues } from '../../privacy/personal-values.js';
import { crossValidatedCut } from '../cut.js';
import type { ModelCode } from '../model.js';

const COST = 2;
/** A soft label is flattened more, the more classes it ranks. Only its likeliest classes count. */
const SOFT = { classesADegree: 15, mostTemperature: 5, classes: 32 };
const TOLERANCE = 0.01;
const MOST_PASSES = 1000;
/** Terms times classes: 80 MB of weights. Past it the rarest terms are left out. */
const MOST_WEIGHTS = 20_000_000;
const MOST_TERMS = 500_000;

/**
 * Where a row wants a class's margin: at or past 1 for its own class, and at or past -1 for the others. A soft label
 * wants it in between. Its probabilities are flattened first, since how a teacher ranks the unlikely classes tells a
 * linear model much about words that it has seldom seen (Hinton et al. 2015).
 */
function aimsOf({ label, labels, soft }: Example, temperature: number): Map<string, number> {
  if (!soft) return new Map((labels ?? [label!]).map((name) => [name, 1]));
  if (labels) return new Map(soft.map(([name, share]) => [name, 2 * share - 1]));
  const likeliest = soft.toSorted((a, b) => b[1] - a[1]).slice(0, SOFT.classes);
  return new Map(likeliest.map(([name, share]) => [name, 2 * (share / likeliest[0][1]) ** (1 / temperature) - 1]));
}

/** Fits `weights` in place. */
function separate(weights: Float32Array, rows: Features[], aims: number[], ridges: number[], random: Random): void {
  const signs = aims.map((aim) => (aim > 0 ? 1 : -1));
  const duals = new Float64Array(rows.length);
  let active = range(rows.length);
  let previous = Infinity;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const whole = active.length === rows.length;
    let worst = 0;
    active = random.shuffled(active).filter((row) => {
      const aim = Math.abs(aims[row]);
      const slope = signs[row] * margin(weights, rows[row]) - aim + ridges[row] * duals[row];
      // A row well outside the margin is set aside until the others have settled.
      if (aim === 1 && duals[row] === 0 && slope >= 0) return slope <= previous;
      worst = Math.max(worst, Math.abs(slope));
      // A row's squared length is 2: 1 from its features, and 1 from the bias.
      const change = Math.max(aim === 1 ? -duals[row] : -Infinity, -slope / (2 + ridges[row]));
      duals[row] += change;
      const { columns, values } = rows[row];
      const step = change * signs[row];
      for (let i = 0; i < columns.length; i++) weights[columns[i]] += step * values[i];
      weights[weights.length - 1] += step;
      return true;
    });
    previous = worst;
    if (worst > TOLERANCE) continue;
    if (whole) return;
    active = range(rows.length);
  }
}

function save(labels: string[], { terms, idf, analyzer }: TfIdf, weights: Floats): Uint8Array {
  return saveTensors(new Map(Object.entries({ weights, idf: floats(idf) })), {
    labels,
    terms,
    screened: true,
    analyzer,
  } satisfies Info);
}

function fit(rows: readonly Example[], labels: string[], job: Job): { tfIdf: TfIdf; weights: Floats } {
  // The terms are saved as they are written.
  const personal = new PersonalValues(rows.filter(({ origin }) => origin === USER));
  const texts = rows.map(({ text }) => personal.blanked(text));
  const tfIdf = TfIdf.fit(texts, Math.min(MOST_TERMS, Math.floor(MOST_WEIGHTS / labels.length)), { symbols: true });
  const features = texts.map((text) => tfIdf.features(text));
  const weights = zeros([labels.length, tfIdf.terms.length + 1]);
  const temperature = clamp(labels.length / SOFT.classesADegree, 1, SOFT.mostTemperature);
  const aims = rows.map((row) => aimsOf(row, temperature));
  const ridges = rows.map(({ weight = 1 }) => 1 / (2 * COST * Math.max(weight, 1e-6)));
  for (const k of range(labels.length)) {
    const wanted = aims.map((row) => row.get(labels[k]) ?? -1);
    separate(rowOf(weights, k), features, wanted, ridges, new Random('svm', k));
    job.progress(k + 1, labels.length);
  }
  return { tfIdf, weights };
}

async function trainSvm(rows: readonly Example[], job: Job): Promise<Uint8Array> {
  const labels = labelsIn(rows);
  const rowsAt = (positions: number[]) => positions.map((i) => rows[i]);
  const scoreFold = (kept: number[], held: number[]) => {
    const { tfIdf, weights } = fit(rowsAt(kept), labels, job);
    return marginsOf(rowsAt(held), tfIdf, weights);
  };
  const cut = rows[0].labels ? await crossValidatedCut(rows, labels, scoreFold) : 0;
  const { tfIdf, weights } = fit(rows, labels, job);
  for (const k of range(labels.length)) rowOf(weights, k)[tfIdf.terms.length] -= cut;
  return save(labels, tfIdf, weights);
}

/** A saved model with only these of its terms, in this order. */
function withColumns(tensors: Tensors, { labels, terms, analyzer }: Info, columns: number[]): Uint8Array {
  const weights = zeros([labels.length, columns.length + 1]);
  for (const k of range(labels.length)) {
    const before = rowOf(tensors.get('weights')!, k);
    rowOf(weights, k).set([...columns, terms.length].map((column) => before[column]));
  }
  const idf = Float32Array.from(columns, (column) => tensors.get('idf')!.data[column]);
  const kept = columns.map((column) => terms[column]);
  return save(labels, new TfIdf(kept, idf, analyzer), weights);
}

/** The hashes are sorted, as the order of the terms follows that of the words in the rows. */
function withHashedTerms(saved: Uint8Array): Uint8Array {
  const { tensors, info } = loadTensors<Info>(saved);
  const terms = info.terms.map(hashedTerm);
  const columns = range(terms.length).sort((a, b) => (terms[a] < terms[b] ? -1 : 1));
  return withColumns(tensors, { ...info, terms, analyzer: { ...info.analyzer, hashed: true } }, columns);
}

export const svm: ModelCode = {
  lexical: true,
  train: (_, { rows, added }, __, job) => trainSvm(rows.concat(added(0)), job),
  load: (_, saved) => Promise.resolve(loadSvm(saved)),
  forExport: withHashedTerms,
};

export const isScreened = (saved: Uint8Array): boolean => loadTensors<Info>(saved).info.screened === true;

/** A saved model without some words, and the terms that only they gave. `pick` gets the words of each word term. */
export function pruneSvm(saved: Uint8Array, pick: (phrases: string[][]) => Set<string>): Uint8Array {
  const { tensors, info } = loadTensors<Info>(saved);
  const { terms } = info;
  const wordsIn = (term: string) => (term[0] === 'w' ? term.slice(1).split(' ') : []);
  const phrases = terms.map(wordsIn);
  const unwanted = pick(phrases);
  const termsOf = (words: Iterable<string>) => new Set([...words].flatMap((word) => [...termCounts(word).keys()]));
  const doubtful = termsOf(unwanted);
  const needed = termsOf(new Set(phrases.flat().filter((word) => !unwanted.has(word))));
  const columns = range(terms.length).filter(
    (i) => !phrases[i].some((word) => unwanted.has(word)) && (needed.has(terms[i]) || !doubtful.has(terms[i])),
  );
  return withColumns(tensors, info, columns);
}
