/** The options that belong to a model or an augmenter. In a grid, each can have a list of values. */
export interface MethodSettings {
  encoder?: string;
  vectors?: string;
  generator?: string;
  generatorModel?: string;
  generatorEpochs?: number;
  maskedModel?: string;
  perClass?: number | [label: string, count: number][];
  mentions?: string;
  p?: number;
  copies?: number;
}

export type Setting = keyof MethodSettings;

/** The settings that tell a model or an augmenter from others of its name in a grid. */
export type Variant = Partial<Record<Setting, string | number>>;

/** A name alone, or with the values to try. */
export type Entry<Name> = Name | ({ name: Name } & { [Key in Setting]?: (string | number)[] });

export interface Method<Name> {
  name: Name;
  variant?: Variant;
}

/** One method for each combination of an entry's values. */
export function expand<Name extends string>(entry: Entry<Name>): Method<Name>[] {
  if (typeof entry === 'string') return [{ name: entry }];
  const { name, ...lists } = entry;
  return Object.entries(lists).reduce<Method<Name>[]>(
    (methods, [setting, values]) =>
      methods.flatMap(({ variant }) => values.map((value) => ({ name, variant: { ...variant, [setting]: value } }))),
    [{ name }],
  );
}

/** As in `all (p 0.1, copies 3)`. */
export function titleOf(name: string, variant?: Variant): string {
  const settings = Object.entries(variant ?? {}).map((pair) => pair.join(' '));
  return settings.length > 0 ? `${name} (${settings.join(', ')})` : name;
}
