// What OpenAI-compatible servers send back, in the forms that they really use.
import { z } from 'zod';

const PARTS = z.array(z.object({ type: z.string().optional(), text: z.string().optional() }));

const COMPLETION = z.object({
  choices: z
    .array(
      z.object({
        message: z.object({ content: z.union([z.string(), PARTS]).nullish() }),
        finish_reason: z.unknown().optional(),
      }),
    )
    .min(1),
  usage: z.object({ total_tokens: z.number() }).nullish().catch(undefined),
});

const EXPLAINED = z.object({ message: z.string() });
/** OpenAI's form, Gemini's list of that, Ollama's own, and vLLM's. */
const REFUSAL = z.union([
  z.object({ error: EXPLAINED }).transform(({ error }) => error.message),
  z.tuple([z.object({ error: EXPLAINED })]).transform(([{ error }]) => error.message),
  z.object({ error: z.string() }).transform(({ error }) => error),
  EXPLAINED.transform(({ message }) => message),
]);

export interface Reply {
  /** Without its reasoning. Empty if the model declined, or spent all its tokens on reasoning. */
  text: string;
  /** False if the server cut it off. */
  finished: boolean;
  /** Sent and written together, if the server counts them. */
  tokens?: number;
}

/** Where a chat template opens the reasoning itself, the reply has only the tag that closes it. */
const withoutReasoning = (text: string) => text.replace(/^.*<\/think>/s, '').replace(/^\s*<think>.*/s, '');

/** Undefined if it is no chat completion. */
export function replyIn(json: unknown): Reply | undefined {
  const { data } = COMPLETION.safeParse(json);
  if (!data) return undefined;
  const [{ message, finish_reason }] = data.choices;
  const content = Array.isArray(message.content)
    ? message.content.flatMap(({ type, text }) => (type === 'text' ? text : [])).join('')
    : (message.content ?? '');
  return { text: withoutReasoning(content), finished: finish_reason !== 'length', tokens: data.usage?.total_tokens };
}

/** The server's own words for a refusal, or else its whole body. */
export const explanationIn = (json: unknown, body: string): string => REFUSAL.safeParse(json).data ?? body.trim();
