import type { Settings } from '../base/settings.js';
import { ComputeProcess } from './compute-process.js';

/** As many compute processes as there are activities at once. A workflow gets its last one, which has its models loaded. */
export class ComputePool {
  private readonly members: { process: ComputeProcess; busy: boolean; owner?: string }[];

  constructor(settings: Settings, size: number) {
    this.members = Array.from({ length: size }, () => ({ process: new ComputeProcess(settings), busy: false }));
  }

  /** Starts the first process, so that it loads while the workers do. */
  warmUp(): void {
    this.members[0].process.start();
  }

  async use<T>(owner: string, work: (process: ComputeProcess) => Promise<T>): Promise<T> {
    const idle = this.members.filter(({ busy }) => !busy);
    const member = idle.find((each) => each.owner === owner) ?? idle[0];
    Object.assign(member, { busy: true, owner });
    try {
      return await work(member.process);
    } finally {
      member.busy = false;
      // The one that has been idle longest is taken first.
      this.members.push(...this.members.splice(this.members.indexOf(member), 1));
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.members.map(({ process }) => process.stop()));
  }
}
