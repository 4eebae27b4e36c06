import type { CurvePoint } from '../evaluation/answering.js';

const BAR = 40;

/** Accuracy against the share answered, as a bar for each tenth. The bars start at a round figure under the lowest. */
export function plotCurve(curve: readonly CurvePoint[]): string {
  const points = curve.filter((_, i) => curve.length <= 10 || (curve.length - i) % 2 === 1);
  const floor = Math.max(0, 10 * Math.floor(Math.min(...points.map(({ accuracy }) => accuracy)) / 10 - 0.5));
  const lines = points.map(({ answered, accuracy, threshold }) => {
    const bar = '█'.repeat(Math.round((BAR * (accuracy - floor)) / (100 - floor)));
    return `${`${answered.toFixed(0)}%`.padStart(8)}  ${threshold.toFixed(3).padStart(9)}  ${accuracy.toFixed(1).padStart(5)}  ${bar}`;
  });
  return [`answered  threshold  right  (bars from ${floor} to 100)`, ...lines].join('\n');
}
