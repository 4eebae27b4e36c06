import type { ScheduleStatus } from '../../client/schedules.js';
import { badge, emptyState, html, runLink, table, time } from '../html.js';
import type { Page } from '../layout.js';

/** `trouble` is why the next firings are unknown. */
export function schedulesPage(schedules: ScheduleStatus[], trouble?: string): Page {
  const page = { title: 'Schedules', section: 'Schedules' } as const;
  if (schedules.length === 0) {
    return {
      ...page,
      body: emptyState(
        'No schedules yet',
        'A schedule retrains a named model whenever its data has changed.',
        'tenfold schedule create NAME train.csv --cron @daily',
      ),
    };
  }
  const row = ({ name, file, cron, timezone, register, paused, firing, next, last, lastSuccess }: ScheduleStatus) => [
    html`<span class="strong">${name}</span>
      <div class="quiet text">${file}</div>`,
    html`<code>${cron}</code>
      <div class="quiet">${timezone}</div>`,
    firing ? badge('running') : paused ? badge('paused') : next ? time(next) : 'unknown',
    last
      ? html`${badge(last.outcome)} ${time(last.at)}${last.error && html`<div class="error">${last.error}</div>`}`
      : 'never',
    lastSuccess
      ? html`${time(lastSuccess.at)}
          <div>${runLink(lastSuccess.run)}</div>`
      : 'never',
    lastSuccess ? html`<a href="/models/${register.split('@')[0]}">${register}</a>` : register,
  ];
  const notices = new Set([trouble, ...schedules.map(({ waitingFor }) => waitingFor)].filter(Boolean));
  return {
    ...page,
    body: html`<h1>Schedules</h1>
      ${[...notices].map((notice) => html`<p class="card error">${notice}</p>`)}
      ${table('Schedules', ['Schedule', 'When', 'Next firing', 'Last firing', 'Last success', 'Model'], schedules.map(row))}`,
  };
}
