import type { Example, Span } from '../data/example.js';
import { MASKED } from '../nn/packing.js';
import { floats, type Floats } from '../nn/values.js';

/** Follows each sentence in the CRF's chain. It is the last tag. */
export const BOUNDARY = '';

/** In a tag, this stands between a type and a role. */
const ROLE_MARK = '\u001f';

/** Between the parts of a tag's type: a role, or a name such as `to.city`. */
export const TYPE_JOINT = new RegExp(`[./${ROLE_MARK}]`);

/** The row as a tagger that learns roles sees it. */
export function withRolesInTypes(row: Example): Example {
  if (!row.spans?.some(({ role }) => role !== undefined)) return row;
  const spans = row.spans.map(({ role, ...span }) =>
    role === undefined ? span : { ...span, type: span.type + ROLE_MARK + role },
  );
  return { ...row, spans };
}

/** What the part of a tag after `B-` or `I-` stands for. */
export function typeAndRole(name: string): Pick<Span, 'type' | 'role'> {
  const [type, role] = name.split(ROLE_MARK);
  return role === undefined ? { type } : { type, role };
}

export function typesIn(rows: readonly Example[]): string[] {
  return [...new Set(rows.flatMap(({ spans = [] }) => spans.map(({ type }) => type)))].sort();
}

/** The BIO tags of the types in the training rows. */
export function tagSetOf(rows: readonly Example[]): string[] {
  return ['O', ...typesIn(rows).flatMap((type) => [`B-${type}`, `I-${type}`]), BOUNDARY];
}

/** Added to the transitions `[from, to]`, so that `I-x` follows only `B-x` or `I-x`. */
export function forbiddenMoves(tags: readonly string[]): Floats {
  const allowed = (from: string, to: string) => !to.startsWith('I-') || from.slice(1) === to.slice(1);
  return floats(
    tags.flatMap((from) => tags.map((to) => (allowed(from, to) ? 0 : MASKED))),
    [tags.length, tags.length],
  );
}

/** The entity types among BIO tags. */
export const typesOf = (tags: readonly string[]) => [
  ...new Set(tags.filter((tag) => tag.startsWith('B-')).map((tag) => typeAndRole(tag.slice(2)).type)),
];
