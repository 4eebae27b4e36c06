import { InputError } from '../../base/errors.js';
import { place, quoted } from '../../base/messages.js';
import type { Mention } from '../../data/example.js';
import type { Dataset } from '../../formats/dataset.js';
import { typesIn } from '../../inference/tags.js';

/** The file's regexes that can find an entity. Each of the others is named, with the reason. */
export async function usableRegexes({ path, examples, file }: Dataset, note: (message: string) => void) {
  const types = typesIn(examples);
  const blocks = (types.length > 0 && file.blocks) || [];
  const usable: Mention[] = [];
  for (const { name: type, items } of blocks.filter(({ kind }) => kind === 'regex')) {
    const { compileRegex } = await import('../../models/crf/regex.js');
    for (const text of items) {
      try {
        if (!types.includes(type)) throw new InputError('no example marks an entity of that name');
        compileRegex(text);
        usable.push({ type, text });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        note(`warning: ${place(path)}: the regex ${quoted(text)} of ${quoted(type)} is not used, as ${error.message}`);
      }
    }
  }
  return usable;
}
