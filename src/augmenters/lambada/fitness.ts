// What makes a written row fit to keep, beside its label. `own` has the word trigrams of the user's rows.
import { argmax, groupBy, quantile } from '../../base/collections.js';
import { trigramsOf } from '../../evaluation/measures.js';
import type { ValidCandidate } from './screen.js';

/** The shares that go: of each class's candidates the least likely to their writer, and of all the furthest from every class. */
const WORST = { fluency: 0.55, closeness: 0.1 };
/** The least share of a row's trigrams that the user's rows lack. */
const LEAST_NOVELTY = 0.3;
/** Among more candidates than this, variety is sought in groups, so that the time stays linear. */
const GROUP = 400;

const noveltyOf = (trigrams: readonly string[], isKnown: (trigram: string) => boolean) =>
  trigrams.filter((trigram) => !isKnown(trigram)).length / Math.max(1, trigrams.length);

/** For each candidate, why a reader would not keep it. Real texts have no reason. */
export function reasonsAgainst(
  valid: readonly ValidCandidate[],
  own: ReadonlySet<string>,
  closeness?: ArrayLike<number>,
): (string | undefined)[] {
  const written = [...valid.keys()].filter((i) => valid[i].label !== undefined);
  const leastFluency = new Map(
    Array.from(
      groupBy(valid, ({ label }) => label),
      ([label, members]) => [
        label,
        quantile(
          members.flatMap(({ fluency }) => fluency ?? []),
          WORST.fluency,
        ),
      ],
    ),
  );
  const leastCloseness = quantile(
    written.flatMap((i) => closeness?.[i] ?? []),
    WORST.closeness,
  );
  return valid.map(({ text, label, fluency = Infinity, source }, i) => {
    if (label === undefined) return undefined;
    if (fluency < leastFluency.get(label)!) return 'clumsy';
    if ((closeness?.[i] ?? Infinity) < leastCloseness) return 'off the topic';
    // An edit of a row is meant to be like it.
    return !source && noveltyOf(trigramsOf(text), (trigram) => own.has(trigram)) < LEAST_NOVELTY
      ? 'nearly a copy'
      : undefined;
  });
}

/** Each next one has the most that is new, weighed by the judge's confidence. */
export function mostVaried<Row extends { text: string; score: number }>(
  rows: readonly Row[],
  own: ReadonlySet<string>,
): Row[] {
  const taken = new Set<string>();
  const isKnown = (trigram: string) => own.has(trigram) || taken.has(trigram);
  const waiting = rows.map((row) => ({ row, trigrams: trigramsOf(row.text) }));
  const pool = waiting.splice(0, GROUP);
  const ordered: Row[] = [];
  while (pool.length > 0) {
    const [next] = pool.splice(
      argmax(pool.map(({ row, trigrams }) => row.score ** 2 * noveltyOf(trigrams, isKnown))),
      1,
    );
    ordered.push(next.row);
    for (const trigram of next.trigrams) taken.add(trigram);
    if (waiting.length > 0) pool.push(waiting.pop()!);
  }
  return ordered;
}
