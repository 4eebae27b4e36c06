import { z } from 'zod';
import { VERSION } from '../base/version.js';
import { LIMITS } from '../data/limits.js';

const text = z.string().max(LIMITS.textCharacters);
const probability = z.number().min(0).max(1);
const offsets = { start: z.int().describe('In code points.'), end: z.int() };
const naming = {
  model: z.string().describe("NAME@VERSION, a run's id, or a folder's name."),
  version: z.int().optional(),
};

const fields = z.record(z.string(), z.unknown()).describe('The columns that the model learnt from, by name.');

export const predictRequest = (mostTexts: number) =>
  z.object({
    texts: z.array(z.union([text, fields])).max(mostTexts),
    explain: z.boolean().optional().describe('Adds the nearest training rows, and the words that weighed most.'),
  });
export const PARSE_REQUEST = z.object({ text });
export const FEEDBACK_REQUEST = z.object({
  text: text.regex(/\S/),
  label: z.string().nullable().describe('Null if the text fits no class.'),
});

const answeredBy = z.enum(['model', 'fallback']);

const span = z.object({
  ...offsets,
  type: z.string(),
  text: z.string(),
  probability,
  value: z.string().optional(),
  role: z.string().optional(),
  group: z.string().optional(),
});

const prediction = z.object({
  text: z.string(),
  label: z.string().nullable().optional().describe('Null if the model withholds its answer.'),
  labels: z.array(z.string()).optional(),
  probability: probability.optional(),
  probabilities: z.record(z.string(), probability).optional(),
  spans: z.array(span).optional(),
  because: z
    .object({
      rows: z.array(
        z.object({ text: z.string(), label: z.string().optional(), labels: z.array(z.string()).optional() }),
      ),
      words: z.array(z.object({ ...offsets, weight: z.number() })),
    })
    .optional(),
  answeredBy,
});

const intent = z.object({ name: z.string().nullable(), confidence: probability });

const parsed = z.object({
  ...naming,
  text: z.string(),
  intent,
  answeredBy: answeredBy.optional(),
  intent_ranking: z.array(intent).optional(),
  entities: z.array(z.looseObject({ ...offsets, entity: z.string(), value: z.unknown() })),
});

const health = z.object({ status: z.literal('ok'), ...naming, task: z.string(), stale: z.string() }).partial();

const REFUSALS = {
  400: 'The body is not as described.',
  401: 'The token is missing or wrong.',
  413: 'The body, a text or the number of texts is over its limit.',
  429: 'The queue is full. Try again after Retry-After seconds.',
  503: 'The model could not answer.',
};

function json(schema: z.ZodType, io?: 'input') {
  const { $schema, ...described } = z.toJSONSchema(schema, { io });
  return { content: { 'application/json': { schema: described } } };
}

function operation(summary: string, request: z.ZodType, response: z.ZodType, statuses: object = REFUSALS) {
  const refusal = json(z.object({ error: z.string() }));
  const refusals = Object.entries<string>({ ...statuses }).map(
    ([status, description]) => [status, { description, ...refusal }] as const,
  );
  const responses = { 200: { description: 'The answer.', ...json(response) }, ...Object.fromEntries(refusals) };
  return { summary, requestBody: { required: true, ...json(request, 'input') }, responses };
}

const post = (...described: Parameters<typeof operation>) => ({ post: operation(...described) });

const onFeedback = (summary: string, request: z.ZodType) =>
  operation(summary, request, z.object(naming), {
    ...{ 400: REFUSALS[400], 401: REFUSALS[401], 413: REFUSALS[413] },
    409: 'This server keeps no feedback.',
    503: 'The store is away, and the request may have had no effect.',
  });

const get = (description: string, content: object) => ({ get: { responses: { 200: { description, ...content } } } });

export function openApi(mostTexts: number, hasToken: boolean) {
  return {
    openapi: '3.1.0',
    info: { title: 'tenfold serve', version: VERSION },
    paths: {
      '/predict': post(
        'A prediction for each text, in order.',
        predictRequest(mostTexts),
        z.object({ ...naming, predictions: z.array(prediction) }),
      ),
      '/model/parse': post("One text's intent and entities, as Rasa gives them.", PARSE_REQUEST, parsed),
      '/feedback': {
        post: onFeedback("Stores a person's label for a text, for the next training.", FEEDBACK_REQUEST),
        delete: onFeedback('Deletes a text, with its labels.', PARSE_REQUEST),
      },
      '/health': get('The model is loaded. Without the token, this gives only the status.', json(health)),
      '/metrics': get('Metrics for Prometheus.', { content: { 'text/plain': {} } }),
      '/openapi.json': get('This description.', { content: { 'application/json': {} } }),
    },
    ...(hasToken && {
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    }),
  };
}
