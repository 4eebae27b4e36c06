// The rows that one augmenter made on one sample, ready to be filtered and reviewed.
import { loadList, loadRule } from '../activities/stored-rows.js';
import type { Dropped } from '../augmenters/account.js';
import { Slot } from '../base/slot.js';
import { namesIn, type Example } from '../data/example.js';
import { isRule, isSelfTaught } from '../spec/augmenters.js';
import { pairingsOf, pairingTitle, sampleTitle } from '../spec/cells.js';
import { titleOf } from '../spec/settings.js';
import type { Store } from '../store/store.js';
import { readCell } from '../tracking/cells.js';
import { hashesOf } from '../tracking/reviews.js';
import type { RunRecord } from '../tracking/runs.js';
import { ruleOf } from '../workflows/cell.js';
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
  const methods = pairingsOf(spec).flatMap((pairing, i, all) => {
    const { name, variant, rule } = spec.augmenters[pairing.augmenter];
    if (isSelfTaught(name) || rule === 'tuned') return { ...pairing, title: pairingTitle(spec, pairing) };
    return name === 'none' || all[i - 1]?.augmenter === pairing.augmenter
      ? []
      : { ...pairing, title: titleOf(name, variant) };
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
  private readonly held = new Slot<RowSet>(3);

  constructor(private readonly store: Store) {}

  /** Undefined until its cell has finished. */
  async find(record: RunRecord, query: Query): Promise<RowSet | undefined> {
    const [{ spec, address }, { store }] = [choicesOf(record, query), this];
    const cell = address && (await readCell(store, record.id, address));
    if (!cell || cell.failure) return undefined;
    const [{ train, seed }, { name }, { augmentation }] = [
      spec.samples[address.sample],
      spec.augmenters[address.augmenter],
      cell,
    ];
    const rule = !augmentation && isRule(name) ? ruleOf(spec, name, cell.rule!) : undefined;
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
