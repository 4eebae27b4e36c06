// The rules of Dai & Adel as functions.
import type { Rule } from '../../spec/run-spec.js';
import { lwtr } from './label-wise-token-replacement.js';
import { mr } from './mention-replacement.js';
import { applyRules, type RuleFunction } from './rule.js';
import { sis } from './shuffle-within-segments.js';
import { sr } from './synonym-replacement.js';

export type { RuleFunction, RuleOptions, RuleResult } from './rule.js';

/** Replaces tokens by tokens of the same BIO tag from `examples`. */
export const labelWiseTokenReplacement: RuleFunction = (examples, options) => applyRules([lwtr], examples, options);

/** Replaces English words by their WordNet synonyms. */
export const synonymReplacement: RuleFunction = (examples, options) => applyRules([sr], examples, options);

/** Replaces mentions by mentions of the same type from `examples`. */
export const mentionReplacement: RuleFunction = (examples, options) => applyRules([mr], examples, options);

/** Shuffles the tokens inside mentions, and inside the runs between them. */
export const shuffleWithinSegments: RuleFunction = (examples, options) => applyRules([sis], examples, options);

/** Makes `copies` sentences by each of the four rules. A row's origin is the rule that made it. */
export const allRules: RuleFunction = (examples, options) => applyRules([lwtr, sr, mr, sis], examples, options);

export const RULES: Record<Rule['name'], RuleFunction> = {
  lwtr: labelWiseTokenReplacement,
  sr: synonymReplacement,
  mr: mentionReplacement,
  sis: shuffleWithinSegments,
  all: allRules,
};
