import { InputError } from '../base/errors.js';
import { parseOptions, type Command, type Options } from '../spec/options.js';

export function checkedOptions(command: Command, given: unknown): Options {
  const parsed = parseOptions(command, given);
  if ('problems' in parsed) throw new InputError(parsed.problems.join('\n'));
  return parsed.options;
}
