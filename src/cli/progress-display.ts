import { formatDuration } from '../base/messages.js';
import type { Observer } from '../client/events.js';
import type { StepProgress } from '../runs/progress.js';
import { printNote } from './output.js';

const BAR_WIDTH = 20;
const PLAIN_INTERVAL_MS = 10_000;
const REDRAW_INTERVAL_MS = 100;

/** One line that redraws itself on a terminal. Elsewhere, a plain line for each step and every ten seconds. */
export class ProgressDisplay {
  private title?: string;
  /** The step's first known fraction. A resumed step does not start at zero. */
  private origin?: { fraction: number; at: number };
  private shownAt = 0;
  private drawn = false;

  constructor(
    private readonly stream: Pick<NodeJS.WriteStream, 'write' | 'isTTY' | 'columns'> = process.stderr,
    private readonly now = () => Date.now(),
  ) {}

  update({ title, fraction }: StepProgress): void {
    const at = this.now();
    const isNew = title !== this.title;
    if (isNew || (fraction ?? 1) < (this.origin?.fraction ?? 0)) this.origin = undefined;
    this.title = title;
    if (fraction !== undefined) this.origin ??= { fraction, at };
    if (!isNew && at - this.shownAt < (this.stream.isTTY ? REDRAW_INTERVAL_MS : PLAIN_INTERVAL_MS)) return;
    this.shownAt = at;

    const parts = [title];
    if (fraction !== undefined && this.origin) {
      const filled = Math.floor(fraction * BAR_WIDTH);
      if (this.stream.isTTY) parts.push('█'.repeat(filled).padEnd(BAR_WIDTH, '░'));
      parts.push(`${Math.floor(100 * fraction)}%`);
      const rate = (fraction - this.origin.fraction) / ((at - this.origin.at) / 1000);
      if (rate > 0 && fraction < 1) parts.push(`${formatDuration((1 - fraction) / rate)} left`);
    }
    const line = parts.join('  ');
    this.drawn = this.stream.isTTY;
    this.stream.write(this.drawn ? `\r\x1b[K${line.slice(-((this.stream.columns || 80) - 1))}` : `${line}\n`);
  }

  note(message: string): void {
    this.clear();
    printNote(message);
  }

  clear(): void {
    if (this.drawn) this.stream.write('\r\x1b[K');
    this.drawn = false;
  }
}

/** Shows the notes and the progress of some work, and clears the line when it ends. */
export async function withProgress<T>(work: (observer: Observer) => Promise<T>): Promise<T> {
  const display = new ProgressDisplay();
  try {
    return await work({ note: (message) => display.note(message), progress: (step) => display.update(step) });
  } finally {
    display.clear();
  }
}
