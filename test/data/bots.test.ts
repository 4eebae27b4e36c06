import { dirname, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { writeMarkup } from '../../src/formats/codecs/rasa-markup.js';
import { readDataset, type Dataset } from '../../src/formats/dataset.js';
import { read, save } from './files.js';

const marked = ({ file }: Dataset) => file.rows.map((row) => `${row.labels?.join()}: ${writeMarkup(row)}`);
const kinds = ({ problems }: Dataset) => problems.map(({ kind }) => kind);

describe('Snips', () => {
  const YAML = `---
type: intent
name: travel
slots:
  - name: origin
    entity: city
utterances:
  - from [origin] to [goal:city](Bonn)
  - "[goal] on [day](Monday)"
---
type: entity
name: city
values:
  - [Cologne, Köln]
---
`;
  const EXPECTED = [
    'travel: from [Cologne]{"entity": "city", "role": "origin"} to [Bonn]{"entity": "city", "role": "goal"}',
    'travel: [Köln]{"entity": "city", "role": "goal"} on [Monday](day)',
  ];
  const slot = (text: string, entity: string, name: string) => ({ text, entity, slot_name: name });
  const utterances = [
    { data: [{ text: 'from ' }, slot('Cologne', 'city', 'origin'), { text: ' to' }, slot(' Bonn', 'city', 'goal')] },
    { data: [slot('Köln', 'city', 'goal'), { text: ' on ' }, slot('Monday', 'day', 'day')] },
  ];
  const entities = { city: { data: [{ value: 'Cologne', synonyms: ['Köln'] }] }, 'snips/number': {} };

  test.each([
    ['a.yaml', YAML],
    ['a.json', JSON.stringify({ language: 'en', intents: { travel: { utterances } }, entities })],
  ])('%s has types, roles and synonyms', async (name, content) => {
    const dataset = await read(name, content);
    expect(marked(dataset)).toEqual(EXPECTED);
    expect(dataset.synonyms?.get('köln')).toBe('Cologne');
    expect(dataset.lookups?.map(({ text }) => text)).toEqual(['Cologne', 'Köln']);
  });

  test("a benchmark's file may hold one intent", async () => {
    expect(marked(await read('a.json', JSON.stringify({ travel: utterances })))).toEqual(EXPECTED);
  });

  test.each([
    [YAML.replace('"[goal] on [day](Monday)"', '[goal]'), 'put quotes around it'],
    ['nlu: []\n---\nnlu: []\n', 'a.yaml:2: a second YAML document'],
  ])('other YAML is refused', (content, cause) => expect(read('a.yaml', content)).rejects.toThrow(cause));
});

describe('NLP.js', () => {
  const data = [{ intent: 'travel', utterances: ['to @city, or @city?', 'on @date', 'mail a@b.org'] }];
  const entities = { city: { options: { cologne: ['Cologne'], bonn: ['Bonn'] } } };

  test.each([
    { locale: 'en', data, entities },
    { entities, domains: [{ locale: 'en', data }] },
  ])('placeholders take values in turn, and one without any is dropped', async (corpus) => {
    const dataset = await read('a.json', JSON.stringify(corpus).replace(/}$/, ',}'));
    expect(marked(dataset)).toEqual([
      'travel: to [Cologne](city), or [Bonn](city)?',
      'travel: on',
      'travel: mail a@b.org',
    ]);
    expect(kinds(dataset)).toEqual(['empty-placeholder']);
  });

  test('@ is text in other files', async () => {
    expect((await read('a.json', JSON.stringify({ data }))).examples[1].text).toBe('on @date');
  });
});

test('a Dialogflow agent gives the phrases and entities of its own language', async () => {
  const agent = save('agent.json', '{"language": "en"}');
  const phrase = [
    { text: 'um', meta: '@sys.ignore' },
    { text: ' to ' },
    { text: 'Köln', meta: '@city', alias: 'city' },
  ];
  const files = {
    'intents/go_there.json': { name: 'go/there' },
    'intents/go_there_usersays_de.json': [{ data: [{ text: 'nach Köln' }] }],
    'intents/go_there_usersays_en.json': [{ data: phrase }, { data: [{ text: 'to @city:city' }], isTemplate: true }],
    'entities/city.json': { name: 'city' },
    'entities/city_entries_en.json': [{ value: 'Cologne', synonyms: ['Cologne', 'Köln'] }],
  };
  for (const [name, value] of Object.entries(files)) save(name, JSON.stringify(value), agent);
  for (const path of [dirname(agent), join(dirname(agent), 'intents')]) {
    const dataset = await readDataset(path);
    expect(marked(dataset)).toEqual(['go/there: um to [Köln](city)']);
    expect(dataset.synonyms?.get('köln')).toBe('Cologne');
    expect(kinds(dataset)).toEqual(['skipped-line', 'skipped-file']);
  }
});
