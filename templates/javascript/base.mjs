// Predicts with the model in this folder: node predict.mjs TEXT...  or with one text a line on stdin.
// From a program: import { predict } from './predict.mjs'. README.md names the packages that it needs, if any.

/** A reader takes a member of the manifest and the model. It returns a function from rows to the scores of each. */
export const READERS = {};
/** A head takes a row, its scores, a scaling, a threshold and the model. It returns its part of the prediction. */
export const HEADS = {};

/** Undefined in a browser. It is not an import, so that bundlers leave it alone. */
export const builtin = (name) => globalThis.process?.getBuiltinModule?.(`node:${name}`);

export const urlOf = (name) => new URL(name, import.meta.url);

export async function readBeside(name) {
  const url = urlOf(name);
  if (url.protocol === 'file:') return builtin('fs/promises').readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave status ${response.status}`);
  return response.arrayBuffer();
}

export const jsonOf = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

export async function sha256(bytes) {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** The manifest, with its patterns, and with a function that gives a file if it is as it was exported. */
export async function openFolder(read) {
  const manifest = jsonOf(await read('tenfold.json'));
  async function checked(name) {
    const content = await read(name);
    const bytes = ArrayBuffer.isView(content) ? content : new Uint8Array(content);
    // A page on plain HTTP has no crypto.subtle.
    if (crypto.subtle && (await sha256(bytes)) !== manifest.checksums[name])
      throw new Error(`${name} is damaged; copy or export the model again`);
    return bytes;
  }
  const sources = Object.entries(jsonOf(await checked('patterns.json')));
  const patterns = Object.fromEntries(sources.map(([name, source]) => [name, new RegExp(source, 'gu')]));
  return { ...manifest, checked, patterns, synonyms: new Map(manifest.hashedSynonyms) };
}

/** 64 bits in hexadecimal: FNV-1a over the UTF-16 units, and the same with another multiplier. It is quick, not secure. */
export function shortHash(text) {
  let high = 0x811c9dc5;
  let low = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) {
    high = Math.imul(high ^ text.charCodeAt(i), 0x01000193);
    low = Math.imul(low ^ text.charCodeAt(i), 0x5bd1e995);
  }
  return (high >>> 0).toString(16).padStart(8, '0') + (low >>> 0).toString(16).padStart(8, '0');
}

export const rangesOf = (text, pattern) =>
  Array.from(text.matchAll(pattern), ({ index, 0: word }) => ({ start: index, end: index + word.length }));

export const tokensOf = ({ text, tokens }, model) => tokens ?? rangesOf(text, model.patterns.token);

export const wordsOf = (row, model) => tokensOf(row, model).map(({ start, end }) => row.text.slice(start, end));

/** A function that gives the numbers of a tensor in a safetensors file, and the JSON that was saved with them. */
export function readTensors(bytes) {
  const start = 8 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const header = jsonOf(bytes.subarray(8, start));
  function tensor(name) {
    const { dtype, shape, data_offsets } = header[name];
    const { buffer } = new Uint8Array(bytes.subarray(start + data_offsets[0], start + data_offsets[1]));
    if (dtype === 'F32') return new Float32Array(buffer);
    const values = new Float32Array(new Int8Array(buffer));
    tensor(`${name}.scales`).forEach((scale, row) => {
      for (let i = row * shape[1]; i < (row + 1) * shape[1]; i++) values[i] *= scale;
    });
    return values;
  }
  return { tensor, info: JSON.parse(header.__metadata__.info) };
}

export const rowOf = (values, row, width) => values.subarray(row * width, (row + 1) * width);

export function addTo(total, values, weight = 1) {
  for (let i = 0; i < total.length; i++) total[i] += weight * values[i];
  return total;
}

/** Two sums at once, so that neither waits for the other's additions. */
export function dot(a, b) {
  let even = 0;
  let odd = 0;
  let i = 0;
  for (; i + 1 < a.length; i += 2) {
    even += a[i] * b[i];
    odd += a[i + 1] * b[i + 1];
  }
  return even + odd + (i < a.length ? a[i] * b[i] : 0);
}
