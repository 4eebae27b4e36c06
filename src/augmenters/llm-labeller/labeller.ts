// Has a language model label some texts, with the labelled rows that are nearest to them in its prompt.
import type { Text } from '../../data/example.js';
import type { Chat } from '../../llm/chat.js';
import { roughTokens, type Use } from '../../llm/use.js';
import { batchesOf } from '../../nn/packing.js';
import { BATCH, NEAREST } from './entry.js';
import { answersIn, promptFor, schemaFor, type Guide, type LlmAnswer, type Shown } from './questions.js';

type Nearest<Row> = (text: string, count: number) => Promise<Row[]>;

export const batchesToLabel = <Row extends Text>(rows: Row[]) =>
  batchesOf(rows, ({ text }) => Math.max(roughTokens(text), BATCH.tokens / BATCH.texts), BATCH.tokens);

export class Labeller {
  readonly use: Use = { requests: 0, tokens: 0 };
  /** A small model keeps to the form only if its server holds it to a schema. */
  private needsSchema = false;

  constructor(private readonly chat: Chat) {}

  /** An answer is undefined if it cannot be used. `shown` are the rows that the model saw. */
  async label<Row extends Shown>(guide: Guide, texts: readonly Text[], nearest: Nearest<Row>) {
    const count = Math.max(NEAREST.aText, Math.ceil(NEAREST.aPrompt / texts.length));
    const found = new Map<string, Row>();
    for (const { text } of texts) for (const row of await nearest(text, count)) found.set(row.text, row);
    const shown = [...found.values()];
    return { shown, answers: await this.ask(guide, texts, shown) };
  }

  private async ask(guide: Guide, texts: readonly Text[], shown: Shown[]): Promise<(LlmAnswer | undefined)[]> {
    const schema = this.needsSchema ? schemaFor(guide, texts.length) : undefined;
    const reply = await this.chat(promptFor(guide, texts, shown), 1, schema);
    this.use.requests++;
    this.use.tokens += reply.tokens;
    const answers = answersIn(reply.text, guide, texts);
    if (schema || reply.refused || answers.some(Boolean)) return answers;
    this.needsSchema = true;
    return this.ask(guide, texts, shown);
  }
}
