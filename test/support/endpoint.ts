import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface Asked {
  path: string;
  authorization?: string;
  model?: string;
  prompt: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}

export type Answer = (response: ServerResponse, asked: Asked) => unknown;

export const saying =
  (content: string, finish_reason = 'stop'): Answer =>
  (response) =>
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason }] }));

/** Writes each example of the prompt again with a word more, under its class if the prompt asks for that. */
export const paraphrasing: Answer = (response, asked) => {
  const { prompt } = asked;
  const headings = prompt.match(/^.*(?= \(\d+\)$)/gm);
  const lines = Array.from(prompt.matchAll(/^(.*)\n((?: {2}> .*\n)+)/gm)).flatMap(([, title, quoted]) => {
    const examples = quoted.match(/(?<=^ {2}> ).*/gm)!;
    const rows = ['today', 'again', 'please'].flatMap((word) => examples.map((text) => `- ${text} ${word}`));
    const label = headings?.find((each) => title === each || title.startsWith(`${each}: `));
    if (!title) return rows;
    return label ? [`## ${label}`, ...rows] : [];
  });
  return saying(`Here you are:\n${lines.join('\n')}`)(response, asked);
};

/** Answers for each text of a judge's prompt. */
export const judging =
  (rulingOn: (text: string) => object): Answer =>
  (response, asked) => {
    const texts = asked.prompt.match(/^\{"id".*/gm)!.map((line) => JSON.parse(line) as { id: number; text: string });
    return saying(texts.map(({ id, text }) => JSON.stringify({ id, ...rulingOn(text) })).join('\n'))(response, asked);
  };

/** An OpenAI-compatible server that gives the answers of `script` in turn, and then `usual`. */
export async function mockEndpoint(usual: Answer, script: Answer[] = []) {
  const state = { usual, requests: [] as Asked[] };
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      const { model, messages } = body as { model?: string; messages: { content: string }[] };
      const asked = {
        path: request.url!,
        authorization: request.headers.authorization,
        model,
        prompt: messages[0].content,
        headers: request.headers,
        body: body as Asked['body'],
      };
      (script[state.requests.push(asked) - 1] ?? state.usual)(response, asked);
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return Object.assign(state, { url, close: () => server.close().closeAllConnections() });
}
