import pMap from 'p-map';
import { methodTitle } from '../pipelines/cells.js';
import { SILENCE_MS } from '../runs/progress.js';
import { loadRecord, nameIn, readOutcome, reportOf, type RunState } from '../runs/records.js';
import { finalScoreOf, metricOf } from '../runs/report/report.js';
import type { Entry } from '../store/backend.js';
import { DamagedRecordError, orDamage } from '../store/records.js';
import { READS, type Store } from '../store/store.js';
import { shortName } from './titles.js';

/** How many runs the first list waits for. */
const NEWEST = 20;

export interface RunSummary {
  run: string;
  title: string;
  /** Its short name. */
  file: string;
  owner: string;
  tags: string[];
  /** The names of its models and augmenters, and of the named models that it feeds. */
  methods: string[];
  started: string;
  state: RunState;
  verdict?: string;
  score?: number;
  metric?: string;
  /** The best choice, or what else came of it. */
  gist?: string;
}

export interface Listing {
  runs: RunSummary[];
  /** How many more the store has, which are still being read. */
  unread: number;
}

/** `mark` changes when the run's records do. */
type Listed = Entry & { run: string; mark: string; isLive: boolean };

/** The list of runs. Each look lists the store, and reads only the runs whose records have changed. */
export class RunIndex {
  private readonly known = new Map<string, { mark: string; summary: Promise<RunSummary | undefined> }>();
  private isWarm = false;
  private isWarming = false;

  constructor(
    private readonly store: Store,
    private readonly signal: AbortSignal,
  ) {}

  async all(): Promise<Listing> {
    const runs = await this.summaries(await this.list());
    this.isWarm = true;
    return { runs, unread: 0 };
  }

  /** Until every run has been read once, it gives the latest few, and reads the others meanwhile. */
  async newest(): Promise<Listing> {
    if (this.isWarm) return this.all();
    const listed = await this.list();
    const runs = await this.summaries(listed.slice(0, NEWEST));
    if (!this.isWarming) {
      this.isWarming = true;
      // A failure shows when the runs are next asked for.
      void this.all().catch(() => (this.isWarm = true));
    }
    return { runs, unread: Math.max(0, listed.length - NEWEST) };
  }

  /** Latest first. */
  private async list(): Promise<Listed[]> {
    const [runs, outcomes, working] = await Promise.all(
      ['runs', 'outcomes', 'working'].map((prefix) => this.store.list(prefix)),
    );
    const ended = new Map(outcomes.map((entry) => [nameIn(entry), entry.modified]));
    const live = new Set(working.filter((entry) => this.store.ageOf(entry) < SILENCE_MS).map(nameIn));
    const present = new Set(runs.map(nameIn));
    for (const run of this.known.keys()) if (!present.has(run)) this.known.delete(run);
    return runs
      .toSorted((a, b) => b.modified - a.modified)
      .map((entry) => {
        const run = nameIn(entry);
        return { ...entry, run, mark: `${entry.modified} ${ended.get(run)}`, isLive: live.has(run) && !ended.has(run) };
      });
  }

  private async summaries(listed: Listed[]): Promise<RunSummary[]> {
    const current = async (entry: Listed) => {
      const { run, mark, isLive } = entry;
      if (this.known.get(run)?.mark !== mark) this.known.set(run, { mark, summary: this.summarise(entry) });
      const summary = await this.known.get(run)!.summary.catch((error: Error) => {
        this.known.delete(run);
        throw error;
      });
      return summary && isLive ? { ...summary, state: 'running' as const } : summary;
    };
    return (await pMap(listed, current, { ...READS, signal: this.signal })).filter((each) => each !== undefined);
  }

  private async summarise({ run, modified }: Listed): Promise<RunSummary | undefined> {
    const summary = await orDamage(this.read(run));
    if (!(summary instanceof DamagedRecordError)) return summary;
    const blank = { file: '', owner: '', tags: [], methods: [], started: new Date(modified).toISOString() };
    return { ...blank, run, title: run, state: 'damaged', gist: summary.message };
  }

  private async read(run: string): Promise<RunSummary | undefined> {
    const [record, outcome] = await Promise.all([loadRecord(this.store, run), readOutcome(this.store, run)]);
    if (!record) return undefined;
    const { started, options, owner = '', generation, specs } = record;
    const report = await reportOf(this.store, outcome);
    const state: RunState = outcome?.state ?? (generation ? 'waiting' : 'interrupted');
    const file = shortName(record.file);
    const named = specs.flatMap(({ command, models, augmenters, register }) =>
      command !== 'augment' ? [...models, ...augmenters, ...(register ? [register] : [])] : augmenters,
    );
    const methods = [...new Set(named.map(({ name }) => name))];
    const about = { run, title: options.name ?? file, file, owner, tags: options.tag ?? [], methods, started, state };
    if (!report) return state === 'finished' ? { ...about, state: 'damaged' } : about;
    if (report.command === 'augment') return { ...about, gist: `${report.account.added} rows by ${report.augmenter}` };
    if (report.datasets) return { ...about, gist: `${report.datasets.length} data sets` };
    return {
      ...about,
      verdict: report.verdictOn && report.verdict,
      score: finalScoreOf(report),
      metric: metricOf(report),
      gist: methodTitle(report.best),
    };
  }
}
