import { formatCount, place } from '../base/messages.js';

export interface Problem {
  /** An error stops `augment` and `run`. */
  severity: 'error' | 'warning' | 'note';
  kind: string;
  /** Starts with the file and, where there is one, the line. Safe to print. */
  message: string;
  count?: number;
}

/** Gathers faults into one problem of each kind, which describes the first case and counts them all. */
export class ProblemList {
  constructor(
    private readonly path: string,
    private readonly kinds = new Map<string, Problem & { count: number; lines: number[] }>(),
  ) {}

  /** The same list, for the problems of another file. */
  about(path: string): ProblemList {
    return new ProblemList(path, this.kinds);
  }

  add(severity: Problem['severity'], kind: string, at: { line?: number; file?: string }, describe: () => string): void {
    const known = this.kinds.get(kind);
    if (!known) {
      const message = `${place(at.file ?? this.path, at.line)}: ${describe()}`;
      this.kinds.set(kind, { severity, kind, message, count: 1, lines: [] });
      return;
    }
    known.count++;
    if (at.line !== undefined && !at.file && known.lines.length < 4 && !known.lines.includes(at.line)) {
      known.lines.push(at.line);
    }
  }

  list(): Problem[] {
    return Array.from(this.kinds.values(), ({ lines, ...problem }) => {
      if (problem.count === 1) return problem;
      const next = lines.length > 0 ? `; next at line ${lines.join(', ')}` : '';
      return { ...problem, message: `${problem.message} (${formatCount(problem.count)} in all${next})` };
    });
  }
}
