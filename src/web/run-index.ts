import pMap from 'p-map';
import { methodTitle } from '../spec/cells.js';
import type { Entry } from '../store/backend.js';
import { DamagedRecordError, orDamage } from '../store/records.js';
import { READS, type Store } from '../store/store.js';
import { SILENCE_MS } from '../tracking/progress.js';
import { headlineOf, resultOf } from '../tracking/report.js';
import { loadRecord, nameIn, readOutcome, reportOf, type RunState } from '../tracking/runs.js';
import { metricOf } from '../tracking/verdict.js';

export interface RunSummary {
  run: string;
  title: string;
  file: string;
  owner: string;
  tags: string[];
  started: string;
  state: RunState;
  verdict?: string;
  score?: number;
  metric?: string;
  /** The best choice, or what else came of it. */
  gist?: string;
}

const partsOf = (path: string) => path.split(/[\\/]/).filter(Boolean);
export const lastPartOf = (path: string) => partsOf(path).at(-1)!;

/** A file called train is told from others by its folder. */
export const titleOfRun = (name: string | undefined, file: string) =>
  name ??
  partsOf(file)
    .slice(/^train(ing)?\b/i.test(lastPartOf(file)) ? -2 : -1)
    .join('/');

/** The list of runs. Each look lists the store, and reads only the runs whose records have changed. */
export class RunIndex {
  private known = new Map<string, { mark: string; summary: Promise<RunSummary | undefined> }>();

  constructor(private readonly store: Store) {}

  async all(): Promise<RunSummary[]> {
    const [runs, outcomes, working] = await Promise.all(
      ['runs', 'outcomes', 'working'].map((prefix) => this.store.list(prefix)),
    );
    const ended = new Map(outcomes.map((entry) => [nameIn(entry), entry.modified]));
    const live = new Set(working.filter(({ modified }) => Date.now() - modified < SILENCE_MS).map(nameIn));
    const known: typeof this.known = new Map();
    const summaries = await pMap(
      runs,
      async (entry) => {
        const run = nameIn(entry);
        const mark = `${entry.modified} ${ended.get(run)}`;
        const earlier = this.known.get(run);
        known.set(run, earlier?.mark === mark ? earlier : { mark, summary: this.summarise(entry) });
        const summary = await known.get(run)!.summary;
        return summary && live.has(run) && !ended.has(run) ? { ...summary, state: 'running' as const } : summary;
      },
      READS,
    );
    this.known = known;
    return summaries.filter((summary) => summary !== undefined);
  }

  private async summarise(entry: Entry): Promise<RunSummary | undefined> {
    const run = nameIn(entry);
    const summary = await orDamage(this.read(run));
    if (!(summary instanceof DamagedRecordError)) return summary;
    const started = new Date(entry.modified).toISOString();
    return { run, title: run, file: '', owner: '', tags: [], started, state: 'damaged', gist: summary.message };
  }

  private async read(run: string): Promise<RunSummary | undefined> {
    const [record, outcome] = await Promise.all([loadRecord(this.store, run), readOutcome(this.store, run)]);
    if (!record) return undefined;
    const { file, started, options, owner = '', generation } = record;
    const report = await reportOf(this.store, outcome);
    const state = outcome?.state ?? (generation ? 'waiting' : 'interrupted');
    const about: RunSummary = {
      run,
      title: titleOfRun(options.name, file),
      file,
      owner,
      tags: options.tag ?? [],
      started,
      state,
    };
    if (!report) return state === 'finished' ? { ...about, state: 'damaged' } : about;
    if (report.command === 'augment') return { ...about, gist: `${report.account.added} rows by ${report.augmenter}` };
    if (report.datasets) return { ...about, gist: `${report.datasets.length} data sets` };
    const score = headlineOf(report.task, resultOf(report, report.best)).mean;
    return {
      ...about,
      verdict: report.verdictOn && report.verdict,
      score,
      metric: metricOf(report),
      gist: methodTitle(report.best),
    };
  }
}
