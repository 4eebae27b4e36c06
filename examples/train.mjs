// Trains a classifier on rows in memory, and saves it for the page in web/: node examples/train.mjs [FOLDER]
import { fileURLToPath } from 'node:url';
import { train } from 'tenfold';

const model = await train([
  { text: 'where is my parcel', label: 'track' },
  { text: 'my order has not arrived yet', label: 'track' },
  { text: 'when will the courier come', label: 'track' },
  { text: 'can I have a tracking number', label: 'track' },
  { text: 'I want my money back', label: 'refund' },
  { text: 'please refund this order', label: 'refund' },
  { text: 'you charged me twice', label: 'refund' },
  { text: 'how do I send these shoes back', label: 'refund' },
  { text: 'I forgot my password', label: 'account' },
  { text: 'I cannot log in', label: 'account' },
  { text: 'change my e-mail address', label: 'account' },
  { text: 'please delete my profile', label: 'account' },
]);
console.log(model.summary);

const [{ label, probability }] = await model.predict(['has it shipped yet']);
console.log(`"has it shipped yet" is ${label}, with a probability of ${probability.toFixed(2)}.`);

await model.save(process.argv[2] ?? fileURLToPath(new URL('web/model', import.meta.url)), { small: true });
await model.release();
