import { claim } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { Random } from '../../base/random.js';
import { textKey, type Mention, type Tagged } from '../../data/example.js';
import { keepsNegations } from '../negation.js';
import { unwelcomeTest } from '../unwelcome.js';
import { editSentence, listedSegments, parseSentence, type Edit, type Segment, type Sentence } from './sentence.js';

export interface RuleOptions {
  /** The probability that a token, mention or segment is changed; 0.3 by default. */
  p?: number;
  /** New sentences wanted from each sentence by each rule; 1 by default. */
  copies?: number;
  seed?: number;
  /** Each epoch draws fresh copies. */
  epoch?: number;
  /** Names for mention replacement, beside those in the rows. */
  mentions?: readonly Mention[];
}

export interface RuleResult {
  added: Tagged[];
  /** How many fewer rows were added than were asked for. */
  shortfall: number;
  /** Why, if there is a shortfall. */
  reason?: string;
}

export type RuleFunction = (examples: readonly Tagged[], options?: RuleOptions) => RuleResult;

export interface Rewriter {
  canChange(segment: Segment): boolean;
  /** Appends the segment's edits, in order. */
  rewrite(segment: Segment, p: number, random: Random, edits: Edit[]): void;
}

export interface Transformation {
  name: string;
  /** Completes "3 sentences had …", of those in which the rule can change no segment. */
  obstacle: string;
  /** `listed` are mentions from outside the rows. */
  learn(segments: readonly Segment[], listed: readonly Segment[]): Rewriter;
}

/** A sentence is given up after this many repeats in a row. At p = 0.3, one changeable token fails 0.08% of the time. */
const TRIES = 20;
const MOST_COPIES = 1000;

function checked({ p = 0.3, copies = 1, seed = 0, epoch = 0 }: RuleOptions) {
  const problems = [
    !(Number.isFinite(p) && p >= 0 && p <= 1) && `p must be a number from 0 to 1, not ${p}.`,
    !(Number.isInteger(copies) && copies >= 0 && copies <= MOST_COPIES) &&
      `copies must be a whole number from 0 to ${MOST_COPIES}, not ${copies}.`,
    !Number.isInteger(seed) && `seed must be a whole number, not ${seed}.`,
    !(Number.isInteger(epoch) && epoch >= 0) && `epoch must be a whole number of at least 0, not ${epoch}.`,
  ].filter(Boolean);
  if (problems.length > 0) throw new InputError(problems.join(' '));
  return { p, copies, seed, epoch };
}

const sentencesOf = (count: number) => `${count} ${count === 1 ? 'sentence' : 'sentences'}`;

/** Unlike Dai & Adel's code, this draws again when a copy repeats a source or another copy, and never keeps one. */
export function applyRules(
  rules: readonly Transformation[],
  examples: readonly Tagged[],
  options: RuleOptions = {},
): RuleResult {
  const { p, copies, seed, epoch } = checked(options);
  const wanted = rules.length * examples.length * copies;
  if (wanted === 0) return { added: [], shortfall: 0 };
  if (p === 0) return { added: [], shortfall: wanted, reason: 'p is 0, so nothing is changed' };

  const sentences = examples.map(parseSentence);
  const segments: Segment[] = [];
  for (const sentence of sentences) for (const segment of sentence.segments) segments.push(segment);
  const listed = listedSegments(options.mentions ?? [], examples);
  const texts = new Set(examples.map(({ text }) => textKey(text)));
  const ids = new Set(examples.map(({ id }) => id));
  const unwelcomeIn = unwelcomeTest([...examples, ...(options.mentions ?? [])]);
  const added: Tagged[] = [];

  /** Says whether it made all the copies. */
  function addCopies(sentence: Sentence, origin: string, rewriter: Rewriter, random: Random): boolean {
    const { source } = sentence;
    let made = 0;
    for (let repeats = 0; made < copies && repeats < TRIES; repeats++) {
      const edits: Edit[] = [];
      for (const segment of sentence.segments) rewriter.rewrite(segment, p, random, edits);
      if (edits.length === 0) continue;
      const { text, spans, tokens } = editSentence(sentence, edits);
      if (text === source.text || unwelcomeIn(text)) continue;
      if (source.label !== undefined && !keepsNegations(source, { text, spans })) continue;
      if (!claim(texts, textKey(text))) continue;
      let id = `${source.id}.${origin}.${epoch}.${++made}`;
      while (!claim(ids, id)) id += '+';
      const row: Tagged = { id, text, origin, source: source.id, spans };
      if (source.tokens) row.tokens = tokens;
      if (source.label !== undefined) row.label = source.label;
      if (source.weight !== undefined) row.weight = source.weight;
      added.push(row);
      repeats = -1;
    }
    return made === copies;
  }

  const reasons: string[] = [];
  for (const rule of rules) {
    const rewriter = rule.learn(segments, listed);
    const random = new Random(seed, rule.name, epoch);
    let unchangeable = 0;
    let exhausted = 0;
    for (const sentence of sentences) {
      if (!sentence.segments.some((segment) => rewriter.canChange(segment))) unchangeable++;
      else if (!addCopies(sentence, rule.name, rewriter, random)) exhausted++;
    }
    if (unchangeable > 0) reasons.push(`${rule.name}: ${sentencesOf(unchangeable)} had ${rule.obstacle}`);
    if (exhausted > 0)
      reasons.push(`${rule.name}: ${sentencesOf(exhausted)} gave only repeats or unfit copies in ${TRIES} tries`);
  }
  const shortfall = wanted - added.length;
  return shortfall > 0 ? { added, shortfall, reason: reasons.join('; ') } : { added, shortfall };
}
