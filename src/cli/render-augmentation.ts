import { relative } from 'node:path';
import type { ClassAccount } from '../augmenters/account.js';
import { counted, printable } from '../base/messages.js';
import type { AugmentResult } from '../client/augmented-file.js';
import { describeUse } from '../llm/use.js';
import { table } from './output.js';

function accountTable(classes: ClassAccount[]): string {
  const relabelled = classes.some(({ given }) => given > 0);
  const row = ({ label, wanted, generated, dropped, given, taken, kept }: ClassAccount) => {
    const reasons = Object.entries(dropped).sort(([, a], [, b]) => b - a);
    return [
      label.slice(0, 48),
      ...[wanted, generated].map(String),
      ...(relabelled ? [`-${given} +${taken}`] : []),
      String(kept),
      reasons.map(([reason, count]) => `${count} ${reason}`).join(', ') || '0',
    ];
  };
  const header = ['class', 'wanted', 'generated', ...(relabelled ? ['relabelled'] : []), 'kept', 'dropped'];
  const legend = relabelled ? '\n\nrelabelled: rows that the judge moved out of (-) and into (+) the class.' : '';
  return table([header, ...classes.map(row)], relabelled ? 'lrrrrl' : 'lrrrl') + legend;
}

export function renderAugmentation({ classes, notes, use, written, path, provenancePath }: AugmentResult): string {
  const shown = (file: string) => printable(relative('', file));
  const lines = [
    ...notes,
    ...(use ? [`Large models were used for ${describeUse(use)}.`] : []),
    `Wrote your rows and ${counted(written, 'new one')} to ${shown(path)}.`,
    `Their origins are in ${shown(provenancePath)}.`,
  ];
  return (classes ? `${accountTable(classes)}\n` : '') + lines.join('\n');
}
