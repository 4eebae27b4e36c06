// Finds how a file counts its offsets, from the words that its spans would cut.
import { sum } from '../../base/collections.js';
import { counted, errorAt, quoted } from '../../base/messages.js';
import type { Row } from '../../data/row.js';
import { TASKS } from '../../data/tasks/index.js';
import type { ReadOptions } from './format.js';
import {
  countsTokens,
  describeConvention,
  inOrder,
  locate,
  UNSPACED_SCRIPT,
  type Convention,
  type Located,
  type WrittenSpan,
} from './offsets.js';

export interface Annotated {
  row: Row;
  written: WrittenSpan[];
}

interface Trial {
  convention: Convention;
  found: (Located | string)[][];
  faults: number;
  roughness: number;
}

/** More spans than this share in mid-word are no slips of an annotator's mouse. */
const MOST_CUT = 0.1;
const ADVICE = 'mend the offsets, or give each span its "text" if they are right';

const isFault = (found: Located | string): boolean => typeof found === 'string' || found.cut;
const placeOf = (found: Located | string) => (typeof found === 'string' ? '' : `${found.span.start} ${found.span.end}`);
const mentionOf = ({ text }: Row, found: Located | string) =>
  typeof found === 'string' ? '' : text.slice(found.span.start, found.span.end);

/** The conventions that these texts can tell apart, the likeliest first. */
function rivalsOf(usual: Convention, rows: readonly Annotated[]): Convention[] {
  const some = (pattern: RegExp) => rows.some(({ row }) => pattern.test(row.text));
  const units = new Set<Convention['unit']>([countsTokens(usual) ? 'code points' : usual.unit]);
  if (some(/[\ud800-\udbff]/)) units.add('code points').add('UTF-16 units');
  if (some(/\P{ASCII}/u)) units.add('UTF-8 bytes');
  const breaks = [undefined, ...(some(/\r\n/) ? [1 as const] : []), ...(some(/(?<!\r)\n/) ? [2 as const] : [])];
  const rulers = [...units].flatMap((unit): Convention[] => breaks.map((lineBreak) => ({ unit, lineBreak })));
  rulers.push({ unit: 'tokens' });
  if (!rows.some(({ row }) => row.tokens)) rulers.push({ unit: 'words between spaces' });
  return [{}, { inclusive: true }, { inclusive: true, first: 1 as const }]
    .flatMap((ends) => rulers.map((ruler) => ({ ...ruler, ...ends })))
    .filter((rival) => describeConvention(rival) !== describeConvention(usual));
}

/** Undefined as soon as there are more than `most` faults. */
function attempt(rows: readonly Annotated[], convention: Convention, most = Infinity): Trial | undefined {
  const trial: Trial = { convention, found: [], faults: 0, roughness: 0 };
  for (const { row, written } of rows) {
    const found = locate(row, written, convention);
    trial.found.push(found);
    trial.faults += found.filter(isFault).length;
    trial.roughness += sum(found.map((each) => (typeof each === 'string' ? 0 : each.roughness)));
    if (trial.faults > most) return undefined;
  }
  return trial;
}

/** The spans that two trials place differently. */
const differences = (a: Trial, b: Trial) =>
  a.found.flatMap((found, i) =>
    found.flatMap((one, j) => (placeOf(one) === placeOf(b.found[i][j]) ? [] : { i, one, other: b.found[i][j] })),
  );

/** Counting tokens, or other ends, moves every span and can mend a stray one by chance, so it must mend many. */
function isCredible(rival: Trial, usual: Trial): boolean {
  const a = rival.convention;
  const b = usual.convention;
  if (countsTokens(a) && a.unit === b.unit) return rival.faults < usual.faults;
  if (!countsTokens(a) && !countsTokens(b) && !a.inclusive === !b.inclusive && a.first === b.first) return true;
  const found = usual.found.flat();
  // Token numbers that are taken for offsets give single characters, which may pass for words.
  const isCharacter = (each: Located | string) => typeof each === 'string' || each.span.end - each.span.start === 1;
  const moved = differences(rival, usual).length;
  if (moved > 0 && usual.roughness - rival.roughness >= moved) return true;
  return usual.faults - rival.faults >= found.length / 3 || (countsTokens(a) && found.every(isCharacter));
}

function choose(rows: readonly Annotated[], convention: Convention): { best: Trial; doubt?: [Row, string] } {
  const usual = attempt(rows, convention)!;
  const trials = [usual];
  for (const rival of rivalsOf(convention, rows)) {
    // Tokens are whole however they are counted, so the plainest way that fits stands.
    const plainer = trials.find((trial) => countsTokens(rival) && trial.convention.unit === rival.unit);
    const most = Math.min(...trials.map(({ faults }) => faults), (plainer?.faults ?? Infinity) - 1);
    const trial = attempt(rows, rival, most);
    const fits = trial && trial.faults <= usual.faults / 2 && isCredible(trial, usual);
    if (fits) trials.push(trial);
  }
  const [best, ...others] = trials.sort((a, b) => a.faults - b.faults || a.roughness - b.roughness);
  // Where a rival is tidier and no more whole than the usual way, neither is sure.
  const isClose = (other: Trial) =>
    other.faults === best.faults && (other === usual || other.roughness === best.roughness);
  for (const other of others.filter(isClose)) {
    for (const { i, one, other: second } of differences(best, other)) {
      const { row } = rows[i];
      const a = mentionOf(row, one);
      const b = mentionOf(row, second);
      if (UNSPACED_SCRIPT.test(a + b) || (other === usual && usual.roughness >= best.roughness + 2)) continue;
      const readings = [best, other].map((trial) => describeConvention(trial.convention));
      return {
        best,
        doubt: [
          row,
          `a span is ${quoted(a)} if offsets count ${readings[0]}, and ${quoted(b)} if they count ${readings[1]}`,
        ],
      };
    }
  }
  return { best };
}

function misfit(rows: readonly Annotated[], { found }: Trial): [Row, string] | undefined {
  const all = found.flatMap((own, i) => own.map((each) => ({ row: rows[i].row, each })));
  const faulty = all.filter(({ each }) => isFault(each));
  const cut = all.filter(({ each }) => typeof each !== 'string' && each.cut);
  const isMisfit =
    cut.length > Math.max(all.length * MOST_CUT, Number(all.length > 3)) || faulty.length > Math.max(all.length / 2, 2);
  if (!isMisfit) return undefined;
  const [{ row, each }] = faulty;
  const first = typeof each === 'string' ? each : `the span ${quoted(mentionOf(row, each))} cuts a word`;
  return [
    row,
    `${first}, and no way of counting offsets fits: ${faulty.length} of ${counted(all.length, 'span')} are not whole`,
  ];
}

/** Gives each row its spans, and returns the file's convention. `usual` is that of its format. */
export function readSpans(
  path: string,
  annotated: readonly Annotated[],
  usual: Convention,
  options: ReadOptions,
): Convention {
  const judged = annotated.filter(({ row, written }) => written.length > 0 && !row.rejected);
  const { best, doubt } = choose(judged, usual);
  const fault = misfit(judged, best) ?? doubt;
  const needsSpans = !options.textsOnly && (!options.task || TASKS[options.task].annotations.includes('spans'));
  if (fault && needsSpans) throw errorAt(path, fault[0].line, `${fault[1]}; ${ADVICE}`);

  for (const { row, written } of annotated) {
    let found = locate(row, written, best.convention);
    if (found.some(isFault) && written.every(({ quote }) => typeof quote === 'string')) {
      // Rows from several tools may share a file, and their quotes settle each one.
      const others = [usual, ...rivalsOf(usual, [{ row, written }])].map((rival) => locate(row, written, rival));
      found = others.find((each) => !each.some(isFault)) ?? found;
    }
    const located = found.filter((each) => typeof each !== 'string');
    row.spans = inOrder(located.map(({ span }) => span));
    row.broken = found.find((each) => typeof each === 'string') ?? (written.length > 0 ? fault?.[1] : undefined);
    const cut = located.find((each) => each.cut);
    if (cut) row.cut = mentionOf(row, cut);
  }
  return best.convention;
}
