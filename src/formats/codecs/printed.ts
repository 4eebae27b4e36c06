// Lists and objects as programs print them: JSON, also with NaN or a trailing comma, and Python's and NumPy's notation.
export type Fields = Record<string, unknown>;

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? (value as unknown[]) : []);

export function scalarText(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
}

export function tryParse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'`;
/** NumPy's wrappers, which are passed over, or one token. */
const TOKEN = new RegExp(String.raw`[\s,]*(?:(array\(|np\.\w+\(|dtype=[^)]*)|(${STRING}|[\w.+-]+|\S))`, 'gy');
const WORDS = new Map(Object.entries({ None: 'null', nan: 'null', NaN: 'null', True: 'true', False: 'false' }));
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

function pythonString(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(x[\da-f]{2}|u[\da-f]{4}|U000[\da-f]{5}|.)/g, (_, code: string) =>
      code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    );
}

/** The value, or undefined if the text is none. NumPy prints no commas, so they are dropped and put in anew. */
export function parsePrinted(text: string): unknown {
  const strict = tryParse(text);
  if (strict !== undefined) return strict;
  const parts: string[] = [];
  const closers: string[] = [];
  for (const [, wrapper, token] of text.replace(/^\s+|,\s*$/g, '').matchAll(TOKEN)) {
    if (wrapper?.endsWith('(')) closers.push('');
    if (wrapper) continue;
    if (')]}'.includes(token)) {
      const closer = closers.pop();
      if (closer !== '') parts.push(closer ?? token);
      continue;
    }
    if (token !== ':' && !'[{:'.includes(parts.at(-1) ?? '[')) parts.push(',');
    if ('([{'.includes(token)) closers.push(token === '{' ? '}' : ']');
    if (/^["']./s.test(token)) parts.push(tryParse(token) === undefined ? JSON.stringify(pythonString(token)) : token);
    else parts.push(token === '(' ? '[' : (WORDS.get(token) ?? token));
  }
  return tryParse(parts.join(''));
}

/** The list or object that a cell holds, if it holds one. */
export function parseCell(cell: string): unknown {
  if (!/^\s*[[{(]/.test(cell) || !/[\]})]\s*$/.test(cell)) return undefined;
  // Python prints a set in braces.
  return parsePrinted(cell) ?? (/^\{'.*'\}$/s.test(cell) ? parsePrinted(`[${cell.slice(1, -1)}]`) : undefined);
}

function python(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(python).join(', ')}]`;
  if (isObject(value))
    return `{${Object.entries(value)
      .map((entry) => entry.map(python).join(': '))
      .join(', ')}}`;
  if (typeof value !== 'string') return [...WORDS].find(([, json]) => json === String(value))?.[0] ?? String(value);
  return /['"]/.test(value) ? JSON.stringify(value) : `'${JSON.stringify(value).slice(1, -1)}'`;
}

/** Prints values as the first of these cells that holds a string does: as Python, or else as JSON. */
export function printerLike(cells: readonly string[]): (value: unknown) => string {
  const model = cells.find((cell) => /['"]/.test(cell) && parseCell(cell) !== undefined);
  return model && tryParse(model) === undefined ? python : (value) => JSON.stringify(value);
}
