// What OpenAI-compatible servers send back, in the forms that they really use.
import { z } from 'zod';

const PARTS = z.array(z.object({ type: z.string().optional(), text: z.string().optional() }));

const COMPLETION = z.object({
  choices: z
    .array(
      z.object({
        message: z.object({ content: z.union([z.string(), PARTS]).nullish() }).optional(),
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
  /** A content filter gave no reply. */
  refused?: true;
}

/** Where a chat template opens the reasoning itself, the reply has only the tag that closes it. */
const withoutReasoning = (text: string) => text.replace(/^.*<\/think>/s, '').replace(/^\s*<think>.*/s, '');

/** Undefined if it is no chat completion. */
export function replyIn(json: unknown): Reply | undefined {
  const { data } = COMPLETION.safeParse(json);
  if (!data) return undefined;
  const [{ message, finish_reason }] = data.choices;
  const reason = String(finish_reason);
  // Gemini adds its cause to the reason, and leaves the message out.
  const isStopped = reason.startsWith('content_filter');
  if (!message && !isStopped && reason !== 'length') return undefined;
  const content = Array.isArray(message?.content)
    ? message.content.flatMap(({ type, text }) => (type === 'text' ? text : [])).join('')
    : (message?.content ?? '');
  const text = withoutReasoning(content);
  const tokens = data.usage?.total_tokens;
  if (isStopped && !text.trim()) return { text, finished: true, tokens, refused: true };
  // Mistral says `model_length` where the context is full.
  return { text, finished: !isStopped && !reason.endsWith('length'), tokens };
}

/** In the words of Azure and Anthropic, of OpenAI, and of OpenRouter, whose status is 403. */
const FILTERED = /content[_ ](filter|management|policy)|invalid_prompt|requires moderation/i;

export const isFiltered = (status: number, body: string) => [400, 403].includes(status) && FILTERED.test(body);

/** Gemini puts the wait of a 429 in its body. */
export function pauseMsIn(body: string): number | undefined {
  const [, seconds] = /(?:"retryDelay":\s*"|retry in )([\d.]+)s/i.exec(body) ?? [];
  return 1000 * Number(seconds) || undefined;
}

/** The server's own words for a refusal, or else its whole body. */
export const explanationIn = (json: unknown, body: string): string => REFUSAL.safeParse(json).data ?? body.trim();
