import type { z } from 'zod';

export interface Fault {
  path: PropertyKey[];
  message: string;
  /** The path ends in a key that the schema does not have. */
  unknownKey?: boolean;
}

/** zod's issues, one for each wrong value or key. Of "a name or an object", the one that was meant is reported. */
export function faultsOf(issues: readonly z.core.$ZodIssue[], above: PropertyKey[] = []): Fault[] {
  return issues.flatMap((issue): Fault[] => {
    const path = [...above, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({ path: [...path, key], message: 'is not an option', unknownKey: true }));
    }
    if (issue.code !== 'invalid_union' || issue.message !== 'Invalid input') return [{ path, message: issue.message }];
    const [asName, asObject] = issue.errors;
    const isObject = !asObject.some(({ code, path }) => code === 'invalid_type' && path.length === 0);
    return faultsOf(isObject ? asObject : asName, path);
  });
}
