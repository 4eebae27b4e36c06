// Sentences longer than a network reads at once. Positions here count words, and `lengths` has each word's length.
import type { Range } from '../data/example.js';

/** The furthest end from `start` within `budget`; at least one word on. */
function reach(lengths: readonly number[], start: number, budget: number): number {
  let end = start + 1;
  let used = lengths[start];
  while (end < lengths.length && used + lengths[end] <= budget) used += lengths[end++];
  return end;
}

/** For training: consecutive parts that fit, cut outside mentions unless a mention fills the window. */
export function trainingParts(lengths: readonly number[], tags: readonly string[], window: number): Range[] {
  const parts: Range[] = [];
  for (let start = 0; start < lengths.length; start = parts[parts.length - 1].end) {
    const furthest = reach(lengths, start, window);
    let end = furthest;
    while (end > start && tags[end]?.startsWith('I-')) end--;
    parts.push({ start, end: end > start ? end : furthest });
  }
  return parts;
}

/** For tagging: overlapping windows. Each word is in the `kept` part of exactly one, with context on both sides. */
export function readingWindows(lengths: readonly number[], window: number): (Range & { kept: Range })[] {
  const windows: (Range & { kept: Range })[] = [];
  let start = 0;
  let done = 0;
  while (done < lengths.length) {
    while (reach(lengths, start, window) <= done) start++;
    const end = reach(lengths, start, window);
    const context = end === lengths.length ? 0 : Math.floor((end - done) / 6);
    windows.push({ start, end, kept: { start: done, end: end - context } });
    done = end - context;
    start = done - context;
  }
  return windows;
}
