import { expect, test } from '@jest/globals';
import { joinTokens } from '../../src/formats/codecs/tags.js';
import { findPersonalData } from '../../src/privacy/personal-patterns.js';
import { withStandIns } from '../../src/privacy/stand-ins.js';
import { labelled, mentionsIn, tagged } from './files.js';

test.each([
  ['write to', 'jo.doe+x@mail.test', 'email'],
  ['write to', 'jo . doe @ post . co . uk', 'email'],
  ['write to', 'jürgen@müller-bau.test', 'email'],
  ['it is', '(212) 867-5309', 'phone'],
  ['it is', '( 212 ) 867 - 5309', 'phone'],
  ['it is', '212.867.5309', 'phone'],
  ['it is', '2128675309', 'phone'],
  ['it is', '867-5309', 'phone'],
  ['it is', '+44 (0)20 7946 0958', 'phone'],
  ['it is', '+1 212 867 5000', 'phone'],
  ['it is', '+33.612345678', 'phone'],
  ['it is', '06.12.34.56.78', 'phone'],
  ['it is', '030/12345678', 'phone'],
  ['call me on', '612 345 678', 'phone'],
  ['電話は', '０９０－１２３４－５６７８', 'phone'],
  ['it is', '4111 1111 1111 1111', 'card'],
  ['it is', '4111111111111111', 'card'],
  ['it is', '3782 - 822463 - 10005', 'card'],
  ['it is', 'DE89 3704 0044 0532 0130 00', 'account'],
  ['it is', 'gb29nwbk60161331926819', 'account'],
  ['my account number is', '12345678', 'account'],
  ['sort code', '20-45-77', 'account'],
  ['it is', '078-05-1120', 'account'],
])('%s %s is found and replaced', (before, value, kind) => {
  const text = `${before} ${value} to me.`;
  expect(findPersonalData(text)).toEqual([{ kind, start: before.length + 1, end: before.length + 1 + value.length }]);
  const [{ text: replaced }] = withStandIns([labelled(text, 'a')]);
  expect(replaced).toMatch(new RegExp(`^${before} .+ to me\\.$`));
  expect(replaced).not.toContain(value.slice(0, -1));
});

test.each([
  'pay $1,234,567.89 or 1 000 000 or 25000000 euros',
  'on 2021-04-22 10:30:15 or 22.04.2021 or 4/22/2021',
  'flight UA 1234 at 1030 1245',
  'Ping 192.168.100.200 or 10 . 100 . 100 . 1',
  'from 1999-2004, in 2019 2020 2021 2022, pages 100-1200',
  'Cell Biol . 121 761 - 774 and Chem . 273 , 22068 - 22074',
  'pi is 3.14159265358979',
  'order number 1234567890',
  'my account balance is 1250000',
  'card ending in 4321',
  'meet @ noon . then go, thanks @jo.doe',
])('"%s" stays', (text) => {
  expect(findPersonalData(text)).toEqual([]);
});

test('spans and tokens follow the stand-in, and one value gets one stand-in', () => {
  const { text, tokens } = joinTokens(['jo', '@', 'post', '.', 'org', 'in', 'Bonn']);
  const split = { ...tagged('[jo @ post . org](mail) in [Bonn](city)'), text, tokens };
  const [first, second] = withStandIns([split, tagged('😀 [JO@post.org](mail)')]);
  const words = first.tokens?.map(({ start, end }) => first.text.slice(start, end)) ?? [];
  expect(words.slice(1)).toEqual(['@', 'example', '.', 'com', 'in', 'Bonn']);
  expect(mentionsIn(first)).toEqual([`${words[0]} @ example . com/mail`, 'Bonn/city']);
  expect(mentionsIn(second)).toEqual([`${words[0]}@example.com/mail`]);
  expect(withStandIns([split])).toEqual([first]);
});
