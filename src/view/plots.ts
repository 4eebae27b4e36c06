// Plots as SVG, made on the server. Their colours are the page's variables, so they follow its theme.
import * as Plot from '@observablehq/plot';
import { raw } from 'hono/html';
import { parseHTML } from 'linkedom';
import { clamp, groupBy } from '../base/collections.js';
import { methodTitle } from '../pipelines/cells.js';
import { TASKS } from '../data/tasks/index.js';
import { headlineOf, metricOf, sizeOf, sizeTitle, type Findings } from '../runs/report/report.js';
import { signed } from '../runs/report/result-columns.js';
import { html, type Markup, type Html } from './html.js';

const WIDTH = 480;
export const MOST_SERIES = 8;
const colourOf = (series: number) => `var(--series-${series % MOST_SERIES})`;

function figure(title: string, note: string, options: Plot.PlotOptions, series: string[] = []): Html {
  const { document } = parseHTML('<html></html>') as unknown as { document: never };
  const color = { domain: series, range: series.map((_, i) => colourOf(i)) };
  const svg = Plot.plot({
    width: WIDTH,
    height: 260,
    marginBottom: 40,
    marginTop: 28,
    className: 'plot',
    ariaLabel: title,
    document,
    ...(series.length > 0 && { color }),
    ...options,
  }) as { outerHTML: string };
  const key = (name: string, i: number) => html`<li><i style="background: ${colourOf(i)}"></i>${name}</li>`;
  return html`<figure class="card">
    <figcaption>
      <h3>${title}</h3>
      <p class="quiet">${note}</p>
    </figcaption>
    ${raw(svg.outerHTML)}${
      series.length > 0 &&
      html`<ul class="legend">
        ${series.map(key)}
      </ul>`
    }
  </figure>`;
}

/** The ends of an axis. Equal values get some room, since an axis of no length has no ticks. */
function domainOf(values: number[], widen: (value: number, side: -1 | 1) => number): [number, number] {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  return high - low > 1e-6 ? [low, high] : [widen(low, -1), widen(high, 1)];
}

const scoreDomain = (scores: number[]) => domainOf(scores, (score, side) => clamp(score + 5 * side, 0, 100));

const TONE = { helped: 'var(--good)', hurt: 'var(--bad)', 'no clear difference': 'var(--quiet)' };

export function gainPlot(findings: Findings): Markup {
  const { shots } = findings.results.at(-1)!;
  const gains = findings.results.flatMap((result) =>
    result.comparison && result.shots === shots ? { ...result.comparison, title: methodTitle(result) } : [],
  );
  if (gains.length === 0) return undefined;
  const tone = ({ outcome }: (typeof gains)[number]) => TONE[outcome];
  const longest = Math.min(Math.max(...gains.map(({ title }) => title.length)), 30);
  const size = findings.results[0].shots === shots ? '' : `At ${sizeTitle(findings.task, findings.results.at(-1)!)}. `;
  return figure('Gain over no augmentation', `${size}Each line is the likely range. Grey means no clear difference.`, {
    height: Math.max(220, 56 + 30 * gains.length),
    marginTop: 8,
    marginLeft: 20 + 7.2 * longest,
    x: {
      label: `points of ${metricOf(findings)}`,
      grid: true,
      nice: true,
      ticks: 5,
      tickFormat: (tick: number) => (tick > 0 ? `+${tick}` : String(tick)),
    },
    y: { label: null, domain: gains.map(({ title }) => title) },
    color: { type: 'identity' },
    marks: [
      Plot.axisY({ tickSize: 0, lineWidth: 16, textOverflow: 'ellipsis' }),
      Plot.ruleX([0]),
      Plot.ruleY(gains, { y: 'title', x1: 'low', x2: 'high', stroke: tone, strokeWidth: 2 }),
      Plot.dot(gains, {
        y: 'title',
        x: 'difference',
        fill: tone,
        r: 4.5,
        title: (gain: (typeof gains)[number]) =>
          `${signed(gain.difference)} (${signed(gain.low)} to ${signed(gain.high)})`,
      }),
    ],
  });
}

/** The best model's results come first, if there are too many to show. */
export function sizePlot(findings: Findings): Markup {
  const { results, task, best } = findings;
  const sizes = [...new Set(results.map(sizeOf))];
  if (sizes.length < 2) return undefined;
  const ranked = results.toSorted((a, b) => Number(b.model === best.model) - Number(a.model === best.model));
  const series = [...groupBy(ranked, methodTitle)].slice(0, MOST_SERIES);
  const points = series.flatMap(([title, members]) =>
    members.map((result) => {
      const { mean, sd } = headlineOf(task, result);
      return { title, size: sizeOf(result), mean, low: mean - sd, high: mean + sd };
    }),
  );
  return figure(
    'Score by training size',
    'The mean over seeds, with one standard deviation.',
    {
      x: { type: 'point', domain: sizes, label: TASKS[task].words.shots },
      y: {
        label: metricOf(findings),
        grid: true,
        nice: true,
        domain: scoreDomain(points.flatMap(({ low, high }) => [low, high])),
      },
      marks: [
        Plot.ruleX(points, { x: 'size', y1: 'low', y2: 'high', stroke: 'title', strokeOpacity: 0.5 }),
        Plot.line(points, { x: 'size', y: 'mean', stroke: 'title', strokeWidth: 2 }),
        Plot.dot(points, { x: 'size', y: 'mean', fill: 'title', r: 3.5 }),
      ],
    },
    series.map(([title]) => title),
  );
}

export function answeringPlot({ trust, task }: Findings): Markup {
  if (!trust?.curve || trust.curve.length < 2) return undefined;
  const { curve, target, answered, accuracyOfAnswered } = trust;
  const own = answered ? [{ answered, accuracy: accuracyOfAnswered }] : [];
  const at = { x: 'answered', y: 'accuracy' };
  const scores = [...curve, ...own, { accuracy: target }].flatMap(({ accuracy }) => accuracy ?? []);
  return figure(
    'Accuracy by share answered',
    `Of ${TASKS[task].words.answers}, the surest first.${answered ? ' The dot is its threshold.' : ''}`,
    {
      x: { label: '% answered', domain: [0, 100] },
      y: { label: '% right', grid: true, nice: true, domain: scoreDomain(scores) },
      marks: [
        Plot.ruleY(target ? [target] : [], { strokeDasharray: '4 4' }),
        Plot.line(curve, { ...at, stroke: colourOf(0), strokeWidth: 2 }),
        Plot.dot(own, { ...at, fill: colourOf(1), r: 5 }),
      ],
    },
  );
}

export function lossPlot(curves: { title: string; points: [step: number, loss: number][] }[]): Markup {
  const points = curves.flatMap(({ title, points }) =>
    points.flatMap(([step, loss]) => (loss > 0 ? { title, step, loss } : [])),
  );
  if (points.length === 0) return undefined;
  const domain = domainOf(
    points.map(({ loss }) => loss),
    (loss, side) => loss * 2 ** side,
  );
  return figure(
    'Training loss',
    'Of one sample. It shows convergence, not which is better.',
    {
      marginLeft: 64,
      x: { label: 'step' },
      // Soft labels make one curve a thousand times another.
      y: { label: 'loss', type: 'log', grid: true, ticks: 5, tickFormat: '~g', domain },
      marks: [Plot.line(points, { x: 'step', y: 'loss', stroke: 'title', strokeWidth: 2 })],
    },
    curves.map(({ title }) => title),
  );
}
