import { rowOf, type Floats, type Tensors } from './values.js';

/**
 * Moves a layer's LoRA adapter, if `trained` has one, into its `weight [out, in]`. `name` is the weight's in its
 * checkpoint, where it may have the prefix of a task's head.
 */
export function mergeAdapter(name: string, weight: Floats, trained: Tensors): void {
  if (!name.endsWith('.weight')) return;
  const whole = name.slice(0, -'.weight'.length);
  const layer = [whole, whole.replace(/^\w+\./, '')].find((each) => trained.has(`${each}.lora_down`));
  if (!layer) return;
  const down = trained.get(`${layer}.lora_down`)!.data;
  const up = trained.get(`${layer}.lora_up`)!;
  const [rank, outputs] = up.shape;
  for (let output = 0; output < outputs; output++) {
    const row = rowOf(weight, output);
    const column = Float32Array.from({ length: rank }, (_, r) => up.data[r * outputs + output]);
    for (let input = 0; input < row.length; input++) {
      let change = 0;
      for (let r = 0; r < rank; r++) change += down[input * rank + r] * column[r];
      row[input] += change;
    }
  }
  trained.delete(`${layer}.lora_down`);
  trained.delete(`${layer}.lora_up`);
}
