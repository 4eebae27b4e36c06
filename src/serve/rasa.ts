// Answers in the shape of Rasa 3.6's POST /model/parse.
import { HTTPException } from 'hono/http-exception';
import type { Span } from '../data/example.js';
import type { Answer } from '../formats/answer.js';

const RANKING_LENGTH = 10;
const FALLBACK = 'nlu_fallback';
const EXTRACTOR = 'Tenfold';
/** Of a button's payload. Its answer repeats a name for each value, and is written by recursion. */
const MOST = { entities: 256, depth: 32 };

interface Intent {
  name: string | null;
  confidence: number;
}

/** Rasa joins several intents with a plus. Its fallback has the threshold as its confidence, and leads the ranking. */
function intentsOf({ label, labels, probabilities }: Answer, threshold: number) {
  if (!probabilities) return { intent: { name: null, confidence: 0 } };
  const ranking: Intent[] = Object.entries(probabilities)
    .map(([name, confidence]) => ({ name, confidence }))
    .sort((a, b) => b.confidence - a.confidence)
    .slice(0, RANKING_LENGTH);
  const names = labels?.toSorted() ?? (typeof label === 'string' ? [label] : []);
  const intent =
    names.length > 0
      ? { name: names.join('+'), confidence: Math.min(...names.map((name) => probabilities[name])) }
      : { name: FALLBACK, confidence: threshold };
  return { intent, intent_ranking: [intent, ...ranking.filter(({ name }) => name !== intent.name)] };
}

function entityOf({
  type,
  start,
  end,
  value,
  role,
  group,
  text,
  probability,
}: Span & { text?: string; probability?: number }) {
  return {
    entity: type,
    start,
    end,
    value: value ?? text,
    role,
    group,
    confidence_entity: probability,
    extractor: EXTRACTOR,
  };
}

/** The answer's offsets must count code points. */
export function asRasa(answer: Answer, threshold: number) {
  return { text: answer.text, ...intentsOf(answer, threshold), entities: (answer.spans ?? []).map(entityOf) };
}

function objectIn(json = ''): object {
  try {
    return JSON.parse(json) as object;
  } catch {
    return {};
  }
}

const isDeeper = (value: unknown, depth: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (depth === 0 || Object.values(value).some((each) => isDeeper(each, depth - 1)));

/** A button sends its meaning as `/intent@0.9{"entity": "value"}`, and a bot leaves that to its NLU server too. */
export function buttonPayload(message: string) {
  const text = message.trim();
  const [, name, confidence = '1', json] = /^\/([^\s{@]+)(?:@(\d+|\d*\.\d+))?\s*(\{.+\})?$/s.exec(text) ?? [];
  if (!name) return undefined;
  const intent = { name, confidence: Math.min(1, Number(confidence)) };
  const end = [...text].length;
  const start = end - [...(json ?? '')].length;
  const entities = Object.entries(objectIn(json)).flatMap(([entity, values]: [string, unknown]) =>
    [values].flat().map((value) => ({ entity, value, start, end, extractor: EXTRACTOR })),
  );
  if (entities.length > MOST.entities || entities.some(({ value }) => isDeeper(value, MOST.depth))) {
    const message = `A button's payload may have at most ${MOST.entities} entities, nested at most ${MOST.depth} deep.`;
    throw new HTTPException(400, { message });
  }
  return { text, intent, intent_ranking: [intent], entities };
}
