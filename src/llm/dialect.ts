// Servers disagree about a request's optional fields, and each says so only by refusing one.

/** Ends the reply of a model that repeats itself, and leaves room for one that reasons first. */
const MOST_TOKENS = 4_096;

/** The fields that a server has not refused so far. */
export interface Dialect {
  /** Ollama heeds only the first, Mistral refuses the second, and OpenAI's reasoning models refuse the first. */
  limit?: 'max_tokens' | 'max_completion_tokens';
  seeded: boolean;
  /** It can hold a reply to a JSON Schema. */
  constrains: boolean;
}

export const USUAL_DIALECT: Dialect = { limit: 'max_tokens', seeded: true, constrains: true };

export const fieldsIn = ({ limit, seeded, constrains }: Dialect, seed: number, schema?: object) => ({
  ...(constrains && schema && { response_format: { type: 'json_schema', json_schema: { name: 'reply', schema } } }),
  ...(seeded && { seed }),
  ...(limit && { [limit]: MOST_TOKENS }),
});

/** What to try after a refusal with this body, or undefined if no optional field was at fault. */
export function dialectAfter(dialect: Dialect, refusal: string): Dialect | undefined {
  const { limit, ...unlimited } = dialect;
  const { seeded, constrains } = dialect;
  if (constrains && /response_format|json_schema/.test(refusal)) return { ...dialect, constrains: false };
  if (seeded && /\bseed\b/.test(refusal)) return { ...dialect, seeded: false };
  if (!limit) return undefined;
  // With no limit, vLLM writes as much as its context has room for.
  if (/context (length|size|window)|max_model_len/i.test(refusal)) return unlimited;
  if (!refusal.includes(limit)) return undefined;
  return limit === 'max_tokens' ? { ...dialect, limit: 'max_completion_tokens' } : unlimited;
}
