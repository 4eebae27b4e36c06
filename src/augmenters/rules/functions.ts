// The rules of Dai & Adel as functions.
import { PersonalValues } from '../../privacy/personal-values.js';
import { withStandIns } from '../../privacy/stand-ins.js';
import type { Rule } from '../spec.js';
import { lwtr } from './label-wise-token-replacement.js';
import { mr } from './mention-replacement.js';
import { applyRules, type RuleFunction } from './rule.js';
import { sis } from './shuffle-within-segments.js';
import { sr } from './synonym-replacement.js';

export type { RuleFunction, RuleOptions, RuleResult } from './rule.js';

/** For rows that have their stand-ins already. */
export const RULES: Record<Rule['name'], RuleFunction> = {
  lwtr: (examples, options) => applyRules([lwtr], examples, options),
  sr: (examples, options) => applyRules([sr], examples, options),
  mr: (examples, options) => applyRules([mr], examples, options),
  sis: (examples, options) => applyRules([sis], examples, options),
  all: (examples, options) => applyRules([lwtr, sr, mr, sis], examples, options),
};

/** The same rule, whose copies hold no personal value of the rows or of the listed names. */
function onStandIns(rule: RuleFunction): RuleFunction {
  return (examples, options = {}) => {
    const { mentions = [] } = options;
    const values = new PersonalValues([...examples, ...mentions]);
    return rule(withStandIns([...examples], values), { ...options, mentions: withStandIns([...mentions], values) });
  };
}

/** Replaces tokens by tokens of the same BIO tag from `examples`. */
export const labelWiseTokenReplacement = onStandIns(RULES.lwtr);

/** Replaces English words by their WordNet synonyms. */
export const synonymReplacement = onStandIns(RULES.sr);

/** Replaces mentions by mentions of the same type from `examples`. */
export const mentionReplacement = onStandIns(RULES.mr);

/** Shuffles the tokens inside mentions, and inside the runs between them. */
export const shuffleWithinSegments = onStandIns(RULES.sis);

/** Makes `copies` sentences by each of the four rules. A row's origin is the rule that made it. */
export const allRules = onStandIns(RULES.all);
