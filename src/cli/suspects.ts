import { counted, printable, quoted } from '../base/messages.js';
import { findSuspects, type LabellingOptions, type Said, type Suspect } from '../client/labelling.js';
import type { Span } from '../data/example.js';
import { withProgress } from './progress-display.js';

const TEXT_SHOWN = 200;

/** The mentions that only one side has. */
function mentionsOnlyIn(text: string, own: readonly Span[] = [], others: readonly Span[] = []): string[] {
  const keyOf = ({ start, end, type }: Span) => `${start} ${end} ${type}`;
  const shared = new Set(others.map(keyOf));
  return own
    .filter((span) => !shared.has(keyOf(span)))
    .map(({ start, end, type }) => `[${text.slice(start, end)}](${type})`);
}

function lines({ id, text, label, suggested, spans, suggestedSpans, score }: Suspect): string {
  const side = (said: Said, own?: Span[], others?: Span[]) =>
    [...[said].flat().filter((part) => typeof part === 'string'), ...mentionsOnlyIn(text, own, others)].join(', ') ||
    'nothing';
  const change = `${side(label, spans, suggestedSpans)} → ${side(suggested, suggestedSpans, spans)}`;
  const start = text.length > TEXT_SHOWN ? `${text.slice(0, TEXT_SHOWN)}…` : text;
  return `  ${score.toFixed(2)}  row ${printable(id)}: ${printable(change)}\n        ${printable(start)}`;
}

/** With `isCounted`, the user has asked for a number of rows, however sound they are. */
function renderSuspects({ suspects, alike }: Awaited<ReturnType<typeof findSuspects>>, isCounted: boolean) {
  const title = isCounted
    ? `The ${counted(suspects.length, 'row')} likeliest to be wrong`
    : `${counted(suspects.length, 'row')} may be wrong`;
  const pairs = alike.map(
    ({ labels: [a, b], confused, of }) =>
      `  ${quoted(a)} and ${quoted(b)}: ${confused} of ${of} are taken for the other`,
  );
  return [
    suspects.length > 0
      ? [`${title}, with a rough chance of that, and what fits better:`, ...suspects.map(lines)]
      : ['No label looks wrong.'],
    pairs.length > 0
      ? ['These can hardly be told apart. Merge them, or give them rows that show the difference:', ...pairs]
      : [],
  ]
    .filter((part) => part.length > 0)
    .map((part) => part.join('\n'))
    .join('\n\n');
}

/** Prints them, unless the caller wants JSON. The report has the remarks on the file already. */
export async function lookForSuspects(file: string, options: LabellingOptions, asked: true | number, json?: boolean) {
  const count = asked === true ? undefined : asked;
  const found = await withProgress(({ progress }) => findSuspects(file, { ...options, count }, { progress }));
  if (!json) console.log(`\n${renderSuspects(found, count !== undefined)}`);
  return found;
}
