import { readFileSync } from 'node:fs';
import { parser } from '@prometheus-io/lezer-promql';
import { afterAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { scrape } from '../support/metrics.js';
import { startService } from '../support/service.js';
import { until } from '../support/until.js';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const rules = parse(read('deploy/prometheus/alerts.yaml')).groups.flatMap((group) => group.rules);
const dashboard = JSON.parse(read('deploy/grafana/dashboard.json'));
const targets = dashboard.panels.flatMap(({ title, targets = [] }) => targets.map((target) => ({ title, ...target })));

const service = await startService({ config: 'sources: {payments: {topic: no-such-topic, format: plain}}' });
afterAll(() => service.close());
const exposed = await until(async () => {
  const series = await scrape(service);
  return series.some(({ name }) => name === 'callbackd_consumer_lag') && series;
});

/** Prometheus adds these as it scrapes. */
const TARGET_LABELS = ['job', 'instance'];

/** The text of each node of one kind in a query. Throws if it is not PromQL. */
function partsOf(query: string, kind: string) {
  const parts: string[] = [];
  const text = query.replaceAll('$__rate_interval', '5m');
  const tree = parser.configure({ strict: true }).parse(text);
  for (const node = tree.cursor(); node.next();) if (node.name === kind) parts.push(text.slice(node.from, node.to));
  return parts;
}

function selected(selector: string) {
  const matchers = [...selector.matchAll(/(\w+)(=~|!~|!=|=)"([^"]*)"/g)].filter(([, label]) => label !== 'job');
  return exposed.filter(
    ({ name, labels }) =>
      name === selector.split('{')[0] &&
      matchers.every(([, label, operator, value]) => {
        // To Prometheus, a label that is absent is empty.
        if (value === '') return label in labels === operator.startsWith('!');
        const equal = operator.endsWith('~')
          ? new RegExp(`^(?:${value})$`).test(labels[label])
          : labels[label] === value;
        return label in labels && equal !== operator.startsWith('!');
      }),
  );
}

/** The selectors that match no series, and the labels that none of the matched series has. */
function unknownIn(query: string, template = '') {
  const selectors = partsOf(query, 'VectorSelector');
  const labels = [...TARGET_LABELS, ...selectors.flatMap(selected).flatMap((series) => Object.keys(series.labels))];
  // A query may also leave out the series that have a label.
  const excluded = [...query.matchAll(/(\w+)=""/g)].map(([, label]) => label);
  labels.push(...excluded.filter((label) => exposed.some((series) => label in series.labels)));
  const inTemplate = [...template.matchAll(/(?:\{\{|\$labels\.)(\w+)/g)].map(([, label]) => label);
  return [
    ...selectors.filter((selector) => selected(selector).length === 0),
    ...[...partsOf(query, 'LabelName'), ...inTemplate].filter((label) => !labels.includes(label)),
  ];
}

describe('against a running service', () => {
  it.each(targets)('the panel "$title" asks for series that exist', ({ expr, legendFormat }) => {
    expect(unknownIn(expr, legendFormat)).toEqual([]);
  });

  it.each(rules)('the alert $alert asks for series that exist', ({ expr, annotations }) => {
    expect(unknownIn(expr, annotations.summary)).toEqual([]);
  });

  it('a wrong name, value or label would be found', () => {
    expect(unknownIn('callbackd_lag')).toEqual(['callbackd_lag']);
    expect(unknownIn('callbackd_attempts_total{result="ok"}')).toContain('callbackd_attempts_total{result="ok"}');
    expect(unknownIn('sum by (tier) (callbackd_consumer_lag)', '{{tenant}}')).toEqual(['tier', 'tenant']);
    expect(() => unknownIn('sum(callbackd_consumer_lag')).toThrow(SyntaxError);
  });

  it("the dashboard shows each of callbackd's metrics", () => {
    const queries = targets.map(({ expr }) => expr).join();
    const own = exposed.map(({ name }) => name).filter((name) => /^callbackd_.*(?<!_sum|_count)$/.test(name));
    expect(own.filter((name) => !queries.includes(name))).toEqual([]);
  });

  it("no alert's threshold is on a tier's lag", () => {
    const thresholds = rules.filter(({ alert }) => alert !== 'CallbackdKafkaUnreachable');
    const series = thresholds.flatMap(({ expr }) => partsOf(expr, 'VectorSelector')).flatMap(selected);
    const topics = series.filter(({ name }) => name === 'callbackd_consumer_lag').map(({ labels }) => labels.topic);
    expect(new Set(topics)).toEqual(new Set([`${service.prefix}.requested`]));
  });
});

describe('the alerts', () => {
  it('each have an entry in the runbook, and the runbook has no other', () => {
    const headings = read('docs/runbook.md').match(/(?<=^## )Callbackd\w+$/gm);
    expect(headings).toEqual(rules.map(({ alert }) => alert));
    for (const { alert, annotations } of rules)
      expect(annotations.runbook).toBe(`docs/runbook.md#${alert.toLowerCase()}`);
  });

  it('are each seen to fire by promtool', () => {
    const cases = parse(read('deploy/prometheus/alerts.test.yaml')).tests.flatMap((test) => test.alert_rule_test ?? []);
    const fired = cases.filter((each) => each.exp_alerts.length > 0).map(({ alertname }) => alertname);
    expect(new Set(fired)).toEqual(new Set(rules.map(({ alert }) => alert)));
  });
});
