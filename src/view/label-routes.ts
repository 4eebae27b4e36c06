import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { Hono, type Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { ANSWER_KINDS } from '../labelling/answer.js';
import { tokensRead } from '../labelling/encoded.js';
import type { Person, Session } from '../labelling/session.js';
import { TASKS } from '../data/tasks/index.js';
import type { Turn } from './browser/label-turn.js';
import { labelPage, labelStatus } from './pages/label.js';
import { naturally } from './titles.js';
import { attachment, formOf, NotFound, type Site } from './site.js';

const SEAT = 'tenfold-seat';
const NAME = 'tenfold-name';
const COOKIE = { path: '/label', httpOnly: true, sameSite: 'Lax', maxAge: 365 * 86_400 } as const;
const LONGEST_NAME = 100;

const ASKING = z.object({ wanted: z.array(z.string()).max(1_000).default([]) });
const ANSWERING = ASKING.extend({ id: z.string(), kind: z.enum(ANSWER_KINDS), annotations: z.unknown().optional() });

async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const result = schema.safeParse(await c.req.json().catch(() => undefined));
  if (!result.success) throw new InputError('The request was not understood. Reload the page.');
  return result.data;
}

/** Why there is no text just now. */
function waitingFor(session: Session): Pick<Turn, 'message' | 'isOver'> {
  const { failure, advice } = session.news;
  if (failure) return { message: `${failure} Your answers are stored. Start tenfold label again.`, isOver: true };
  if (!advice) return { message: 'Reading the first texts…' };
  if (!session.isSettled) return { message: 'Choosing the next texts…' };
  if (advice.chosen.length + advice.random.length > 0)
    return { message: 'Others have the texts that are left. A text comes back two minutes after its page was closed.' };
  const hasMore = session.parts.poolSize > session.parts.material.pool.length;
  return { message: hasMore ? 'Start tenfold label again to get more texts.' : 'Every text has an answer.' };
}

/** The page of `tenfold label`, and what its script asks for. */
export function labelRoutes({ labelling: session, settings, show }: Site): Hono {
  const app = new Hono();
  if (!session) return app.all('*', () => Promise.reject(new NotFound('To label texts, start: tenfold label')));
  const { material, output } = session.parts;

  /** Cookies go to every port of a host, so a browser keeps its seat when the server starts again. */
  function personOf(c: Context): Person {
    const known = getCookie(c, SEAT);
    const seat = known || randomUUID();
    if (!known) setCookie(c, SEAT, seat, COOKIE);
    return { seat, name: getCookie(c, NAME) || (settings.user ?? 'unknown') };
  }

  const nextTurn = async (c: Context, person: Person, wanted: string[] = []) => {
    const question = await session.ask(person, wanted);
    const { labelsPerRow, annotations } = TASKS[material.task];
    const turn: Turn = {
      labels: session.names.labels.toSorted(naturally),
      types: session.names.types,
      labelsPerRow,
      hasSpans: annotations.includes('spans'),
      ...(question ? { question: { ...question, tokens: tokensRead(question) } } : waitingFor(session)),
    };
    return c.json(turn);
  };

  app.get('/label', (c) => show(c, labelPage(session, personOf(c).name)));
  app.get('/label/status', async (c) => {
    // If the store is away, the status says so.
    await session.renew(personOf(c)).catch(() => undefined);
    return c.html(labelStatus(session));
  });
  app.post('/label/name', async (c) => {
    setCookie(c, NAME, ((await formOf(c)).get('name') ?? '').trim().slice(0, LONGEST_NAME), COOKIE);
    return c.redirect('/label', 303);
  });
  app.post('/label/next', async (c) => nextTurn(c, personOf(c), (await bodyOf(c, ASKING)).wanted));
  app.post('/label/answer', async (c) => {
    const person = personOf(c);
    const { id, kind, annotations, wanted } = await bodyOf(c, ANSWERING);
    await session.answer(person, id, kind, annotations);
    return nextTurn(c, person, wanted);
  });
  app.post('/label/undo', async (c) => {
    const person = personOf(c);
    await session.undo(person);
    return nextTurn(c, person);
  });
  app.get('/label/download', async (c) => {
    const { output: bytes } = await output.render(session.answers);
    if (bytes instanceof Map) throw new InputError(`The result is a folder. It is written to ${output.path}.`);
    const headers = { 'content-type': 'application/octet-stream', ...attachment(basename(output.path)) };
    return c.body(new Uint8Array(bytes), 200, headers);
  });
  return app;
}
