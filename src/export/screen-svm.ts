// Up to release 0.3.0, an `svm` took its terms from all that its rows held. An export leaves the personal ones out.
import { eng } from 'stopword';
import type { Example } from '../data/example.js';
import { termWords } from '../inference/tf-idf.js';
import type { ModelSource } from '../models/load.js';
import { isScreened, pruneSvm } from '../models/svm/svm.js';
import { PersonalValues } from '../privacy/personal-values.js';
import { loadRecord } from '../runs/records.js';
import type { Origin } from '../runs/stored-model.js';
import type { Store } from '../store/store.js';

const STOP_WORDS = new Set(eng);
const TOP_DOMAIN = /^(?:com|org|net|edu|gov|mil|int|info|biz|test|example|invalid|[a-z]{2})$/;
const PASSWORD_CUE = /^(?:password|passphrase|passwd|pwd|passwort|kennwort|contraseña|passe)$/;
const MOST_ADDRESS_WORDS = 4;

/** The words of personal values, but for ordinary words that the texts also have elsewhere. */
function personalWords(texts: string[]): Set<string> {
  const values = new PersonalValues(texts.map((text) => ({ text })));
  const ordinary = new Set(texts.flatMap((text) => termWords(values.blanked(text))));
  const words = texts.flatMap((text) =>
    values.find(text).flatMap(({ start, end }) => termWords(text.slice(start, end))),
  );
  const glued = texts.flatMap((text) => termWords(text)).filter((word) => !ordinary.has(word));
  return new Set([...glued, ...words.filter((word) => /\p{N}/u.test(word))]);
}

/** Without the texts: each word that has a digit, leads up to the end of an address, or follows "password". */
function suspectWords(phrases: string[][]): Set<string> {
  const words = phrases.flat();
  const pairs = phrases.filter(({ length }) => length === 2);
  const address = new Set(words.filter((word) => TOP_DOMAIN.test(word) && !STOP_WORDS.has(word)));
  for (let step = 0; step < MOST_ADDRESS_WORDS; step++) {
    const leading = pairs.filter(([first, second]) => address.has(second) && !STOP_WORDS.has(first));
    for (const [first] of leading) address.add(first);
  }
  const cues = new Set(words.filter((word) => PASSWORD_CUE.test(word)));
  if (pairs.some(([first, second]) => cues.has(first) && second === 'is')) cues.add('is');
  const passwords = pairs.flatMap(([first, second]) => (cues.has(first) && !STOP_WORDS.has(second) ? second : []));
  return new Set([...words.filter((word) => /\p{N}/u.test(word)), ...address, ...passwords]);
}

/** Every text of the run, if it is still stored. */
async function textsOf(store: Store, run: string): Promise<string[] | undefined> {
  const record = await loadRecord(store, run);
  if (!record) return undefined;
  const samples = record.specs.flatMap(({ samples, final }) => (final ? [...samples, final] : samples));
  const blobs = new Set(samples.flatMap(({ train, dev, test, unlabelled }) => [train, dev, test, unlabelled]));
  const texts = new Set<string>();
  for (const blob of blobs) {
    const items = blob ? await store.getJson<(Example | string)[]>(blob) : [];
    for (const item of items) texts.add(typeof item === 'string' ? item : item.text);
  }
  return [...texts];
}

/** The model as it may leave the store. No other kind keeps words of its rows. */
export async function screened<Source extends ModelSource & { origin: Origin }>(
  store: Store,
  source: Source,
): Promise<Source> {
  const [saved] = source.saved;
  if (source.model.name !== 'svm' || isScreened(saved)) return source;
  const texts = await textsOf(store, source.origin.run);
  return { ...source, saved: [pruneSvm(saved, texts ? () => personalWords(texts) : suspectWords)] };
}
