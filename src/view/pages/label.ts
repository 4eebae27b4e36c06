// The page for labelling. Its script draws the text in hand; the rest is drawn here, and kept up to date.
import { groupBy } from '../../base/collections.js';
import { counted, formatCount } from '../../base/messages.js';
import { TASKS } from '../../data/tasks/index.js';
import { correctionsOf, newAnswers } from '../../labelling/answer.js';
import { LEAST_HELD, TREND } from '../../labelling/progress.js';
import { RANDOM_EVERY, type Question, type Session } from '../../labelling/session.js';
import { annotated, plainText } from '../annotations.js';
import { capitalised, html, live, type Markup, type Html } from '../html.js';
import type { Page } from '../layout.js';

const SUSPECTS_SHOWN = 5;
const EXAMPLES_SHOWN = 3;
/** Labels that change fewer answers in 100 than this can gain no more than that. */
const STILL_PAYS = 3;

function tally(session: Session): Html {
  const { allAnswers: answers, news, parts } = session;
  const labelled = newAnswers(answers, 'labelled');
  const others = {
    skipped: newAnswers(answers, 'skipped').length,
    'off-topic': newAnswers(answers, 'off-topic').length,
    corrected: correctionsOf(parts.material.rows, session.answers).size,
  };
  const authors = Array.from(groupBy(labelled, ({ by }) => by));
  const drawn = parts.material.pool.length;
  return html`<h2 id="tally">${formatCount(labelled.length)} labelled</h2>
    <p class="meta">
      <span>of ${counted(parts.poolSize + parts.log.inFiles.length, 'text')}</span>
      ${Object.entries(others).map(([word, count]) => count > 0 && html`<span>${formatCount(count)} ${word}</span>`)}
    </p>
    <p class="meta" id="authors">
      ${authors.map(([name, { length }]) => html`<span><bdi>${name}</bdi>: ${formatCount(length)}</span>`)}
    </p>
    ${
      news.read < drawn &&
      !news.failure &&
      html`<p class="quiet">Reading the texts: ${formatCount(news.read)} of ${formatCount(drawn)}</p>
        <progress max="${drawn}" value="${news.read}"></progress>`
    }`;
}

function estimate({ news, parts: { material } }: Session): Html {
  const { metric } = TASKS[material.task].words;
  const found = news.advice?.estimate;
  if (!found) {
    const later = `It shows after about ${LEAST_HELD * RANDOM_EVERY} answers, as one text in ${RANDOM_EVERY} is drawn at random to measure it.`;
    return html`<h3>${capitalised(metric)}</h3>
      <p class="quiet" id="estimate">
        ${material.reserved >= LEAST_HELD ? later : 'Too few texts are there to measure it.'}
      </p>`;
  }
  const { mean, low, high, rows } = found;
  const where =
    material.dev.length > 0
      ? `the ${counted(rows, 'row')} of the dev file`
      : `${counted(rows, 'text')} drawn at random`;
  return html`<h3>${capitalised(metric)}</h3>
    <p id="estimate">
      <span class="strong">${mean.toFixed(0)}, and likely from ${low.toFixed(0)} to ${high.toFixed(0)}.</span>
      <span class="quiet">That is of the suggestions, on ${where}, which they have not learnt from.</span>
    </p>`;
}

function trend({ news }: Session): Markup {
  if (!news.trend) return html`<p class="quiet">It shows once it has learnt from ${TREND.least} of your labels.</p>`;
  const { labels, changed } = news.trend;
  const verdict = changed < STILL_PAYS ? 'Hardly.' : 'They may.';
  return html`<p id="trend">
    <span class="strong">${verdict}</span>
    <span class="quiet">The last ${labels} changed the suggestion for ${changed.toFixed(0)}% of the texts.</span>
  </p>`;
}

const askFor = (texts: readonly Question[], title: string) =>
  html`<button type="button" data-wanted="${texts.map(({ id }) => id).join(' ')}">${title}</button>`;

function suspects(session: Session): Markup {
  const all = session.suspects;
  if (all.length === 0) return undefined;
  const { types } = session.names;
  const item = ({ text, inFile, guess }: Question) =>
    html`<li>${annotated(text, inFile!, { types })} → ${annotated(text, guess, { types, textIsShown: true })}</li>`;
  return html`<section class="card" id="suspects">
    <div class="bar">
      <h3>${counted(all.length, 'row')} of your file may be wrong</h3>
      ${askFor(all.slice(0, 200), 'Check')}
    </div>
    <ul>
      ${all.slice(0, SUSPECTS_SHOWN).map(item)}
    </ul>
  </section>`;
}

function groups({ groups: all }: Session): Markup {
  if (all.length === 0) return undefined;
  const group = (members: Question[]) =>
    html`<div class="group">
      <ul>
        ${members.slice(0, EXAMPLES_SHOWN).map(({ text }) => html`<li>${plainText(text)}</li>`)}
      </ul>
      ${askFor(members, `Label these ${members.length}`)}
    </div>`;
  return html`<section class="card" id="groups">
    <h3>Possible new classes</h3>
    <p class="quiet">These texts are like each other, and unlike your rows.</p>
    ${all.map(group)}
  </section>`;
}

export function labelStatus(session: Session): Html {
  const { written, trouble, news } = session;
  return html`<aside id="status" ${live(1_000, { url: '/label/status' })}>
    <section class="card">
      ${tally(session)}${estimate(session)}
      <h3>Do more labels pay?</h3>
      ${trend(session)}
      <h3>The result</h3>
      <p class="quiet">
        Every answer is stored at once, and goes into <span class="path">${session.parts.output.path}</span>.
        <a href="/label/download">Download</a>
      </p>
      ${written?.notes.map((note) => html`<p class="quiet">${note}</p>`)}
      <p class="error">${trouble} ${news.failure}</p>
    </section>
    ${suspects(session)}${groups(session)}
  </aside>`;
}

export function labelPage(session: Session, name: string): Page {
  const action = (id: string, title: string, key: string) =>
    html`<button type="button" data-action="${id}" class="${id === 'accept' && 'primary'}">
      ${title} <kbd>${key}</kbd>
    </button>`;
  const body = html`<link rel="stylesheet" href="/label.css" />
    <div class="bar">
      <h1>Label</h1>
      <form class="filters" autocomplete="off" method="post" action="/label/name">
        <label><span>Your name</span><input name="name" value="${name}" maxlength="100" /></label>
        <button>Change</button>
      </form>
    </div>
    <div class="columns uneven">
      <section class="card" id="labeller" tabindex="-1">
        <p id="message" class="quiet" role="status"></p>
        <div id="question" hidden>
          <p id="subject" class="text" dir="auto" aria-live="polite"></p>
          <p id="hint" class="quiet"></p>
          <div id="choices" role="group" aria-label="Choices"></div>
        </div>
        <input id="search" type="text" aria-label="Another label" autocomplete="off" maxlength="200" />
        <div class="actions">
          ${action('accept', 'Accept', 'Enter')}${action('skip', 'Skip', 'S')}${action('offTopic', 'Off-topic', 'O')}
          ${action('create', 'New', 'N')}${action('undo', 'Undo', 'U')}
        </div>
      </section>
      ${labelStatus(session)}
    </div>`;
  return { title: 'Label', section: 'Label', body };
}
