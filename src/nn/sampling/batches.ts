import { groupBy, range } from '../../base/collections.js';

/** A prompt without the start that all have in common, and the numbers of the requests that continue it. */
export interface Prompt {
  tokens: number[];
  requests: number[];
}

/** Prompts are read at once, and the states of more tokens would only take memory. */
const MOST_PROMPT_TOKENS = 1536;

/** The start that all prompts share. Each keeps a last token of its own, whose scores give its first draw. */
export function commonStart(prompts: readonly number[][]): number[] {
  const [first] = prompts;
  let length = 0;
  while (prompts.every((prompt) => length < prompt.length - 1 && prompt[length] === first[length])) length++;
  return first.slice(0, length);
}

/** Batches of up to `mostRows` requests, whose prompts and `maxTokens` for each come to at most `room` tokens. */
export function planBatches(
  prompts: readonly number[][],
  maxTokens: number,
  room: number,
  mostRows: number,
): Prompt[][] {
  const groups = [...groupBy(range(prompts.length), (i) => prompts[i].join()).values()];
  // Longest first, so that those of a batch are about as long as its first.
  groups.sort((a, b) => prompts[b[0]].length - prompts[a[0]].length);
  const batches: Prompt[][] = [];
  let rows = 0;
  for (const group of groups) {
    const tokens = prompts[group[0]];
    const most = Math.max(1, Math.min(mostRows, Math.floor((room - tokens.length) / maxTokens)));
    for (let first = 0; first < group.length; first += most) {
      const requests = group.slice(first, first + most);
      const last = batches.at(-1);
      const padded = last ? (last.length + 1) * last[0].tokens.length : Infinity;
      rows += requests.length;
      if (rows > mostRows || padded > MOST_PROMPT_TOKENS || padded + rows * maxTokens > room) {
        batches.push([]);
        rows = requests.length;
      }
      batches[batches.length - 1].push({ tokens, requests });
    }
  }
  return batches;
}
