/** 64 bits in hexadecimal: FNV-1a over the UTF-16 units, and the same with another multiplier. It is quick, not secure. */
export function shortHash(text: string): string {
  let high = 0x811c9dc5;
  let low = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) {
    high = Math.imul(high ^ text.charCodeAt(i), 0x01000193);
    low = Math.imul(low ^ text.charCodeAt(i), 0x5bd1e995);
  }
  return (high >>> 0).toString(16).padStart(8, '0') + (low >>> 0).toString(16).padStart(8, '0');
}
