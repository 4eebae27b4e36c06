// The real GPU path, on a software Vulkan driver.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { readSettings } from '../../src/base/settings.js';
import { checkOwnDevices } from '../../src/client/own-devices.js';
import { adapterIn } from '../../src/nn/webgpu/adapter.js';
import { dot } from '../../src/nn/values.js';
import type { Device } from '../../src/base/device.js';
import { until } from '../support/cli.js';
import { TAGGER_RUN } from '../support/data.js';
import { expectClose } from '../support/numbers.js';
import { Project } from '../support/project.js';
import { scratchFolders } from '../support/scratch.js';
import { softwareGpu } from '../support/software-gpu.js';
import { WorkerProcess } from '../support/team.js';
import type { Comparison } from './compare.js';

const scratch = scratchFolders();
/** conda-forge has the driver for Linux alone. */
const onLinux = process.platform === 'linux' ? describe : describe.skip;

test('an adapter is named by the logs, and one with no name does not pass for a GPU', () => {
  const opened = (name: string) => `[Vulkan Loader] DRIVER: Using "${name}" with driver: "libvulkan.so"\n`;
  expect(adapterIn(opened('NVIDIA H100'), 'linux')).toEqual({ name: 'NVIDIA H100', software: false });
  expect(adapterIn(opened('SwiftShader Device (Subzero)'), 'linux').software).toBe(true);
  expect(adapterIn('', 'linux').software).toBe(true);
  expect(adapterIn('', 'win32').software).toBe(true);
});

onLinux('beside the CPU', () => {
  let found: Comparison;
  beforeAll(async () => {
    const env = { ...process.env, ...(await softwareGpu()) };
    const program = ['--import', 'tsx', 'test/gpu/compare.ts', scratch()];
    const { stdout } = await promisify(execFile)(process.execPath, program, { env, maxBuffer: 2 ** 26 });
    found = JSON.parse(stdout) as Comparison;
  });

  test.each(['bert', 'modern-bert', 'gpt2', 'qwen3'])('%s has the same gradients', (name) => {
    const cpu = Float32Array.from(found.cpu.gradients[name]);
    const gpu = Float32Array.from(found.gpu.gradients[name]);
    expect(dot(cpu, gpu) / Math.sqrt(dot(cpu, cpu) * dot(gpu, gpu))).toBeGreaterThan(0.999);
    expect(dot(gpu, gpu) / dot(cpu, cpu)).toBeCloseTo(1, 3);
  });

  test('the optimiser in the graph takes the same steps, also after a checkpoint', () => {
    expect(found.cpu.losses[3]).toBeLessThan(0.9 * found.cpu.losses[0]);
    expectClose(found.gpu.losses, found.cpu.losses, 1e-3);
  });

  test('the cache on the device gives the same samples', () => {
    expect(Object.keys(found.gpu.samples)).toEqual(['gpt2', 'qwen3']);
    expect(found.gpu.samples).toEqual(found.cpu.samples);
  });

  test('all arithmetic is on the device, and a step moves only its batch', () => {
    expect(found.onDevice).toEqual(expect.arrayContaining(['Gemm', 'MatMul', 'Softmax', 'TopK']));
    // The numbers of the likeliest tokens.
    expect(found.onCpu).toEqual(['Cast']);
    expect(found.stepBytes).toBeLessThan(1.1 * found.batchBytes);
  });
});

onLinux('as a user', () => {
  const workers: WorkerProcess[] = [];
  let project: Project;
  const worker = (...flags: string[]) => workers[workers.push(new WorkerProcess(project, flags)) - 1].ready();
  const stepsOf = ({ log }: WorkerProcess) => log.flatMap(({ activityType }) => activityType ?? []);

  beforeAll(async () => (project = await new Project(scratch(), await softwareGpu()).withTemporal()));
  afterAll(() => Promise.all(workers.map((each) => each.stop())));

  /** What a run on a device says before it starts, with some variables changed. */
  async function notesOf(device: Device, changes: Record<string, string> = {}): Promise<string[]> {
    const env = { ...process.env, ...project.env, ...changes };
    const { specs } = await project.runner.plan('run', project.at('train.csv'), { device });
    const notes: string[] = [];
    const replaced = jest.replaceProperty(process, 'env', env);
    await checkOwnDevices(readSettings(env), specs, { note: (note) => notes.push(note) }).finally(() =>
      replaced.restore(),
    );
    return notes;
  }

  test.each([
    [{ TENFOLD_SOFTWARE_GPU: '' }, /found no GPU, only llvmpipe.*TENFOLD_SOFTWARE_GPU=1/],
    [{ VK_ICD_FILENAMES: 'absent.json' }, /--device webgpu cannot be used: no adapter was found/],
  ])('a run is refused with %j', (changes, message) => expect(notesOf('webgpu', changes)).rejects.toThrow(message));

  test('a run on the CPU tells of an adapter that could serve', async () => {
    expect(await notesOf('cpu')).toEqual([expect.stringMatching(/on the CPU. To use llvmpipe.*, add --device webgpu/)]);
    expect(await notesOf('cpu', { TENFOLD_SOFTWARE_GPU: '' })).toEqual([]);
  });

  test('a worker fine-tunes, generates, classifies and tags, and another takes over when it is killed', async () => {
    const [cpu, first] = await Promise.all([worker(), worker('--device', 'webgpu')]);
    expect(first.log).toContainEqual(expect.objectContaining({ adapter: expect.stringContaining('llvmpipe') }));
    const outcomes = () => project.refs<{ state: string }>('outcomes').map(({ state }) => state);
    const detach = (...args: string[]) => project.json(...args, '--device', 'webgpu', '--detach');
    await detach(
      'run',
      'train.csv',
      '--dev',
      'dev.csv',
      '--test',
      'test.csv',
      '--model',
      'svm',
      '--augmenter',
      'distillation',
      '--per-class',
      '2',
    );
    await until(() => outcomes().length === 1, first.ended);
    expect(stepsOf(first)).toEqual(expect.arrayContaining(['fineTune', 'generate', 'train', 'infer']));

    await detach(...TAGGER_RUN);
    await until(() => project.refs('checkpoints').length > 0, first.ended);
    await first.stop('SIGKILL');
    const second = await worker('--device', 'webgpu');
    await until(() => outcomes().length === 2, second.ended);
    expect(outcomes()).toEqual(['finished', 'finished']);
    expect(stepsOf(second)).toContain('train');
    expect(stepsOf(cpu)).not.toContain('fineTune');

    const tagged = (device: string) =>
      project.json<{ spans: { text: string; probability: number }[] }[]>(
        'predict',
        'latest',
        'we fly to Bonn',
        '--device',
        device,
      );
    const [[onCpu], [onGpu]] = await Promise.all([tagged('cpu'), tagged('webgpu')]);
    expect(onGpu.spans).toMatchObject([{ text: 'Bonn', probability: expect.closeTo(onCpu.spans[0].probability, 4) }]);
  });
});
