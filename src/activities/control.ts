import pMap, { pMapIterable, pMapSkip } from 'p-map';
import type { BlobId } from '../base/hash.js';
import { LatestLoaded } from '../base/latest-loaded.js';
import {
  methodsOf,
  sampleTitle,
  type Cell,
  type CellAddress,
  type MethodIndex,
  type SampleAddress,
} from '../pipelines/cells.js';
import type { FinalInput, Packages, SampleInput } from '../pipelines/runner.js';
import type { Outcome, RunSpec, Sample } from '../pipelines/spec.js';
import { saveScheduledRun, type ScheduledRun } from '../registry/schedules.js';
import { isFinished, saveCell } from '../runs/cells.js';
import { clearProgress } from '../runs/progress.js';
import { readRun, saveOutcome, type RunRecord } from '../runs/records.js';
import { completeReport } from '../runs/report/summarise.js';
import { READS, type Store } from '../store/store.js';

/** One look for unfinished samples goes through about this many cells, and names at most this many samples. */
const PAGE = { cells: 1_000, samples: 100 };
const RUNS_KEPT = 8;

function sampleInput(run: string, whole: RunSpec, sample: Sample): SampleInput {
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
    const ifLeft = async (each: MethodIndex) =>
      (await isFinished(store, run, { ...address, ...each })) ? pMapSkip : each;
    yield* pMapIterable(methods, ifLeft, READS);
  }

  return {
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

    async loadFinal(run: string, data: number): Promise<FinalInput | null> {
      const spec = (await specsOf(run))[data];
      const { final, samples } = spec;
      if (!final) return null;
      const peers = samples.filter(({ shots, seed }) => shots === final.shots && seed === final.seed);
      return { ...sampleInput(run, spec, final), title: spec.data ?? '', peers };
    },

    completeReport: (report: BlobId, packages: Packages[]) => completeReport(store, report, packages),

    recordCell: (run: string, address: CellAddress, cell: Cell) => saveCell(store, run, address, cell),

    discard: async (blobs: BlobId[]) => void (await pMap(blobs, (id) => store.discard(id), READS)),
    recordOutcome: (run: string, outcome: Outcome) =>
      clearProgress(store, run).then(() => saveOutcome(store, run, outcome)),
    recordScheduledRun: (schedule: string, firing: ScheduledRun) => saveScheduledRun(store, schedule, firing),
  };
}

export type ControlActivities = ReturnType<typeof controlActivities>;
