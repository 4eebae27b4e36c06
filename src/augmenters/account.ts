/** What became of one class's candidates: generated = dropped + given + kept - taken. */
export interface ClassAccount {
  label: string;
  wanted: number;
  generated: number;
  /** By reason. */
  dropped: Record<string, number>;
  /** Written for this class, and kept in another. */
  given: number;
  /** Written for another class, and kept in this one. */
  taken: number;
  kept: number;
}

/** An augmenter's report on its work. */
export interface Account {
  /** All rows added. */
  added: number;
  /** For generated rows. */
  classes?: ClassAccount[];
  notes: string[];
}
