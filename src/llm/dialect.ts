// Servers disagree about a request's optional fields, and each says so only by refusing one. No request has a
// `temperature`, which reasoning models refuse.

/** The first ends the reply of a model that repeats itself. The second is for one that spends the first on reasoning. */
export const MOST_TOKENS = { usual: 4_096, reasoning: 16_384 };

/** The fields that a server has not refused so far. */
export interface Dialect {
  /** Ollama heeds only the first, Mistral refuses the second, and OpenAI's reasoning models refuse the first. */
  limit?: 'max_tokens' | 'max_completion_tokens';
  seeded: boolean;
  /** How it holds a reply to a JSON Schema, if it can. Some servers demand `strict`, and others refuse it. */
  constrains?: 'strict' | 'loose';
}

export const USUAL_DIALECT: Dialect = { limit: 'max_tokens', seeded: true, constrains: 'strict' };

export function fieldsIn({ limit, seeded, constrains }: Dialect, seed: number, mostTokens: number, schema?: object) {
  const format = { name: 'reply', schema, ...(constrains === 'strict' && { strict: true }) };
  return {
    ...(constrains && schema && { response_format: { type: 'json_schema', json_schema: format } }),
    ...(seeded && { seed }),
    ...(limit && { [limit]: mostTokens }),
  };
}

/** What to try after a refusal with this body, or undefined if no optional field was at fault. */
export function dialectAfter(dialect: Dialect, refusal: string): Dialect | undefined {
  const { limit, ...unlimited } = dialect;
  const { seeded, constrains } = dialect;
  if (constrains && /response_format|schema|\bstrict\b/i.test(refusal))
    return { ...dialect, constrains: constrains === 'strict' ? 'loose' : undefined };
  if (seeded && /\bseed\b/.test(refusal)) return { ...dialect, seeded: false };
  if (!limit) return undefined;
  // With no limit, vLLM writes as much as its context has room for.
  if (/context (length|size|window)|max_model_len/i.test(refusal)) return unlimited;
  if (!refusal.includes(limit)) return undefined;
  return limit === 'max_tokens' ? { ...dialect, limit: 'max_completion_tokens' } : unlimited;
}
