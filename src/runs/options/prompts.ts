import { perClass } from '../../augmenters/options.js';
import { word } from '../../base/option-types.js';
import { option } from '../../models/option.js';
import { FORCE, READ_OPTIONS, SHARED_OPTIONS } from './declared.js';

const { shots, seed } = SHARED_OPTIONS;

export const PROMPT_OPTIONS = {
  output: option({ schema: word, value: 'file', short: 'o', help: 'where to write (default: prompts.md)' }),
  force: FORCE,
  perClass,
  shots,
  seed,
  ...READ_OPTIONS,
};
