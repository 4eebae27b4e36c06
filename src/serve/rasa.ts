// Answers in the shape of Rasa 3.6's POST /model/parse.
import { HTTPException } from 'hono/http-exception';
import { groupBy, sum } from '../base/collections.js';
import type { Span } from '../data/example.js';
import type { Answer } from '../formats/answer.js';
import type { Served } from './fallback.js';

const RANKING_LENGTH = 10;
const FALLBACK = 'nlu_fallback';
const EXTRACTOR = 'Tenfold';
/** Of a button's payload. Its answer repeats a name for each value, and is written by recursion. */
const MOST = { entities: 256, depth: 32 };

/** What Telegram sends for every new user. No button does, unless the bot has such an intent. */
const START = 'start';

interface Named {
  name: string;
  confidence: number;
}

/** `faq/hours` is the retrieval intent `faq`, with the response `hours`. */
const baseOf = (label: string) => /^([^/]+)\/[^/]+$/.exec(label)?.[1] ?? label;

const byConfidence = (probabilities: Record<string, number>): Named[] =>
  Object.entries(probabilities)
    .map(([name, confidence]) => ({ name, confidence }))
    .sort((a, b) => b.confidence - a.confidence);

const totalOf = (intents: Named[]) => sum(intents.map(({ confidence }) => confidence));

/** Rasa joins several intents with a plus. Its fallback has the threshold as its confidence, and leads the ranking. */
function intentsOf({ label, labels, probabilities }: Answer, threshold: number, combinations: string[][]) {
  if (!probabilities) return { intent: { name: null, confidence: 0 } };
  const merged = Object.fromEntries(
    Array.from(
      groupBy(byConfidence(probabilities), ({ name }) => baseOf(name)),
      ([name, alike]) => [name, Math.min(1, totalOf(alike))],
    ),
  );
  const given = labels ?? (typeof label === 'string' ? [label] : []);
  const written = combinations.find(
    (each) => each.length === given.length && each.every((name) => given.includes(name)),
  );
  const names = [...new Set((written ?? given.toSorted()).map(baseOf))];
  const intent =
    names.length > 0
      ? { name: names.join('+'), confidence: Math.min(...names.map((name) => merged[name])) }
      : { name: FALLBACK, confidence: threshold };
  const ranking = byConfidence(merged).slice(0, RANKING_LENGTH);
  return { intent, intent_ranking: [intent, ...ranking.filter(({ name }) => name !== intent.name)] };
}

/** A bot looks the response up by `utter_action`. Where Rasa lacks the response's text, it too gives the key. */
function selectionAmong(responses: Named[]) {
  const total = totalOf(responses) || 1;
  const ranking = responses
    .slice(0, RANKING_LENGTH)
    .map(({ name, confidence }) => ({ intent_response_key: name, confidence: confidence / total }));
  const [{ name }] = responses;
  return { response: { ...ranking[0], responses: [{ text: name }], utter_action: `utter_${name}` }, ranking };
}

/** As a pipeline gives it that has a selector for each retrieval intent, and one for all. */
function responseSelectorOf({ probabilities = {} }: Answer) {
  const responses = byConfidence(probabilities).filter(({ name }) => baseOf(name) !== name);
  if (responses.length === 0) return undefined;
  const byIntent = groupBy(responses, ({ name }) => baseOf(name));
  return {
    all_retrieval_intents: [...byIntent.keys()].sort(),
    default: selectionAmong(responses),
    ...Object.fromEntries(Array.from(byIntent, ([intent, own]) => [intent, selectionAmong(own)])),
  };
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

/** A bot acts on an intent's confidence, and the small model's is low wherever the fallback has answered. */
function withFallbackSure({ answeredBy, ...answer }: Answer & Partial<Served>): Answer {
  if (answeredBy !== 'fallback' || !answer.label) return answer;
  const others = Object.keys(answer.probabilities ?? {}).map((label) => [label, 0] as const);
  return { ...answer, probabilities: { ...Object.fromEntries(others), [answer.label]: 1 } };
}

/** The answer's offsets must count code points. `combinations` are the labels of rows that have several, in the file's order. */
export function asRasa(served: Answer & Partial<Served>, threshold: number, combinations: string[][] = []) {
  const answer = withFallbackSure(served);
  const { text, probabilities = {}, spans = [] } = answer;
  const payload = START in probabilities && buttonPayload(text, [START]);
  if (payload) return payload;
  const selector = responseSelectorOf(answer);
  return {
    text,
    ...intentsOf(answer, threshold, combinations),
    entities: spans.map(entityOf),
    ...(selector && { response_selector: selector }),
  };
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

/**
 * A button sends its meaning as `/intent@0.9{"entity": "value"}`, and a bot leaves that to its NLU server too. Its intent
 * need have no examples, so only a bare `/start` must be among the `known` ones.
 */
export function buttonPayload(message: string, known: string[] = []) {
  const text = message.trim();
  const [, name, confidence = '1', json] = /^\/([^\s{@]+)(?:@(\d+|\d*\.\d+))?\s*(\{.+\})?$/s.exec(text) ?? [];
  if (!name || (text === `/${START}` && !known.includes(START))) return undefined;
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
