import pMap, { pMapIterable, pMapSkip } from 'p-map';
import { LatestLoaded } from '../base/latest-loaded.js';
import {
  methodsOf,
  sampleTitle,
  type Cell,
  type CellAddress,
  type MethodIndex,
  type SampleAddress,
} from '../spec/cells.js';
import type { BlobId, RunSpec, Sample } from '../spec/run-spec.js';
import { READS, type Store } from '../store/store.js';
import { isFinished, saveCell } from '../tracking/cells.js';
import { completeReport, type Handing } from '../tracking/complete-report.js';
import { clearProgress } from '../tracking/progress.js';
import { readRun, saveOutcome, type Outcome, type RunRecord } from '../tracking/runs.js';
import { saveFiring, type Firing } from '../tracking/schedules.js';

/** One look for unfinished samples goes through about this many cells, and names at most this many samples. */
const PAGE = { cells: 1_000, samples: 100 };
const RUNS_KEPT = 8;

/** All that a workflow needs to work on one sample. */
export interface SampleInput {
  run: string;
  title: string;
  spec: Omit<RunSpec, 'samples'>;
  sample: Sample;
}

/** `peers` are the scored samples that have the final one's rows, whole or in folds. */
export type FinalInput = SampleInput & { peers: Sample[] };

export function sampleInput(run: string, whole: RunSpec, sample: Sample): SampleInput {
  const { samples, ...spec } = whole;
  return { run, title: sampleTitle(whole, sample), spec, sample };
}

/** The activities that only read and keep records. They run beside the workflows, so no computing can delay them. */
export function controlActivities(store: Store) {
  const records = new LatestLoaded<RunRecord>(RUNS_KEPT);
  const specsOf = async (run: string) => (await records.get(run, () => readRun(store, run))).specs;

  /** Yields the cells that are left, so that a caller who needs only one reads no further. */
  async function* unfinished(run: string, address: SampleAddress): AsyncGenerator<MethodIndex> {
    const spec = (await specsOf(run))[address.data];
    const methods = methodsOf(spec, spec.samples[address.sample]);
    if (spec.command === 'augment') return yield* methods;
    const ifLeft = async (each: MethodIndex) =>
      (await isFinished(store, run, { ...address, ...each })) ? pMapSkip : each;
    yield* pMapIterable(methods, ifLeft, READS);
  }

  return {
    /** The next samples with work left, from position `from` among all of the run's, and where to look after them. */
    async nextSamples(run: string, from: number): Promise<{ samples: SampleAddress[]; next?: number }> {
      const specs = await specsOf(run);
      const all = specs.flatMap(({ samples }, data) => samples.map((_, sample) => ({ data, sample })));
      const samples: SampleAddress[] = [];
      let next = from;
      for (let cells = 0; next < all.length && cells < PAGE.cells && samples.length < PAGE.samples; next++) {
        cells += methodsOf(specs[all[next].data]).length;
        if (!(await unfinished(run, all[next]).next()).done) samples.push(all[next]);
      }
      return { samples, next: next < all.length ? next : undefined };
    },

    async loadSample(run: string, address: SampleAddress): Promise<SampleInput & { left: MethodIndex[] }> {
      const spec = (await specsOf(run))[address.data];
      const left = [];
      for await (const method of unfinished(run, address)) left.push(method);
      return { ...sampleInput(run, spec, spec.samples[address.sample]), left };
    },

    /** Null if the run hands over no model. */
    async loadFinal(run: string, data: number): Promise<FinalInput | null> {
      const spec = (await specsOf(run))[data];
      const { final, samples } = spec;
      if (!final) return null;
      const peers = samples.filter(({ shots, seed }) => shots === final.shots && seed === final.seed);
      return { ...sampleInput(run, spec, final), title: spec.data ?? '', peers };
    },

    completeReport: (report: BlobId, handed: (Handing | null)[]) => completeReport(store, report, handed),

    recordCell: (run: string, address: CellAddress, cell: Cell) => saveCell(store, run, address, cell),
    /** The steps that made these blobs keep their records. */
    discard: async (blobs: BlobId[]) => void (await pMap(blobs, (id) => store.discard(id), READS)),
    recordOutcome: (run: string, outcome: Outcome) =>
      clearProgress(store, run).then(() => saveOutcome(store, run, outcome)),
    recordFiring: (schedule: string, firing: Firing) => saveFiring(store, schedule, firing),
  };
}

export type ControlActivities = ReturnType<typeof controlActivities>;
