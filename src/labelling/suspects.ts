// The rows whose labels look wrong, and the classes that cannot be told apart, by models that did not learn the row.
import { groupBy } from '../base/collections.js';
import { namesIn } from '../data/example.js';
import type { TaskName } from '../data/tasks/task.js';
import { confusionsIn } from '../evaluation/scores.js';
import { annotationsOf } from './answer.js';
import type { Taught } from './encoded.js';
import { learnerFor, SUSPICIOUS } from './learners/index.js';
import type { Annotations } from './learners/learner.js';

/** Two classes are alike if at least so many of their rows are taken for each other's, and this share of them. */
const ALIKE = { rows: 3, share: 0.3 };

export interface Suspicion {
  /** Its position among the rows. */
  row: number;
  suggested: Annotations;
  score: number;
}

export interface AlikeClasses {
  labels: [string, string];
  /** The rows or mentions of either that were taken for the other, and all that the two have. */
  confused: number;
  of: number;
}

function alikeClasses(task: TaskName, rows: readonly Taught[], predicted: readonly Annotations[]): AlikeClasses[] {
  const sizes = groupBy(rows.flatMap(namesIn), String);
  const swaps = confusionsIn(task, rows, predicted).flatMap(({ gold, predicted: other, count }) =>
    gold && other && gold !== other ? { labels: [gold, other].sort() as [string, string], count } : [],
  );
  return [...groupBy(swaps, ({ labels }) => JSON.stringify(labels)).values()]
    .filter((ways) => ways.length === 2 && ways[0].labels.every((label) => sizes.has(label)))
    .map(([{ labels, count }, back]) => ({
      labels,
      confused: count + back.count,
      of: sizes.get(labels[0])!.length + sizes.get(labels[1])!.length,
    }))
    .filter(({ confused, of }) => confused >= ALIKE.rows && confused >= ALIKE.share * of)
    .sort((a, b) => b.confused / b.of - a.confused / a.of);
}

/** The likeliest first. With a `count` it gives that many, and else those that are worth a look. */
export async function auditRows(
  task: TaskName,
  rows: readonly Taught[],
  names: readonly Taught[],
  count?: number,
): Promise<{ suspects: Suspicion[]; alike: AlikeClasses[] }> {
  if (rows.length === 0) return { suspects: [], alike: [] };
  const audits = await learnerFor(task).audit(rows, names);
  const suspects = audits
    .flatMap(({ score, suggested }, row) =>
      suggested ? { row, score, suggested: { ...annotationsOf(rows[row]), ...suggested } } : [],
    )
    .filter(({ score }) => count !== undefined || score > SUSPICIOUS)
    .sort((a, b) => b.score - a.score);
  const predicted = audits.map((audit) => audit.predicted);
  return { suspects: suspects.slice(0, count), alike: alikeClasses(task, rows, predicted) };
}
