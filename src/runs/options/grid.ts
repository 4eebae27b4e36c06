import { z } from 'zod';
import { listOf, LISTS, word } from '../../base/option-types.js';
import { OPTIONS, schemaOf } from './index.js';

const RUN = schemaOf(OPTIONS.run);

const dataSet = z.strictObject({
  name: word.optional().describe('What the report calls it'),
  train: z.string({ error: 'is missing; it names the training file' }).describe('The training file'),
  ...RUN.omit({ concurrency: true, name: true, tag: true }).shape,
});

/** The options of `run`, and the data sets, each of which may have options of its own. */
export const GRID = z.strictObject({
  data: listOf(z.union([z.string({ error: 'needs a training file, or a list of data sets' }), dataSet]), {
    paths: true,
  }).describe('The data sets'),
  ...RUN.shape,
});

/** For editors. */
export function gridJsonSchema(): object {
  const schema = z.toJSONSchema(GRID, {
    target: 'draft-7',
    override({ zodSchema, jsonSchema }) {
      if (!LISTS.has((zodSchema._zod.def as { out?: object }).out ?? zodSchema) || !jsonSchema.items) return;
      const { description, ...list } = jsonSchema;
      for (const key of Object.keys(list)) delete jsonSchema[key];
      jsonSchema.anyOf = [list.items as typeof jsonSchema, list];
    },
  });
  return { title: 'A Tenfold grid', ...schema };
}
