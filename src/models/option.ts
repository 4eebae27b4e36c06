// An option is declared once. Its flag, help, grid field, library type and validation follow from that.
import type { z } from 'zod';
import type { BlobId } from '../base/hash.js';
import type { ModelRef, Role } from '../base/pretrained.js';
import type { TaskName } from '../data/tasks/task.js';
import type { ModelName, ModelSpec } from './spec.js';

/** What fixes an option's value for a run. */
export interface Resolver {
  task: TaskName;
  effort: Effort;
  /** Whether the rows are in English. */
  english: boolean;
  /** Whether they are long, as tickets and e-mails are. */
  long?: boolean;
  /** Every option of the run, with the settings that a grid gives this entry. */
  given: Record<string, unknown>;
  /** Fixes a pretrained model by its commit, or a folder or file by its hash. */
  pin: (name: string, role: Role) => Promise<ModelRef>;
  /** Puts a value in the store, as a spec may hold no text or label. */
  save: (value: unknown) => Promise<BlobId>;
  /** Stores a `--generator` that is a file. Undefined if there is no file at that path. */
  generatorFile: (path: string) => Promise<{ file: BlobId } | undefined>;
  /** Another model's spec, with these options or else with the run's. */
  model(name: ModelName, given?: Record<string, unknown>): Promise<ModelSpec>;
  /** The model that labels new rows at this effort. */
  teacher(): Promise<ModelSpec>;
  /** Stops the run before it starts, with this message. */
  refuse: (message: string) => never;
}

export interface Option<Given = unknown, Fixed = unknown> {
  schema: z.ZodType<Given>;
  help: string;
  /** What the help calls its value. A switch has none. */
  value?: string;
  /** Only the command `run` takes it. */
  only?: 'run';
  /** A one-letter flag. */
  short?: string;
  /** The schema of one value in a grid's list, where `schema` takes more than numbers and words. */
  listed?: z.ZodType<string | number>;
  /** It names a file of data, which may be in S3. */
  data?: true;
  /** It names a pretrained part, which workers must be able to fetch. */
  role?: Role;
  /** What a spec holds for it. Without this, it holds the value as given. */
  resolve?(given: Given | undefined, resolver: Resolver): Fixed | Promise<Fixed>;
}

export type Declarations = Record<string, Option>;

export function option<Given, Fixed = Given | undefined>(declared: Option<Given, Fixed>): Option<Given, Fixed> {
  return declared;
}

/** The option with a value for when it is not given. */
export function withDefault<Given>(declared: Option<Given>, usual: Given): Option<Given, Given> {
  return { ...declared, resolve: (given) => given ?? usual };
}

/** The values of some options as a caller gives them, and as a spec holds them. */
export type Given<Declared> = { [Key in keyof Declared]?: Declared[Key] extends Option<infer Value> ? Value : never };
export type Fixed<Declared> = {
  [Key in keyof Declared]: Declared[Key] extends { resolve?(...args: never[]): infer Value } ? Awaited<Value> : never;
};

/** The flag of an option: `perClass` is `--per-class`. */
export function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

export const EFFORTS = ['quick', 'normal', 'best'] as const;
export type Effort = (typeof EFFORTS)[number];
