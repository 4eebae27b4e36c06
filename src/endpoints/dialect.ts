// Servers disagree about a request's optional fields, and each says so only by refusing one.

/** Ends the reply of a model that repeats itself, and leaves room for one that reasons first. */
const MOST_TOKENS = 4_096;

/** The fields that a server has not refused so far. */
export interface Dialect {
  /** Ollama heeds only the first, Mistral refuses the second, and OpenAI's reasoning models refuse the first. */
  limit?: 'max_tokens' | 'max_completion_tokens';
  seeded: boolean;
}

export const USUAL_DIALECT: Dialect = { limit: 'max_tokens', seeded: true };

export const fieldsIn = ({ limit, seeded }: Dialect, seed: number) => ({
  ...(seeded && { seed }),
  ...(limit && { [limit]: MOST_TOKENS }),
});

/** What to try after a refusal with this body, or undefined if no optional field was at fault. */
export function dialectAfter(dialect: Dialect, refusal: string): Dialect | undefined {
  const { limit, seeded } = dialect;
  if (seeded && /\bseed\b/.test(refusal)) return { ...dialect, seeded: false };
  if (!limit) return undefined;
  // With no limit, vLLM writes as much as its context has room for.
  if (/context (length|size|window)|max_model_len/i.test(refusal)) return { seeded };
  if (!refusal.includes(limit)) return undefined;
  return limit === 'max_tokens' ? { seeded, limit: 'max_completion_tokens' } : { seeded };
}
