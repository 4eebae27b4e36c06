import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { utf16fromString } from '@exodus/bytes/utf16.js';
import { utf8fromString } from '@exodus/bytes/utf8.js';
import { InputError } from '../base/errors.js';
import { errorAt, quoted } from '../base/messages.js';

const MULTIBYTE = ['big5', 'euc-jp', 'euc-kr', 'gb18030', 'gbk', 'iso-2022-jp', 'shift_jis'];

/** The Encoding Standard's name for the file's encoding. As there, a byte-order mark outranks the label. */
export function encodingOf(bytes: Uint8Array, label = 'utf-8'): string {
  const name = normalizeEncoding(label) ?? normalizeEncoding(label.replace(/[-_]/g, ''));
  if (!name || name === 'replacement') {
    throw new InputError(`--encoding ${quoted(label)} is unknown; try utf-8, utf-16le, windows-1252 or shift_jis`);
  }
  return getBOMEncoding(bytes) ?? name;
}

const lineOf = (text: string, mark: string) => text.slice(0, text.indexOf(mark)).split(/\r\n?|\n/).length;

/** The error for bytes that do not decode, after `before` lines that did. */
export function notTextIn(path: string, bytes: Uint8Array, encoding: string, before = 0): InputError {
  return errorAt(
    path,
    before + lineOf(new TextDecoder(encoding).decode(bytes), '\ufffd'),
    `this is not ${encoding} text; name the file's encoding, as in --encoding windows-1252 (for Excel and Latin-1), or save it as UTF-8`,
  );
}

export function assertText(path: string, text: string, before = 0): void {
  if (!text.includes('\0')) return;
  const fault = 'this line holds a NUL character; remove it, or try --encoding utf-16le if the file is text at all';
  throw errorAt(path, before + lineOf(text, '\0'), fault);
}

/** The text without its byte-order mark. */
export function decode(path: string, bytes: Uint8Array, encoding: string): string {
  let text;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw notTextIn(path, bytes, encoding);
  }
  assertText(path, text);
  return text;
}

/** The function throws if the encoding lacks one of the characters. */
export function encoderFor(encoding: string): (text: string) => Uint8Array {
  if (encoding === 'utf-8') return (text) => utf8fromString(text);
  if (encoding === 'utf-16le') return (text) => utf16fromString(text, 'uint8-le');
  if (encoding === 'utf-16be') return (text) => utf16fromString(text, 'uint8-be');
  return MULTIBYTE.includes(encoding) ? createMultibyteEncoder(encoding) : createSinglebyteEncoder(encoding);
}

export function markLength(bytes: Uint8Array): number {
  const encoding = getBOMEncoding(bytes);
  return encoding ? encoderFor(encoding)('\ufeff').length : 0;
}
