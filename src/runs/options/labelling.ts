// The options of `label`, and of `check --suspects`.
import { z } from 'zod';
import { whole, word } from '../../base/option-types.js';
import { option, type Given } from '../../models/option.js';
import { FORCE, HELD_OUT_OPTIONS, OUT_OF_SCOPE, READ_OPTIONS } from './declared.js';

const file = (help: string) => option({ schema: word, value: 'file', help });

/** Choosing takes time and memory with the square of the count. */
const MOST_NEXT = 2_000;

export const SUSPECT_OPTIONS = {
  encoder: option({ schema: word, value: 'model', help: 'an encoder on Hugging Face, or a folder' }),
};

export const CHECK_OPTIONS = { ...HELD_OUT_OPTIONS, outOfScope: OUT_OF_SCOPE, ...READ_OPTIONS };

export const SUSPECTS = option({
  schema: z.union([z.literal(true), whole(1, 1_000_000)], { error: 'must be a whole number from 1 to 1000000' }),
  help: 'list the rows whose labels look wrong, or the n likeliest; this loads a model',
});

export const LABEL_OPTIONS = {
  unlabelled: file('the texts to choose from, or NAME@ALIAS for those that its fallback answered'),
  next: option({
    schema: whole(1, MOST_NEXT),
    value: 'n',
    help: 'write this many texts with suggested labels to -o, and open no page',
  }),
  answers: file('take the rows of a file that you have checked as your answers, and open no page'),
  output: option({ schema: word, value: 'file', short: 'o', help: 'where to write (default: NAME.labelled.EXT)' }),
  to: option({ schema: word, value: 'format', help: "the format to write (default: from the output's name)" }),
  force: FORCE,
  dev: file('rows to estimate the score on; they are never offered'),
  test: file('rows that are never offered'),
  outOfScope: OUT_OF_SCOPE,
  ...SUSPECT_OPTIONS,
  ...READ_OPTIONS,
};

export type LabelOptions = Given<typeof LABEL_OPTIONS>;
