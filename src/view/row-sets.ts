// The rows that one augmenter made on one sample, as they were before any review, so that the present one decides.
import { REJECTED, type Dropped } from '../augmenters/account.js';
import { augmenterFor } from '../augmenters/index.js';
import { loadRule } from '../augmenters/rules/draw.js';
import { ruleOf } from '../augmenters/rules/entry.js';
import type { Rule } from '../augmenters/spec.js';
import { loadList } from '../augmenters/stored-rows.js';
import { LatestLoaded } from '../base/latest-loaded.js';
import { labelsIn, namesIn, type Example } from '../data/example.js';
import type { Labelling, Review } from '../data/review.js';
import { titleOf } from '../models/variants.js';
import { methodsOf, sampleTitle, titleAt } from '../pipelines/cells.js';
import { readCell } from '../runs/cells.js';
import type { RunRecord } from '../runs/records.js';
import { byRank } from '../runs/report/best.js';
import type { Store } from '../store/store.js';
import { typesIn } from './annotations.js';
import { positionIn, type Query } from './html.js';

export class Entry {
  readonly searched: string;
  readonly names: string[];

  /** `reason` is why it was dropped, if it was. */
  constructor(
    readonly position: number,
    readonly row: Example,
    readonly reason?: string,
  ) {
    this.searched = row.text.toLowerCase();
    this.names = namesIn(row);
  }

  /** `label` is its correction, if it has one. */
  under(review: Review): { state: 'kept' | 'rejected' | 'dropped'; label?: Labelling } {
    if (this.reason) return { state: 'dropped' };
    if (review.isEmpty) return { state: 'kept' };
    const { rejected, label } = review.on(this.row);
    return { state: rejected ? 'rejected' : 'kept', label };
  }
}

export interface RowSet {
  originals: Example[];
  entries: Entry[];
  /** The labels that a row can be corrected to, and the entity types. */
  labels: string[];
  types: string[];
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
  // A run from names alone may have no sample.
  const spec = specs[samples.at(sample)?.data ?? 0];
  const methods = methodsOf(spec).flatMap((method, i, all) => {
    const settings = spec.augmenters[method.augmenter];
    const { name, variant } = settings;
    if (augmenterFor(name, spec.task).perModel?.(settings)) return { ...method, title: titleAt(spec, method) };
    return name === 'none' || all[i - 1]?.augmenter === method.augmenter
      ? []
      : { ...method, title: titleOf(name, variant) };
  });
  const method = positionIn(methods, query.method, methods.indexOf(methods.toSorted(byRank(spec))[0]));
  return {
    samples,
    methods,
    sample,
    method,
    spec,
    address: methods.length > 0 && samples.length > 0 ? { ...samples[sample], ...methods[method] } : undefined,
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
    const lists = { mentions: spec.mentions };
    const rule = !augmentation && cell.rule ? ruleOf(name as Rule['name'], cell.rule, lists) : undefined;
    return this.held.get([train, seed, augmentation, rule], async () => {
      const made = rule
        ? (await loadRule(store, train, rule, seed))(0).added
        : await loadList<Example>(store, augmentation?.unreviewed ?? augmentation?.added);
      const entries = made.map((row, i) => new Entry(i, row));
      for (const { reason, ...row } of await loadList<Dropped>(store, augmentation?.dropped)) {
        // Runs of release 0.3.0 have their rejected rows only here.
        if (reason === REJECTED && augmentation?.unreviewed) continue;
        const why = reason === REJECTED ? undefined : reason;
        entries.push(new Entry(entries.length, { id: '', origin: name, ...row }, why));
      }
      const originals = await store.getJson<Example[]>(train);
      const labels = rule ? [] : labelsIn(originals);
      return { originals, entries, labels, types: typesIn(originals), drawn: Boolean(rule) };
    });
  }
}
