// The options that belong to no model or augmenter.
import { z } from 'zod';
import { DEVICES, PRECISIONS } from '../../base/device.js';
import { listOf, NAME, NAME_RULE, nameIn, oneOf, whole, word, yesOrNo } from '../../base/option-types.js';
import { TASKS } from '../../data/tasks/index.js';
import { FORMATS } from '../../formats/codecs/catalogue.js';
import { DEFAULT_MAX_REQUESTS } from '../../llm/use.js';
import { EFFORTS, option } from '../../models/option.js';

const named = (value: string, help: string) => option({ schema: word, value, help });
const file = (help: string) => option({ schema: word, value: 'file', help, data: true });
const short = word.max(100, 'takes at most 100 characters');

const TARGET_RULE = 'must be a number from 50 to 99.9, such as 95';

/** How to read a file of texts. */
export const TEXT_OPTIONS = {
  format: named('name', `the file's format, if detection fails: ${FORMATS.map(({ name }) => name).join(', ')}`),
  encoding: named('name', "the file's encoding, such as windows-1252 (default: UTF-8, or its byte-order mark)"),
  textColumn: named('name', 'the column or field with the text, by name or number, or several as title,body'),
};

/** How to read a labelled one. */
export const READ_OPTIONS = {
  ...TEXT_OPTIONS,
  labelColumn: named('name', 'the column or field with the label or tags, by name or number'),
  labelNames: file('a name, a description or both for each label, or the tags that numbers stand for'),
  task: option({ schema: nameIn(TASKS), value: 'task', help: `what to learn: ${Object.keys(TASKS).join(', ')}` }),
};

export const OUT_OF_SCOPE = named(
  'label',
  'the label of rows that should get no answer, or none (default: a usual name, such as oos)',
);

export const HELD_OUT_OPTIONS = { dev: file('rows to choose on'), test: file('rows to score on') };

const DEVICE = option({
  schema: oneOf(DEVICES),
  value: 'name',
  help: `what the networks compute on: cpu, webgpu, or the untested cuda (default: TENFOLD_DEVICE, or cpu)`,
});

export const FORCE = option({
  schema: yesOrNo,
  help: 'write over an output that Tenfold did not write, or that has changed since',
});

/** Of `augment`, `train` and `run`. */
export const SHARED_OPTIONS = {
  effort: option({
    schema: oneOf(EFFORTS),
    value: 'level',
    help: `${EFFORTS.join(', ')}: time against accuracy (default: normal)`,
  }),
  shots: option({
    schema: listOf(
      z.union([whole(1, 1_000_000), z.literal('all')], { error: 'must be a whole number from 1 to 1000000, or all' }),
    ),
    value: 'n',
    help: 'train on this many rows a class, or sentences, drawn from the file',
  }),
  outOfScope: OUT_OF_SCOPE,
  seed: option({ schema: whole(0, 2 ** 31), value: 'n', help: 'fixes every random choice (default: 1)' }),
  maxRequests: option({
    schema: whole(0, 1_000_000),
    value: 'n',
    help: `the most requests that go to large models (default: ${DEFAULT_MAX_REQUESTS})`,
  }),
  device: DEVICE,
  precision: option({
    schema: oneOf(PRECISIONS),
    value: 'name',
    help: 'the arithmetic of training and writing: int8 is faster than float32 (default: int8 on cpu)',
  }),
  name: option({ schema: short, value: 'text', help: 'what to call the run' }),
  tag: option({ schema: listOf(short), value: 'words', help: 'words to find the run by, with commas between them' }),
};

export const TRAIN_OPTIONS = {
  ...HELD_OUT_OPTIONS,
  targetAccuracy: option({
    schema: z.coerce.number({ error: TARGET_RULE }).min(50, TARGET_RULE).max(99.9, TARGET_RULE),
    value: 'n',
    help: 'answer only where about this many answers in 100 are right',
  }),
  offTopic: file('texts that should get no answer'),
  register: option({
    schema: word.regex(new RegExp(`^${NAME}(@${NAME})?$`), `takes NAME or NAME@ALIAS, each ${NAME_RULE}`),
    value: 'name[@alias]',
    help: 'make the model a version of this, and promote it if it is no worse',
  }),
  concurrency: option({
    schema: whole(1, 64),
    value: 'n',
    help: 'how many steps to work on at once (default: up to 4 for train, else 1, and 8 in a team)',
  }),
};

export const RUN_OPTIONS = {
  ...TRAIN_OPTIONS,
  seeds: option({ schema: whole(1, 1000), value: 'n', help: 'repeat with this many seeds (default: 1)' }),
};

export const AUGMENT_OPTIONS = {
  output: option({ schema: word, value: 'file', short: 'o', help: 'where to write (default: NAME.augmented.EXT)' }),
  withNames: option({ schema: yesOrNo, help: "write each label's name as a row too" }),
  force: FORCE,
};
