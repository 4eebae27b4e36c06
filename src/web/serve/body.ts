import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { z } from 'zod';
import { formatCount, LIMITS } from '../../data/limits.js';

const refused = (status: 400 | 413, message: string) => new HTTPException(status, { message });

/** A client may send all of its body before it reads the refusal, so this much more is read and dropped. */
const MOST_DROPPED_BYTES = 64 * 2 ** 20;

const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** The body as JSON, or undefined if it is none. */
export async function jsonOf(c: Context, mostBytes: number): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (c.env as HttpBindings).incoming as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= mostBytes) chunks.push(chunk);
    else if (size > mostBytes + MOST_DROPPED_BYTES) break;
  }
  if (size > mostBytes) throw refused(413, `A body may have at most ${formatCount(mostBytes)} bytes.`);
  try {
    return JSON.parse(UTF8.decode(Buffer.concat(chunks)));
  } catch {
    return undefined;
  }
}

/** The body that `jsonOf` has read, checked. */
export function bodyOf<Body>(c: Context, schema: z.ZodType<Body>, example: string): Body {
  const { data, error } = schema.safeParse(c.get('body'));
  if (data) return data;
  const [issue] = error!.issues;
  if (issue.code !== 'too_big') throw refused(400, `The body must be JSON in UTF-8, such as ${example}.`);
  if (issue.origin === 'array') throw refused(413, `A request may have at most ${issue.maximum} texts.`);
  throw refused(413, `A text may have at most ${formatCount(LIMITS.textCharacters)} characters.`);
}
