import { TextDecoder } from '@exodus/bytes/encoding.js';
import { errorAt, formatCount } from '../base/messages.js';
import { LIMITS } from '../data/limits.js';
import { assertText, encodingOf, notTextIn } from './encoding.js';

/** A line of JSON may spell each character with six. */
const LONGEST_LINE = 10 * LIMITS.textCharacters;

/** The lines of a stream, as they arrive, in constant memory. */
export async function* linesOf(
  name: string,
  chunks: AsyncIterable<Uint8Array>,
  label?: string,
): AsyncGenerator<string[]> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let rest = '';
  let before = 0;
  let endedInReturn = false;
  const take = (chunk?: Uint8Array) => {
    const encoding = decoder?.encoding ?? encodingOf(chunk ?? new Uint8Array(), label);
    decoder ??= new TextDecoder(encoding, { fatal: true });
    let text;
    try {
      text = decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw notTextIn(name, chunk ?? new Uint8Array(), encoding, before);
    }
    // A chunk may end between the two halves of a line end.
    const fresh = endedInReturn ? text.replace(/^\n/, '') : text;
    endedInReturn = text.endsWith('\r');
    assertText(name, fresh, before);
    const lines = (rest + fresh).split(/\r\n?|\n/);
    rest = lines.pop()!;
    before += lines.length;
    if (rest.length > LONGEST_LINE)
      throw errorAt(
        name,
        before + 1,
        `this line is over ${formatCount(LONGEST_LINE)} characters; put one text on each line`,
      );
    return lines;
  };
  for await (const chunk of chunks) yield take(chunk);
  take();
  if (rest) yield [rest];
}
