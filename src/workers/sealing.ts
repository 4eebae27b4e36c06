// The embedded server cannot tell its callers apart, so a home's client and workers heed only what is sealed with its key.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import {
  ApplicationFailure,
  defaultPayloadConverter,
  type DataConverter,
  type Payload,
  type SerializationContext,
} from '@temporalio/common';
import type { ActivityInterceptorsFactory, WorkerOptions } from '@temporalio/worker';
import { ORDER_HEADER, orderOf } from '../workflows/interceptors.js';

const CIPHER = 'aes-256-gcm';
const TAG = { authTagLength: 16 };
/** What a schedule adds to the id of each workflow that it starts. */
const FIRING_TIME = /-\d{4}-\d\d-\d\dT[\d:]+Z$/;

/** A payload opens only in the workflow or the activity that it was sealed for. */
function addresseeOf(context?: SerializationContext): Buffer {
  const parts = [];
  if (context?.type === 'workflow') parts.push(context.workflowId.replace(FIRING_TIME, ''));
  if (context?.type === 'activity') parts.push(context.workflowId, context.activityId);
  return Buffer.from(JSON.stringify(parts));
}

/** Every payload is JSON or nothing, so the name of its encoding is all of its metadata. */
function seal(key: Uint8Array, { metadata, data }: Payload, context?: SerializationContext): Payload {
  const iv = randomBytes(12);
  const inner = metadata!.encoding;
  const cipher = createCipheriv(CIPHER, key, iv, TAG).setAAD(Buffer.concat([addresseeOf(context), inner]));
  const sealed = Buffer.concat([cipher.update(Buffer.from(data ?? [])), cipher.final()]);
  return { metadata: { encoding: Buffer.from('binary/encrypted'), inner, iv, tag: cipher.getAuthTag() }, data: sealed };
}

function open(key: Uint8Array, { metadata, data }: Payload, context?: SerializationContext): Payload {
  try {
    const { inner, iv, tag } = metadata!;
    const cipher = createDecipheriv(CIPHER, key, iv, TAG).setAAD(Buffer.concat([addresseeOf(context), inner]));
    cipher.setAuthTag(tag);
    return {
      metadata: { encoding: inner },
      data: Buffer.concat([cipher.update(Buffer.from(data ?? [])), cipher.final()]),
    };
  } catch (cause) {
    throw new Error("A payload was not sealed with this home's key.", { cause });
  }
}

export function sealedConverter(key: Uint8Array): DataConverter {
  const onEach = (change: typeof seal) => (payloads: Payload[], context?: SerializationContext) =>
    Promise.resolve(payloads.map((payload) => change(key, payload, context)));
  return { payloadCodecs: [{ encode: onEach(seal), decode: onEach(open) }] };
}

/** No codec sees an activity's name, or an activity that has no arguments. A sealed header vouches for the whole call. */
const onlyAsOrdered: ActivityInterceptorsFactory = ({ info }) => ({
  inbound: {
    execute(input, next) {
      const header = input.headers[ORDER_HEADER] as Payload | undefined;
      if (header && defaultPayloadConverter.fromPayload(header) === orderOf(info.activityType, input.args))
        return next(input);
      throw ApplicationFailure.nonRetryable('No workflow of this home asked for this activity.');
    },
  },
});

export function sealedWorker(key: Uint8Array): Partial<WorkerOptions> {
  return { dataConverter: sealedConverter(key), codecHeaders: true, interceptors: { activity: [onlyAsOrdered] } };
}
