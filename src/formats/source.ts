import { readFile, stat } from 'node:fs/promises';
import { errorCode } from '../base/errors.js';
import { errorAt } from '../base/messages.js';
import type { Range } from '../data/example.js';
import { assertCount, assertSize, LIMITS } from '../data/limits.js';
import { decode, encoderFor, encodingOf, markLength } from './encoding.js';
import { fileInMemory } from './in-memory.js';

export interface Insertion {
  /** An offset into the decoded text. */
  at: number;
  text: string;
}

/** A chat assistant wraps data in a Markdown fence, and may put a sentence before it. */
const FENCE = /^\s*(?:[^\r\n"{}`]{1,300}[:.!]\s*[\r\n])?```[\w-]* *(?=[\r\n])/;

/** A user's file. Text can be added to it, in its own encoding, without touching the bytes that are there. */
export class Source {
  readonly encoding: string;
  private decoded?: string;
  private inner?: string;
  private encoder?: (text: string) => Uint8Array;

  constructor(
    readonly path: string,
    readonly bytes: Uint8Array = new Uint8Array(),
    encoding?: string,
  ) {
    this.encoding = encodingOf(bytes, encoding);
  }

  /** The text with any fence around it. */
  get whole(): string {
    return (this.decoded ??= decode(this.path, this.bytes, this.encoding));
  }

  get isFenced(): boolean {
    return FENCE.test(this.whole.slice(0, 1000));
  }

  /** What opens a fence is blanked, so that offsets and lines hold, and what closes it is cut off. */
  get text(): string {
    if (this.inner !== undefined) return this.inner;
    const head = FENCE.exec(this.whole.slice(0, 1000))?.[0];
    if (head === undefined) return (this.inner = this.whole);
    const [body, ...rest] = this.whole.slice(head.length).split(/^``` *$/m);
    if (rest.length > 1 || rest[0]?.includes('```'))
      throw errorAt(this.path, undefined, 'the file has several Markdown fences; keep only the data of one');
    return (this.inner = head.replace(/[^\r\n]/g, ' ') + body);
  }

  get lineEnd(): string {
    return /\r\n?|\n/.exec(this.text)?.[0] ?? '\n';
  }

  lines(): string[] {
    const lines = this.text.split(/\r\n?|\n/, LIMITS.lines + 2);
    if (lines.at(-1) === '') lines.pop();
    assertCount(this.path, lines.length, 'lines');
    return lines;
  }

  /** The lines of a format that has a row on each line that is not blank. */
  rowLines(): string[] {
    const lines = this.lines();
    assertCount(this.path, lines.filter((line) => line.trim()).length, 'rows');
    return lines;
  }

  canEncode(text: string): boolean {
    try {
      return decode(this.path, this.encode(` ${text}`), this.encoding) === ` ${text}`;
    } catch {
      return false;
    }
  }

  withLines(lines: readonly string[]): Uint8Array {
    if (lines.length === 0) return this.bytes;
    const end = this.lineEnd;
    const open = this.text !== '' && !/[\r\n]/.test(this.text.slice(-1));
    const text = (open ? end : '') + lines.join(end) + end;
    return this.isFenced
      ? this.withInsertions([{ at: this.text.length, text }])
      : Buffer.concat([this.bytes, this.encode(text)]);
  }

  withInsertions(insertions: readonly Insertion[]): Uint8Array {
    return this.spliced(insertions.map(({ at, text }) => ({ start: at, end: at, text })));
  }

  without(ranges: readonly Range[]): Uint8Array {
    return this.spliced(ranges.map((range) => ({ ...range, text: '' })));
  }

  /** Where each line starts. */
  lineStarts(): number[] {
    return [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  }

  /** Lines count from 1. */
  withLinesChanged(changes: readonly { line: number; change: (content: string) => string }[]): Uint8Array {
    const lines = this.lines();
    const starts = this.lineStarts();
    return this.spliced(
      changes.map(({ line, change }) => {
        const content = lines[line - 1] ?? '';
        const start = starts[line - 1] ?? this.text.length;
        return { start, end: start + content.length, text: change(content) };
      }),
    );
  }

  spliced(edits: readonly (Range & { text: string })[]): Uint8Array {
    let offset = 0;
    let byte = markLength(this.bytes);
    const parts = [this.bytes.subarray(0, byte)];
    for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
      const next = byte + this.encode(this.whole.slice(offset, start)).length;
      parts.push(this.bytes.subarray(byte, next), this.encode(text));
      offset = end;
      byte = next + this.encode(this.whole.slice(start, end)).length;
    }
    return Buffer.concat([...parts, this.bytes.subarray(byte)]);
  }

  private encode(text: string): Uint8Array {
    return (this.encoder ??= encoderFor(this.encoding))(text);
  }
}

const REASONS: Record<string, string> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'no such file or folder',
  EACCES: 'permission to read it is denied',
  EPERM: 'permission to read it is denied',
  EBUSY: 'another program holds it open; close it there',
};

/** The result of reading or listing a user's path; a failure is bad input. */
export async function fromDisk<T>(path: string, operation: Promise<T>): Promise<T> {
  try {
    return await operation;
  } catch (error) {
    const code = errorCode(error);
    if (!code) throw error;
    throw errorAt(path, undefined, REASONS[code] ?? `cannot be read (${code})`);
  }
}

export async function openSource(path: string, encoding?: string): Promise<Source> {
  const held = fileInMemory(path);
  if (held) return new Source(path, held);
  const stats = await fromDisk(path, stat(path));
  if (!stats.isFile()) throw errorAt(path, undefined, 'expected a file here, not a folder, pipe or device');
  assertSize(path, stats.size, LIMITS.fileBytes);
  return new Source(path, await fromDisk(path, readFile(path)), encoding);
}
