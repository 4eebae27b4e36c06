import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { z } from 'zod';
import { formatCount } from '../base/messages.js';
import { LIMITS } from '../data/limits.js';

const refused = (status: 400 | 413, message: string) => new HTTPException(status, { message });

/** A client may send all of its body before it reads the refusal, so this much more is read and dropped. */
const MOST_DROPPED_BYTES = 64 * 2 ** 20;

const UTF8 = new TextDecoder('utf-8', { fatal: true });

const reading = new WeakMap<Context, { chunks: Buffer[]; size: number }>();

/** Reads on until the body ends or has passed `mostBytes`, and keeps it if it has no more than `keptBytes`. */
async function readOn(c: Context, keptBytes: number, mostBytes: number): Promise<Buffer | undefined> {
  const read = reading.get(c) ?? { chunks: [], size: 0 };
  reading.set(c, read);
  for await (const chunk of (c.env as HttpBindings).incoming.iterator({ destroyOnReturn: false })) {
    if (read.size <= keptBytes) read.chunks.push(chunk as Buffer);
    read.size += (chunk as Buffer).length;
    if (read.size > mostBytes) break;
  }
  return read.size <= keptBytes ? Buffer.concat(read.chunks) : undefined;
}

/** Undefined if it is none. */
function jsonIn(bytes?: Buffer): unknown {
  try {
    return JSON.parse(UTF8.decode(bytes));
  } catch {
    return undefined;
  }
}

/** The body as JSON, if it is that small. No more of it is read. */
export const smallJsonOf = async (c: Context, mostBytes: number) => jsonIn(await readOn(c, mostBytes, mostBytes));

export async function jsonOf(c: Context, mostBytes: number): Promise<unknown> {
  const bytes = await readOn(c, mostBytes, mostBytes + MOST_DROPPED_BYTES);
  if (!bytes) throw refused(413, `A body may have at most ${formatCount(mostBytes)} bytes.`);
  return jsonIn(bytes);
}

/** What `jsonOf` has read, checked. */
export function bodyOf<Body>(json: unknown, schema: z.ZodType<Body>, example: string): Body {
  const { data, error } = schema.safeParse(json);
  if (data) return data;
  const [issue] = error!.issues;
  if (json === undefined) throw refused(400, `The body must be JSON in UTF-8, such as ${example}.`);
  const field = issue.path.length > 0 ? `The field "${String(issue.path[0])}" is missing or wrong. ` : '';
  if (issue.code !== 'too_big') throw refused(400, `${field}The body must look like ${example}.`);
  if (issue.origin === 'array') throw refused(413, `A request may have at most ${issue.maximum} texts.`);
  throw refused(413, `A text may have at most ${formatCount(LIMITS.textCharacters)} characters.`);
}
