import { batchesOf } from '../../nn/packing.js';

/** The longest text that the generator learns from and writes, in tokens. */
export const PASSAGE_TOKENS = 64;

const SENTENCE_END = /(?<=[.!?])(?= )|(?<=[。！？])/;
/** A word with the space before it, or a few characters of a script written without spaces. */
const PIECE = / ?\S{1,16}/gu;

/** A text's tokens on one line. A long text becomes passages of whole sentences, so each ends where a text could. */
export function passagesOf(text: string, encode: (text: string) => number[]): number[][] {
  const line = ` ${text.replace(/\s+/g, ' ').trim()}`;
  const join = (parts: number[][]) => batchesOf(parts, ({ length }) => length, PASSAGE_TOKENS).map((run) => run.flat());
  return join(
    line.split(SENTENCE_END).flatMap((sentence) => {
      const tokens = encode(sentence);
      return tokens.length <= PASSAGE_TOKENS ? [tokens] : join((sentence.match(PIECE) ?? []).map(encode));
    }),
  );
}

/** The generator's passes over the rows. By default one reads at most so many tokens, drawn afresh and evenly over the classes. */
export const EPOCHS = 4;
export const EPOCH_TOKENS = 8_000;
