// What a person sent for a text, as it is stored.
import { z } from 'zod';
import { InputError } from '../base/errors.js';
import type { Span, Text } from '../data/example.js';
import { TASKS } from '../data/tasks/index.js';
import type { HeadName, TaskName } from '../data/tasks/task.js';
import { labelOf } from '../formats/codecs/format.js';
import type { Annotations } from './learners/learner.js';

const LONGEST_NAME = 200;

/** The names that are in use. */
export interface Names {
  labels: string[];
  types: string[];
}

/** A name that differs from a known one only in case is that one. */
function nameAmong(known: readonly string[]) {
  const rule = `A name has from 1 to ${LONGEST_NAME} characters, on one line.`;
  const spelt = (name: string) =>
    known.includes(name) ? name : (known.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name);
  return z
    .string({ error: 'Choose a label.' })
    .transform((name) => spelt(labelOf(name)))
    .refine((name) => known.includes(name) || (/^\P{Cc}+$/u.test(name) && name.length <= LONGEST_NAME), rule);
}

/** A mention that the row had already keeps its value and role. */
function spansIn({ text, spans: own = [] }: Text & Annotations, types: readonly string[]) {
  const isSame = (a: Span, b: Span) => a.start === b.start && a.end === b.end && a.type === b.type;
  const fits = (span: Span, i: number, all: Span[]) =>
    span.start >= (all[i - 1]?.end ?? 0) && span.start < span.end && span.end <= text.length;
  return z
    .array(z.object({ start: z.int(), end: z.int(), type: nameAmong(types) }))
    .transform((spans) => spans.toSorted((a, b) => a.start - b.start))
    .refine((spans) => spans.every(fits), 'Mentions must lie within the text, and must not overlap.')
    .transform((spans) => spans.map((span) => own.find((other) => isSame(other, span)) ?? span));
}

const FIELDS: Record<HeadName, (subject: Text & Annotations, names: Names) => z.ZodType> = {
  label: (_, { labels }) => nameAmong(labels),
  labels: (_, { labels }) => z.array(nameAmong(labels)).transform((given) => [...new Set(given)]),
  spans: (subject, { types }) => spansIn(subject, types),
};

/** Throws unless it has just what the task needs. A head's answer is in the field of its name. */
export function checkedAnnotations(task: TaskName, given: unknown, subject: Text & Annotations, names: Names) {
  const fields = TASKS[task].heads.map((head) => [head, FIELDS[head](subject, names)] as const);
  const result = z.object(Object.fromEntries(fields)).safeParse(given);
  if (!result.success) throw new InputError(result.error.issues[0].message);
  return result.data as Annotations;
}
