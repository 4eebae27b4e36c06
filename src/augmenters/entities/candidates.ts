// The sentences that the judge is shown: known ones with new mentions, the generator's own, and unlabelled ones.
import { Random } from '../../base/random.js';
import type { Example, Mention, Tagged } from '../../data/example.js';
import { tokensOf } from '../../data/tokens.js';
import type { Dropped } from '../account.js';
import type { Candidate } from '../writers/generate.js';
import { screen } from '../lambada/screen.js';
import { RULES } from '../rules/functions.js';
import { unwelcomeTest } from '../unwelcome.js';
import type { Counts } from './counts.js';
import { parseLine, typeNames } from './inline-tags.js';

/** Only those made from a known sentence keep their spans, which count as a vote beside the judge's. */
export type Sentence = Omit<Example, 'id'>;

export interface Sources {
  rows: readonly Tagged[];
  /** The user's names. */
  listed?: readonly Mention[];
  /** The generator's. */
  invented: readonly Mention[];
  written: readonly Candidate[];

  unlabelled: readonly string[];
  counts: Counts;
  seed: number;
}

export function candidateSentences(sources: Sources) {
  const { rows, listed = [], invented, written, unlabelled, counts, seed } = sources;
  const unwelcomeIn = unwelcomeTest([...rows, ...listed]);
  const mentions = [...listed, ...invented.filter(({ text }) => !unwelcomeIn(text))];
  const copies = Math.ceil(counts.swapped / rows.length);
  const swapped = new Random(seed, 'swapped')
    .shuffled(RULES.mr(rows, { p: 1, copies, seed, mentions }).added)
    .slice(0, counts.swapped)
    .map(({ id, ...row }): Sentence => ({ ...row, origin: 'lambada' }));
  const real = unlabelled
    .slice(0, counts.unlabelled)
    .map((text): Sentence => ({ text, origin: 'unlabelled-data', tokens: rows[0].tokens && tokensOf({ text }) }));

  const names = typeNames(rows);
  const parsed = written.map(({ text, finished }) => (finished ? parseLine(text, names, rows) : undefined));
  const reasons = screen(
    written.map((candidate, i) => ({ ...candidate, text: parsed[i]?.text ?? candidate.text })),
    rows,
    [...swapped, ...real],
  );
  const valid: Sentence[] = [];
  const dropped: Dropped[] = [];
  written.forEach(({ text, finished }, i) => {
    const line = parsed[i];
    const reason = finished && !parsed[i] ? 'invalid tags' : reasons[i];
    if (reason) dropped.push({ text: line?.text ?? text, spans: line?.spans, reason });
    else
      valid.push({
        text: line!.text,
        tokens: line!.tokens,
        origin: 'lambada',
      });
  });
  return { sentences: [...swapped, ...valid, ...real], dropped };
}
