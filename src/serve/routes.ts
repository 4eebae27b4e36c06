import type { HttpBindings } from '@hono/node-server';
import { Hono, type Context, type MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { TASKS } from '../data/tasks/index.js';
import { inCodePoints } from '../formats/answer.js';
import { textsOf } from '../inference/predictor.js';
import { deleteFeedback, saveFeedback } from '../registry/feedback.js';
import type { Store } from '../store/store.js';
import { Batcher, QueueFull } from './batcher.js';
import { bodyOf, jsonOf, smallJsonOf } from './body.js';
import { byModel } from './fallback.js';
import { guard, type Refusal } from './guard.js';
import { metricsOf } from './metrics.js';
import { FEEDBACK_REQUEST, openApi, PARSE_REQUEST, predictRequest } from './openapi.js';
import { asRasa, buttonPayload } from './rasa.js';
import type { Identity } from './served-model.js';
import type { Serving } from './serving.js';

export interface Limits {
  /** In bytes. */
  maxBody: number;
  /** In one request. */
  maxTexts: number;
  /** The texts that may wait. */
  maxQueue: number;
}

const ROUTES = ['/predict', '/model/parse', '/feedback', '/health', '/metrics', '/openapi.json'];
/** The most of a body that is read to find a token in it. */
const UNCHECKED_BYTES = 2 ** 16;

/** An explanation reads its text dozens of times, so it waits as a request would that is so many ranks larger. */
const EXPLAINING_RANKS = 2;

const NO_FEEDBACK = 'Feedback is kept only for a NAME@ALIAS that gives each text one label, and not with --no-keep.';

const isAbandoned = (c: Context) => (c.env as HttpBindings).outgoing.destroyed;
const naming = ({ model, version }: Identity) => ({ model, version });

/** A Rasa bot puts its token in the body, and Rasa's other clients put it in the query. */
const rasaToken: MiddlewareHandler = async (c, next) => {
  if (c.req.header('authorization')?.startsWith('Bearer ')) return next();
  const token = c.req.query('token') ?? ((await smallJsonOf(c, UNCHECKED_BYTES)) as { token?: unknown } | null)?.token;
  if (typeof token === 'string' && /^[ -~]+$/.test(token)) c.req.raw.headers.set('authorization', `Bearer ${token}`);
  await next();
};

/** A probe has no token, so it learns only that the server is up. */
const refuse: Refusal = (c) =>
  c.req.path === '/health'
    ? c.json({ status: 'ok' })
    : c.json({ error: 'Send the header Authorization: Bearer TOKEN.' }, 401, { 'www-authenticate': 'Bearer' });

export function serveRoutes(serving: Serving, limits: Limits, token: string | undefined): Hono {
  const { served, fallback, traffic, kept, log } = serving;
  const batcherFor = (explain: boolean) =>
    new Batcher(async (texts, rank) => {
      const result = await served
        .predict(texts, explain ? rank + EXPLAINING_RANKS : rank, explain)
        .catch((error: Error) => {
          log('Batch failed', { model: served.identity.model, cause: error.message });
          throw new HTTPException(503, { message: 'The model could not answer.' });
        });
      metrics.batches.observe(texts.length);
      return { ...result, predictions: result.predictions.map(inCodePoints) };
    }, limits.maxQueue);
  const plain = batcherFor(false);
  const explaining = batcherFor(true);
  const metrics: ReturnType<typeof metricsOf> = metricsOf(serving, () => plain.queued + explaining.queued);

  /** The fallback is asked outside the batch, so only its own request waits for it. */
  async function predict(c: Context, texts: string[], batcher = plain) {
    const { identity, predictions: own } = await batcher.predict(texts, () => isAbandoned(c));
    const predictions = fallback ? await fallback.complete(own) : own.map(byModel);
    traffic.add(predictions);
    for (const { answeredBy } of predictions) metrics.texts.inc({ answered_by: answeredBy });
    metrics.withheld.inc(predictions.filter(({ label }) => label === null).length);
    return { identity, predictions };
  }

  /** The answer comes only once the store has the change. */
  async function changeFeedback(c: Context, change: (store: Store, name: string) => Promise<void>) {
    if (!kept) throw new HTTPException(409, { message: NO_FEEDBACK });
    await change(kept.store, kept.name).catch((error: Error) => {
      log('Feedback not stored', { cause: error.message });
      throw new HTTPException(503, { message: 'The store is away. Send this again later.' });
    });
    return c.json(naming(served.identity));
  }

  const app = new Hono();
  app.use(async (c, next) => {
    const end = metrics.requests.startTimer();
    await next();
    end({ route: ROUTES.includes(c.req.path) ? c.req.path : 'other', status: c.res.status });
  });
  app.use(async (c, next) => (ROUTES.includes(c.req.path) ? next() : c.notFound()));
  if (token) app.post('/model/parse', rasaToken);
  app.use(guard({ token, isLocal: !token, refuse }));

  const request = predictRequest(limits.maxTexts);
  app.post('/predict', async (c) => {
    const { texts, explain } = bodyOf(await jsonOf(c, limits.maxBody), request, '{"texts": ["a text"]}');
    if (explain && !TASKS[served.identity.task].annotations.includes('labels'))
      throw new HTTPException(400, {
        message: 'explain tells why a text got its label, and this model finds only entities.',
      });
    const joined = joinedTexts(texts, served.identity);
    const { identity, predictions } = await predict(c, joined, explain ? explaining : plain);
    return c.json({ ...naming(identity), predictions });
  });
  app.post('/model/parse', async (c) => {
    const { text } = bodyOf(await jsonOf(c, limits.maxBody), PARSE_REQUEST, '{"text": "a text"}');
    const payload = buttonPayload(text);
    if (payload) return c.json({ ...payload, ...naming(served.identity) });
    const { identity, predictions } = await predict(c, [text]);
    const [answer = byModel({ text })] = predictions;
    const parsed = asRasa(answer, identity.threshold, identity.combinations);
    return c.json({ ...parsed, answeredBy: answer.answeredBy, ...naming(identity) });
  });
  app.post('/feedback', async (c) => {
    const example = '{"text": "a text", "label": "its label"}';
    const { text, label } = bodyOf(await jsonOf(c, limits.maxBody), FEEDBACK_REQUEST, example);
    // A mistyped label would become a class.
    if (label !== null && served.classes?.includes(label) === false)
      throw new HTTPException(400, {
        message: 'The model has no such label. A new class starts in the training file.',
      });
    return changeFeedback(c, (store, name) => saveFeedback(store, name, { text, label, source: 'person' }));
  });
  app.delete('/feedback', async (c) => {
    const { text } = bodyOf(await jsonOf(c, limits.maxBody), PARSE_REQUEST, '{"text": "a text"}');
    return changeFeedback(c, (store, name) => deleteFeedback(store, name, text));
  });
  app.get('/health', (c) => {
    const { identity, stale } = served;
    return c.json({ status: 'ok', ...naming(identity), task: identity.task, stale });
  });
  app.get('/openapi.json', (c) => c.json(openApi(limits.maxTexts, Boolean(token))));
  app.get('/metrics', async (c) => c.text(await metrics.registry.metrics()));
  app.notFound((c) => c.json({ error: 'There is no such route and method. See GET /openapi.json.' }, 404));
  return app.onError((error, c) => {
    if (error instanceof QueueFull)
      return c.json({ error: 'Too many texts are waiting.' }, 429, { 'retry-after': '1' });
    if (error instanceof HTTPException) return c.json({ error: error.message }, error.status);
    if (!isAbandoned(c)) log('Request failed', { cause: error.name });
    return c.json({ error: 'The request failed.' }, 500);
  });
}

function joinedTexts(inputs: Parameters<typeof textsOf>[0], { textColumns }: Identity): string[] {
  try {
    return textsOf(inputs, textColumns).map(({ text }) => text);
  } catch (error) {
    throw new HTTPException(400, { message: (error as Error).message });
  }
}
