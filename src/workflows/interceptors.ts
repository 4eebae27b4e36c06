// The workflows' side of sealing.ts. It is bundled with them, and runs in their sandbox.
import { ApplicationFailure, defaultPayloadConverter } from '@temporalio/common';
import type { WorkflowInterceptors } from '@temporalio/workflow';

export const ORDER_HEADER = 'tenfold-order';

export const orderOf = (activity: string, args: unknown[]) => JSON.stringify([activity, args]);

export const interceptors = (): WorkflowInterceptors => ({
  inbound: [
    {
      execute(input, next) {
        if (input.args.length > 0) return next(input);
        throw ApplicationFailure.nonRetryable('A workflow with no input has nothing to show who started it.');
      },
    },
  ],
  outbound: [
    {
      scheduleActivity(input, next) {
        const order = defaultPayloadConverter.toPayload(orderOf(input.activityType, input.args));
        return next({ ...input, headers: { ...input.headers, [ORDER_HEADER]: order } });
      },
    },
  ],
});
