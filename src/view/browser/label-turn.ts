// What the server sends the page for labelling.

export interface Range {
  start: number;
  end: number;
}

export interface Mention extends Range {
  type: string;
}

export interface Annotations {
  label?: string;
  labels?: string[];
  spans?: Mention[];
}

export interface Question {
  id: string;
  text: string;
  tokens: Range[];
  guess: Annotations & { choices?: string[] };
  /** For a row of the file: what the file says. */
  inFile?: Annotations;
}

export interface Turn {
  labelsPerRow: 'one' | 'many' | 'none';
  hasSpans: boolean;
  /** All that are in use. */
  labels: string[];
  types: string[];
  question?: Question;
  /** Why there is no question, and whether none will come. */
  message?: string;
  isOver?: boolean;
}
