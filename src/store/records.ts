// The kinds of reference, their bytes, and what damage to one means.
import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { sha256 } from '../base/hash.js';

/** The version of every reference, and of the blobs that it leads to. */
const FORMAT = 5;

/** References of release 0.3.0 and earlier have no checksum. */
const ENVELOPE = z.object({ format: z.int().min(1), value: z.unknown().optional(), sha256: z.string().optional() });

interface Kind {
  /** What mends a damaged one. A kind without it is only a cache or a sign of life, so a damaged one counts as absent. */
  remedy?: (name: string) => string;
  /** It is written so often that its loss to `gc` costs nothing. */
  renewed?: boolean;
}

const rerun = (run: string) => `Run its command again, or: tenfold runs delete ${run}`;

/** By the first part of the key. Any other kind is a record whose damage is an error. */
const KINDS: Record<string, Kind | undefined> = {
  runs: { remedy: rerun },
  outcomes: { remedy: rerun },
  cells: { remedy: rerun },
  models: { remedy: (name) => `Restore it, or: tenfold models delete ${name}` },
  schedules: { remedy: (name) => `Restore it, or: tenfold schedule delete ${name}` },
  firings: { remedy: () => 'The schedule trains afresh when it next runs.' },
  uploads: { remedy: () => 'Resume the run on the machine that has the model.' },
  labelling: { remedy: () => 'Restore it, as it says which answers belong to which file.' },
  feedback: { remedy: () => 'Restore it, or: tenfold gc --also feedback' },
  traffic: {},
  holds: {},
  steps: {},
  replies: {},
  checkpoints: {},
  uses: {},
  requests: {},
  claims: {},
  working: { renewed: true },
  workers: { renewed: true },
  clock: { renewed: true },
};

export const kindOf = (key: string): Kind => KINDS[key.split('/')[0]] ?? { remedy: () => 'Restore it.' };

export class DamagedRecordError extends InputError {
  constructor(readonly key: string) {
    super(`The record ${key} is damaged. ${kindOf(key).remedy?.(key.split('/')[1])}`);
  }
}

/** The record, or the error if it is damaged. Every other failure is thrown. */
export async function orDamage<T>(reading: Promise<T>): Promise<T | DamagedRecordError> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof DamagedRecordError) return error;
    throw error;
  }
}

/** For a caller that makes the record again if it gets none. */
export async function unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
  const record = await orDamage(reading);
  return record instanceof DamagedRecordError ? undefined : record;
}

const checksumOf = (value: unknown) => sha256(JSON.stringify(value));

export function encodeRecord(value: unknown, writer?: string): Uint8Array {
  return Buffer.from(JSON.stringify({ format: FORMAT, value, sha256: checksumOf(value), writer }));
}

function envelopeIn(bytes: Uint8Array) {
  try {
    return ENVELOPE.parse(JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)));
  } catch {
    return undefined;
  }
}

export function decodeRecord(key: string, bytes: Uint8Array): unknown {
  const { format = 0, value, sha256: checksum } = envelopeIn(bytes) ?? {};
  if (format > FORMAT) throw new InputError(`${key} was stored by a later release of Tenfold. Upgrade to open it.`);
  if (value !== undefined && (checksum === undefined || checksum === checksumOf(value))) return value;
  if (kindOf(key).remedy) throw new DamagedRecordError(key);
  return undefined;
}
