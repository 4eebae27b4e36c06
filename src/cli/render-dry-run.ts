import { groupBy } from '../base/collections.js';
import { counted, formatCount } from '../base/messages.js';
import type { DryRun } from '../client/dry-run.js';
import { describeUse } from '../llm/use.js';
import { methodTitle } from '../pipelines/cells.js';
import { table } from './output.js';

export function renderDryRun({ cells, steps, use, maxRequests }: DryRun): string {
  const storedIn = (some: DryRun['cells']) => some.filter(({ stored }) => stored).length;
  const describe = (cell: DryRun['cells'][number]) => [
    ...(cell.data ? [cell.data] : []),
    String(cell.shots ?? 'all'),
    methodTitle(cell),
  ];
  const lines = Array.from(groupBy(cells, (cell) => describe(cell).join('\n')).values(), (group) => [
    ...describe(group[0]),
    ...[group.length, storedIn(group)].map(String),
  ]);
  const named = cells.at(0)?.data !== undefined;
  return [
    table(
      [[...(named ? ['data'] : []), 'shots', 'model and augmenter', 'cells', 'stored'], ...lines],
      `${named ? 'l' : ''}rlrr`,
    ),
    table(
      [
        ['step', 'count', 'shared', 'stored'],
        ...steps.map(({ step, count, shared, stored }) => [step, count, shared, stored].map(String)),
      ],
      'lrrr',
    ),
    `${counted(cells.length, 'cell')}, of which ${cells.length - storedIn(cells)} would be computed. A shared step serves several cells, and runs once.`,
    ...(use ? [`Large models: about ${describeUse(use)}. --max-requests allows ${formatCount(maxRequests!)}.`] : []),
  ].join('\n\n');
}
