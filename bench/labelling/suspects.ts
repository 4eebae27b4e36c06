import { argmax, groupBy } from '../../src/base/collections.js';
import { Random } from '../../src/base/random.js';
import { labelsIn, type Example } from '../../src/data/example.js';
import { drawShots } from '../../src/data/splits.js';
import { matrixOf, vectorsOf, type Taught } from '../../src/labelling/encoded.js';
import { SUSPICIOUS } from '../../src/labelling/learners/index.js';
import { auditRows } from '../../src/labelling/suspects.js';
import { typesIn } from '../../src/inference/tags.js';
import { dot, meanOfRows } from '../../src/nn/values.js';
import { percent } from '../../src/data/tasks/tally.js';
import { runPeer } from '../speed/timing.js';
import { forPeer, openData, printFigures, SEEDS } from './data.js';

const WRONG = 0.05;

/** Makes a row wrong, or gives nothing if it cannot. */
type Fault = (row: Taught, random: Random) => Partial<Example> | undefined;

function nearestClasses(rows: readonly Taught[]): Map<string, string> {
  const centres = Array.from(
    groupBy(rows, ({ label }) => label!),
    ([label, members]) => {
      const { data } = meanOfRows(matrixOf(vectorsOf(members)));
      return { label, centre: data.map((value) => value / Math.sqrt(dot(data, data))) };
    },
  );
  const nearestTo = ({ centre }: (typeof centres)[number]) =>
    centres[argmax(centres.map((other) => (other.centre === centre ? -1 : dot(centre, other.centre))))].label;
  return new Map(centres.map((own) => [own.label, nearestTo(own)]));
}

function faultsFor(rows: readonly Taught[]): Record<string, Fault> {
  const all = labelsIn(rows);
  const types = typesIn(rows);
  if (rows[0].label !== undefined) {
    const nearest = nearestClasses(rows);
    return {
      'any class': ({ label }, random) => ({ label: random.pick(all.filter((other) => other !== label)) }),
      'the nearest class': ({ label }) => ({ label: nearest.get(label!) }),
    };
  }
  if (rows[0].labels) {
    return {
      'a label too many': ({ labels = [] }, random) => ({
        labels: [...labels, random.pick(all.filter((other) => !labels.includes(other)))],
      }),
      'a label left out': ({ labels = [] }, random) =>
        labels.length > 0 ? { labels: labels.toSpliced(random.int(labels.length), 1) } : undefined,
    };
  }
  const leftOut: Fault = ({ spans = [] }, random) =>
    spans.length > 0 ? { spans: spans.toSpliced(random.int(spans.length), 1) } : undefined;
  const retyped: Fault = ({ spans = [] }, random) => {
    const at = random.int(spans.length);
    const type = random.pick(types.filter((other) => other !== spans.at(at)?.type));
    return spans.length > 0 ? { spans: spans.with(at, { ...spans[at], type }) } : undefined;
  };
  return { 'a mention left out': leftOut, ...(types.length > 1 && { 'another type': retyped }) };
}

export async function simulateSuspects(folder: string, shots: number, python?: string): Promise<void> {
  const { task, examples, encoder, namesOf } = await openData(folder);

  async function sample(seed: number): Promise<Record<string, number>> {
    const rows = await encoder.encode(drawShots(examples, task, shots, seed).train);
    const names = await encoder.encode(namesOf(rows));
    const clean = await auditRows(task, rows, names);
    const figures: Record<string, number> = { rows: rows.length, 'listed in the clean file': clean.suspects.length };
    const cases = [];
    for (const [kind, fault] of Object.entries(faultsFor(rows))) {
      const random = new Random(seed, kind);
      const faults = random.shuffled([...rows.keys()]).map((i) => [i, fault(rows[i], random)] as const);
      const wrong = new Map(faults.filter(([, change]) => change).slice(0, Math.round(WRONG * rows.length)));
      const spoilt = rows.map((row, i) => ({ ...row, ...wrong.get(i) }));
      const found = (listed: number[]) => percent(listed.filter((row) => wrong.has(row)).length, wrong.size);
      const { suspects } = await auditRows(task, spoilt, names, rows.length);
      const listed = suspects.filter(({ score }) => score > SUSPICIOUS);
      figures[`${kind}: % among as many suspects`] = found(suspects.slice(0, wrong.size).map(({ row }) => row));
      figures[`${kind}: rows listed by default`] = listed.length;
      figures[`${kind}: % among those`] = found(listed.map(({ row }) => row));
      cases.push({ kind, found, size: wrong.size, labels: spoilt.map(({ label }) => label) });
    }
    if (!python) return figures;
    const job = { rows: forPeer(rows), names: forPeer(names), cases: cases.map(({ labels }) => labels) };
    const peer = runPeer<{ clean: number; cases: Record<string, number[]>[] }>(python, 'cleanlab_peer', job);
    figures['cleanlab, listed in the clean file'] = peer.clean;
    for (const [i, { kind, found, size }] of cases.entries()) {
      for (const [method, ranked] of Object.entries(peer.cases[i]))
        figures[`${kind}: cleanlab ${method}`] = found(ranked.slice(0, size));
    }
    return figures;
  }

  const bySeed = [];
  for (const seed of SEEDS) bySeed.push(await sample(seed));
  printFigures(bySeed);
}
