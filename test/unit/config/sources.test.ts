import { describe, expect, it } from 'vitest';
import { loadConfigFile } from '../../../src/config/config-file.js';
import { loadSettings } from '../../../src/config/settings.js';
import { topicPlan, withSources } from '../../../src/kafka/topic-plan.js';
import { file, settingsErrorOf } from './files.js';

const load = (yaml: string) => loadConfigFile(file('callbackd.yaml', yaml)).sources;
/** The source's own lines begin at line 5. */
const sourceWith = (lines: string, format = 'plain', topic = 'payments.events') =>
  `sources:\n  payments:\n    topic: ${topic}\n    format: ${format}\n${lines.replaceAll(/^/gm, '    ')}\n`;

describe('sources in callbackd.yaml', () => {
  it('has a place or a constant for each field, and starts at the latest by default', () => {
    const lines = `types: [payment.*, refund.*]
tenant: { field: /merchantId }
reference: { header: order-no }
ordering_key: { key: true }
endpoint: { attribute: ce_Target }
policy: alipay
body: { field: /order }`;
    expect(load(sourceWith(lines, 'CloudEvents'))).toEqual([
      {
        name: 'payments',
        topic: 'payments.events',
        format: 'cloudevents',
        from: 'latest',
        types: ['payment.*', 'refund.*'],
        tenant: { field: '/merchantId' },
        reference: { header: 'order-no' },
        orderingKey: { key: true },
        endpoint: { attribute: 'target' },
        policy: { constant: 'alipay' },
        body: { field: '/order' },
      },
    ]);
  });

  it.each([
    ['tenant: 0042', { tenant: { constant: '0042' } }],
    ['tenant: 9007199254740993', { tenant: { constant: '9007199254740993' } }],
    ['types: payment.*, refund.*', { types: ['payment.*', 'refund.*'] }],
    ['types: [007]', { types: ['007'] }],
    ['from: Earliest', { from: 'earliest' }],
    ['from: 2026-03-01T10:00:00+08:00', { from: Date.parse('2026-03-01T02:00:00Z') }],
    ['from: 1772330400', { from: 1_772_330_400_000 }],
  ])('reads %s', (line, expected) => {
    expect(load(sourceWith(line, 'cloudevents'))).toMatchObject([expected]);
  });

  it.each([
    ['tennant: a', /tennant is not a known field; write tenant/],
    ['tenant: { field: merchantId }', /tenant.field "merchantId" is not a JSON pointer; write \/merchantId/],
    ['tenant: { field: $.order.shop }', /write \/order\/shop/],
    ['tenant: /merchantId', /would be the same for every event/],
    ['tenant: { heder: a }', /write header/],
    ['tenant: { field: /a, header: b }', /must name one place/],
    ['tenant: {field:/a}', /has no value; write one after ": "/],
    ['tenant: [a]', /is not an object/],
    ['tenant: { attribute: subject }', /only CloudEvents have/],
    ['orderingKey: { key: false }', /write key: true/],
    ['url:', /url has no value/],
    ['url: ftp://user:secret@shop.example', /url "ftp:\/\/\*\*\*@shop.example" is not an http or https URL/],
    ['endpoint: a\nurl: https://shop.example', /endpoint and url are both given/],
    ['id: orderId', /every event a repeat/],
    ['policy: alipy', /"alipy" is not a policy; write one of .*alipay/],
    ['types: [a]', /types has nothing to compare with/],
    ['types: []', /would pass over every event/],
    ['types: ["*.paid"]', /"\*.paid" is not a type/],
    ['from: 2026-03-01', /has no time zone/],
    ['from: beginning', /write latest, earliest or a time/],
    ['body: /order', /body "\/order" is not an object; write one such as { field: \/order }/],
  ])('refuses %j, and names its line', (lines, message) => {
    const error = settingsErrorOf(() => load(sourceWith(lines)));
    expect(error).toMatch(/^callbackd.yaml:5: sources.payments.[^\n]+$/);
    expect(error).toMatch(message);
  });

  it('refuses a source with no topic, no known format or a name that a group may not have', () => {
    expect(settingsErrorOf(() => load('sources:\n  a: {topic: a}'))).toMatch(/:2: sources.a.format is missing/);
    expect(settingsErrorOf(() => load('sources:\n  a:\n    format: avro'))).toMatch(
      /^callbackd.yaml:2: sources.a.topic is missing.*\ncallbackd.yaml:3: .*write one of cloudevents, debezium-outbox, plain$/,
    );
    expect(settingsErrorOf(() => load('sources:\n  a b: {topic: a, format: plain}'))).toMatch(
      /:2: .* not a source's name/,
    );
  });

  it("refuses each of callbackd's own topics, which it writes to", () => {
    for (const { name } of topicPlan(loadSettings({})).topics) {
      expect(settingsErrorOf(() => load(sourceWith('', 'plain', name)))).toMatch(/:3: .* is one of callbackd's own/);
    }
    expect(load(sourceWith('', 'plain', 'callback.payments'))).toHaveLength(1);
  });

  it('needs a group and the right to read, and no topic of its own', () => {
    const settings = loadSettings({});
    const own = topicPlan(settings);
    const plan = withSources(own, settings, load(sourceWith('')));
    expect(plan.topics).toEqual(own.topics);
    expect(plan.groups.at(-1)).toEqual({ name: 'callback.source.payments', topics: ['payments.events'] });
    expect(plan.acls.slice(own.acls.length)).toEqual([
      { resource: 'topic', name: 'payments.events', operations: ['Read', 'Describe'] },
      { resource: 'group', name: 'callback.source.payments', operations: ['Read'] },
    ]);
  });
});
