// What teaches a run's model when to give no answer, and what measures that.
import { claim } from '../../base/collections.js';
import type { BlobId } from '../../base/hash.js';
import { Random } from '../../base/random.js';
import { textKey, USER, type Example } from '../../data/example.js';
import { withoutSeen } from '../../data/splits.js';
import type { TaskName } from '../../data/tasks/task.js';
import { hasScope, offTopicRows } from '../../evaluation/out-of-scope.js';
import type { RunSpec } from '../../pipelines/spec.js';
import type { Options } from '../options/index.js';
import type { Files } from './samples.js';

/** The share of the traffic that is taken to be out of scope: where the user speaks of such texts, and where not. */
const ASSUMED = { asked: 0.4, otherwise: 0.25 };
const MOST_OFF_TOPIC = 2_000;
/** Of the unlabelled texts, these are kept from self-training, which would draw them towards the classes. */
const TRAFFIC = { share: 1 / 3, least: 30, most: 400 };

export interface Silence {
  /** Those that mark a row as out of scope. */
  labels: string[];
  offTopic: Example[];
  dev: Example[];
  test: Example[];
  traffic: Example[];
  assumed?: number;
  /** The unlabelled texts that are left to learn from. */
  unlabelled?: string[];
}

/** In a random order, each text once, and none that is among `others`. */
function freshRows(rows: Example[], others: Example[]): Example[] {
  const taken = new Set(others.map(({ text }) => textKey(text)));
  return new Random('silence').shuffled(rows.filter(({ text }) => claim(taken, textKey(text))));
}

function splitTraffic(texts: string[], labelled: Example[]): Partial<Silence> {
  const rows = texts.map((text, i) => ({ id: String(i + 1), text, origin: USER }));
  const fresh = freshRows(rows, labelled);
  const count = Math.min(Math.floor(TRAFFIC.share * fresh.length), TRAFFIC.most);
  if (count < TRAFFIC.least) return {};
  return { traffic: fresh.slice(0, count), unlabelled: fresh.slice(count).map(({ text }) => text) };
}

/** A text that has a class in any file teaches no silence. */
export async function planSilence(task: TaskName, options: Options, files: Files): Promise<Silence> {
  const { train: marked = [], dev: ownDev = [], test = [], labels = [] } = files.outOfScope ?? {};
  const dev = withoutSeen([...(files.test ?? []), ...test], ownDev);
  const labelled = [files.train, files.dev ?? [], files.test ?? []].flat();
  const given = [...marked, ...(await offTopicRows(options.offTopic, options))];
  const offTopic = freshRows(given, labelled).slice(0, MOST_OFF_TOPIC);
  const unlabelled = files.unlabelled?.filter(isNotAmong([...given, ...dev, ...test]));
  const silence = { labels, offTopic, dev, test, traffic: [], unlabelled };

  const isAsked = labels.length > 0 || options.offTopic !== undefined;
  // `--out-of-scope none` says that every text has a class.
  const isCautious = hasScope(task) && options.targetAccuracy !== undefined && options.outOfScope === undefined;
  if (!isAsked && !isCautious) return silence;
  const traffic = unlabelled && dev.length === 0 ? splitTraffic(unlabelled, labelled) : {};
  // A dev file with no out-of-scope row says that the traffic has none.
  const usual = files.dev ? undefined : ASSUMED.otherwise;
  return { ...silence, ...traffic, assumed: isAsked ? ASSUMED.asked : usual };
}

function isNotAmong(rows: Example[]): (text: string) => boolean {
  const keys = new Set(rows.map(({ text }) => textKey(text)));
  return (text) => !keys.has(textKey(text));
}

export async function saveSilence(
  { labels, offTopic, dev, test, traffic, assumed }: Silence,
  save: (items: unknown[]) => Promise<BlobId | undefined>,
): Promise<Pick<RunSpec, 'offTopic' | 'outOfScope'>> {
  if (assumed === undefined && traffic.length === 0) return {};
  return {
    offTopic: await save(offTopic),
    outOfScope: {
      labels: await save(labels),
      dev: await save(dev),
      test: await save(test),
      traffic: await save(traffic),
      assumed,
    },
  };
}
