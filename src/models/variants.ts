/** The settings that tell a model or an augmenter from others of its name in a grid. */
export type Variant = Record<string, string | number>;

/** A name alone, or with the values to try. */
export type GridEntry<Name> = Name | { name: Name; [setting: string]: unknown };

export interface Named<Name> {
  name: Name;
  variant?: Variant;
}

/** One for each combination of an entry's values. */
export function expand<Name extends string>(entry: GridEntry<Name>): Named<Name>[] {
  if (typeof entry === 'string') return [{ name: entry }];
  const { name, ...lists } = entry;
  return Object.entries(lists as Record<string, (string | number)[]>).reduce<Named<Name>[]>(
    (earlier, [setting, values]) =>
      earlier.flatMap(({ variant }) => values.map((value) => ({ name, variant: { ...variant, [setting]: value } }))),
    [{ name }],
  );
}

/** As in `all (p 0.1, copies 3)`. */
export function titleOf(name: string, variant?: Variant): string {
  const settings = Object.entries(variant ?? {}).map((pair) => pair.join(' '));
  return settings.length > 0 ? `${name} (${settings.join(', ')})` : name;
}
