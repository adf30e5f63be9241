import type { AttemptView } from '../modules/callbacks/callbacks.schemas.js';
import { isOpen } from '../domain/callback/callback.js';
import type { Outcome } from '../domain/callback/outcome.js';
import { tierFor, tierTopic } from '../domain/scheduling/tiers.js';
import type { Settings } from '../config/settings.js';
import { tailOutcomes } from '../kafka/tail.js';
import { fullName, OUTCOME, REQUESTED } from '../kafka/topic-plan.js';
import { domainProducer } from './producer.js';
import type { Answer, Call } from './sample/merchants.js';
import { startMerchants } from './sample/server.js';
import { Client } from '../cli/client.js';
import { CliError } from '../cli/cli-error.js';
import { print } from '../cli/output/terminal.js';
import { roughDuration, describeAttempt } from '../cli/output/format.js';
import { poll } from '../cli/poll.js';
import { invocation } from './run.js';

const NOTICE = { id: 'pay-1001', tenant: 'shop-42', reference: 'order-1001', type: 'payment.succeeded' };

function flaky({ attempt }: Call): Answer {
  return attempt === 1 ? { status: 503 } : { status: 200, body: attempt === 2 ? 'busy' : 'success' };
}

/** Produces one payment notice for a flaky merchant, and prints its attempts and its outcome. */
export async function showPayment(settings: Settings): Promise<void> {
  const { id, tenant } = NOTICE;
  const merchants = await startMerchants(undefined, [{ tenant, answer: flaky }]);
  const url = merchants.url(tenant, '/notify');
  const request = { ...NOTICE, url, body: { order: 1001, amount: 10.5 }, ack: { equals: 'success' } };
  print();
  print(`An order is paid. The payment service writes this to ${fullName(settings, REQUESTED)}:`, 'bold');
  showJson(request);
  await domainProducer(settings).send([{ key: `${tenant}/${id}`, value: JSON.stringify(request) }]);

  print('callbackd calls the merchant until it answers `success`:', 'bold');
  const [outcome] = await Promise.all([firstOutcome(settings), showAttempts(settings)]);
  print();
  print(`The outcome, read from ${fullName(settings, OUTCOME)}:`, 'bold');
  showJson(outcome);
  if (outcome.status !== 'delivered') throw new CliError(`The callback ended as ${outcome.status}.`);
  const next = process.env.npm_lifecycle_event === 'demo' ? 'npm start --' : `${invocation()} dev`;
  print(`Next, see the console with sample merchants: ${next} --sample`);
}

async function showAttempts(settings: Settings): Promise<void> {
  const client = new Client(settings.url, settings.apiKey[0]!);
  let shown = 0;
  await poll(async () => {
    const callback = await client.callback(NOTICE);
    if (!callback) return undefined;
    const { attempts, nextAttemptAt } = callback;
    for (; shown < attempts.length; shown++) {
      showAttempt(attempts[shown]!, attempts[0]!, attempts[shown + 1]?.startedAt ?? nextAttemptAt, settings);
    }
    return isOpen(callback) ? undefined : callback;
  });
}

function showAttempt(attempt: AttemptView, first: AttemptView, nextAt: string | null, settings: Settings): void {
  const startedAt = Date.parse(attempt.startedAt);
  const time = `${((startedAt - Date.parse(first.startedAt)) / 1000).toFixed(1).padStart(6)} s  `;
  print(`${time}attempt ${attempt.number}: ${describeAttempt(attempt)}`, attempt.error ? 'yellow' : 'green');
  if (!nextAt) return;
  const waitMs = Date.parse(nextAt) - startedAt - attempt.durationMs;
  const topic = fullName(settings, tierTopic(tierFor(waitMs)));
  print(`${' '.repeat(time.length)}waits ${roughDuration(waitMs)} in ${topic}`, 'dim');
}

function firstOutcome(settings: Settings): Promise<Outcome> {
  return new Promise((onOutcome, reject) => {
    tailOutcomes(settings, {
      fromBeginning: true,
      signal: new AbortController().signal,
      onReady() {},
      onOutcome,
    }).catch(reject);
  });
}

function showJson(value: object): void {
  for (const line of JSON.stringify(value, null, 2).split('\n')) print(`  ${line}`);
  print();
}
