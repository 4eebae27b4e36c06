// The rows that one augmenter made on one sample, ready to be filtered and reviewed.
import type { Dropped } from '../augmenters/account.js';
import { augmenterFor } from '../augmenters/index.js';
import { loadRule } from '../augmenters/rules/draw.js';
import { ruleOf } from '../augmenters/rules/entry.js';
import { loadList } from '../augmenters/stored-rows.js';
import { LatestLoaded } from '../base/latest-loaded.js';
import { namesIn, type Example } from '../data/example.js';
import { hashesOf } from '../data/text-hash.js';
import { methodsOf, sampleTitle, titleAt } from '../spec/cells.js';
import type { Rule } from '../spec/run-spec.js';
import { titleOf } from '../spec/variants.js';
import type { Store } from '../store/store.js';
import { readCell } from '../tracking/cells.js';
import type { RunRecord } from '../tracking/runs.js';
import { positionIn, type Query } from './html.js';

export class Entry {
  readonly searched: string;
  readonly names: string[];
  private hashes?: string[];

  /** `reason` is why it was dropped, if it was. */
  constructor(
    readonly position: number,
    readonly row: Example,
    readonly reason?: string,
  ) {
    this.searched = row.text.toLowerCase();
    this.names = namesIn(row);
  }

  isIn(rejections: ReadonlySet<string>): boolean {
    return rejections.size > 0 && (this.hashes ??= hashesOf(this.row.text)).some((hash) => rejections.has(hash));
  }
}

export interface RowSet {
  originals: Example[];
  entries: Entry[];
  /** A rule in a `run` draws fresh copies at every epoch, and these are the first. */
  drawn: boolean;
}

/** The samples and augmenters that a run has rows of, and those that the query picks. */
export function choicesOf({ specs }: RunRecord, query: Query) {
  const samples = specs.flatMap((spec, data) =>
    spec.samples.map((each, sample) => ({ data, sample, title: sampleTitle(spec, each) || 'all training rows' })),
  );
  const { final, samples: first } = specs[0];
  const sample = positionIn(
    samples,
    query.sample,
    Math.max(
      0,
      first.findIndex(({ train }) => train === final?.train),
    ),
  );
  const spec = specs[samples[sample].data];
  const methods = methodsOf(spec).flatMap((method, i, all) => {
    const settings = spec.augmenters[method.augmenter];
    const { name, variant } = settings;
    if (augmenterFor(name, spec.task).perModel?.(settings)) return { ...method, title: titleAt(spec, method) };
    return name === 'none' || all[i - 1]?.augmenter === method.augmenter
      ? []
      : { ...method, title: titleOf(name, variant) };
  });
  const method = positionIn(methods, query.method, methods.length - 1);
  return {
    samples,
    methods,
    sample,
    method,
    spec,
    address: methods.length > 0 ? { ...samples[sample], ...methods[method] } : undefined,
  };
}

export class RowSets {
  private readonly held = new LatestLoaded<RowSet>(3);

  constructor(private readonly store: Store) {}

  /** Undefined until its cell has finished. */
  async find(record: RunRecord, query: Query): Promise<RowSet | undefined> {
    const { spec, address } = choicesOf(record, query);
    const { store } = this;
    const cell = address && (await readCell(store, record.id, address));
    if (!cell || cell.failure) return undefined;
    const { train, seed } = spec.samples[address.sample];
    const { name } = spec.augmenters[address.augmenter];
    const { augmentation } = cell;
    const rule = !augmentation && cell.rule ? ruleOf(name as Rule['name'], cell.rule, spec) : undefined;
    return this.held.get([train, seed, augmentation, rule], async () => {
      const kept = rule
        ? (await loadRule(store, train, rule, seed))(0).added
        : await loadList<Example>(store, augmentation?.added);
      const dropped = await loadList<Dropped>(store, augmentation?.dropped);
      const entries = kept.map((row, i) => new Entry(i, row));
      for (const { reason, ...row } of dropped)
        entries.push(new Entry(entries.length, { id: '', origin: name, ...row }, reason));
      return { originals: await store.getJson<Example[]>(train), entries, drawn: Boolean(rule) };
    });
  }
}
