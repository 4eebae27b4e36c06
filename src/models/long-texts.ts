// Every classifier trains on excerpts of its rows, and keeps the rule for them beside its weights.
import { areLong, boilerplateOf, OPENING } from '../data/boilerplate.js';
import type { Example } from '../data/example.js';
import { LIMITS } from '../data/limits.js';
import { TASKS } from '../data/tasks/index.js';
import { excerpter, MOST_CHARACTERS, onExcerpts, type Excerpt } from '../inference/excerpt.js';
import { loadInfo, withInfo } from '../nn/safetensors.js';
import { PersonalValues } from '../privacy/personal-values.js';
import type { ModelCode, TrainingData } from './model.js';

/** An encoder reads only the opening of a long text, which the rest would drown. */
function excerptFor(rows: readonly Example[], personal: PersonalValues, lexical?: true): Excerpt {
  // A personal value could be guessed from its line's hash.
  const lines = [...boilerplateOf(rows)].filter(([, line]) => personal.find(line).length === 0);
  const boilerplate = areLong(rows) ? lines.map(([hash]) => hash).sort() : undefined;
  if (lexical) return { characters: MOST_CHARACTERS, boilerplate, lexical };
  return { characters: boilerplate ? OPENING : LIMITS.longTextCharacters, boilerplate };
}

/** Personal values go first, as a cut could hide one from those who look for it later. */
function excerptsOf(data: TrainingData, excerpt: Excerpt, personal: PersonalValues): TrainingData {
  const excerptOf = excerpter(excerpt);
  const made = new WeakMap<Example, Example>();
  const make = (row: Example): Example =>
    excerptOf(row.text) === row.text
      ? personal.marked(row)
      : { ...row, text: excerptOf(personal.blanked(row.text)), tokens: undefined, personal: undefined };
  const cut = (row: Example) => made.get(row) ?? made.set(row, make(row)).get(row)!;
  return { ...data, rows: data.rows.map(cut), added: (epoch) => data.added(epoch).map(cut) };
}

const excerptIn = (saved: Uint8Array) => loadInfo<{ excerpt?: Excerpt }>(saved).excerpt;

/** A tagger must read every word. So does a model of release 0.3.0 or earlier, which was saved with no excerpt. */
export function withExcerpts(code: ModelCode): ModelCode {
  return {
    async train(spec, data, ...rest) {
      if (TASKS[data.task].heads.includes('spans')) return code.train(spec, data, ...rest);
      const personal = new PersonalValues(data.rows);
      const excerpt = excerptFor(data.rows, personal, code.lexical);
      return withInfo(await code.train(spec, excerptsOf(data, excerpt, personal), ...rest), { excerpt });
    },
    load: async (spec, saved, pretrained) => onExcerpts(await code.load(spec, saved, pretrained), excerptIn(saved)),
    forExport: code.forExport && ((saved) => withInfo(code.forExport!(saved), { excerpt: excerptIn(saved) })),
  };
}
