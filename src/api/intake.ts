import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { choosePolicy } from '../callback/choose-policy.js';
import { EVERY_ENDPOINT } from '../callback/ids.js';
import type { Input } from '../callback/input.js';
import { tooFarAhead } from '../callback/limits.js';
import type { Policies } from '../callback/policy.js';
import type { Directory } from '../callback/ports.js';
import { quote } from '../callback/quote.js';
import { readJson, splitJsonArray } from '../callback/read.js';
import type { Request } from '../callback/request.js';
import { KafkaLog, type Submission } from '../kafka/kafka-log.js';
import { REQUESTED } from '../kafka/topic-plan.js';
import { TenantDirectory } from '../tenants/directory.js';
import { type FieldError, MOST_ERRORS, Problem } from './problem.js';
import type { Receipt } from './schemas/callbacks.js';
import { submit } from './submit.js';
import { POLICIES } from './tokens.js';

export const MOST_REQUESTS = 1000;

/** Takes requests over HTTP, and puts each on the topic in the bytes it came in. */
@Injectable()
export class Intake {
  constructor(
    @Inject(KafkaLog) private readonly log: KafkaLog,
    @Inject(TenantDirectory) private readonly directory: Directory,
    @Inject(POLICIES) private readonly policies: Policies,
  ) {}

  async take(body: Buffer | undefined, traceparent?: string): Promise<Receipt | Receipt[]> {
    if (!body?.length) throw new Problem(400, 'The body is empty; send a request such as {"url": …, "body": …}');
    const array = splitJsonArray(body);
    const values = array ?? [body];
    if (values.length > MOST_REQUESTS) {
      throw new Problem(413, `${values.length} requests are over the limit of ${MOST_REQUESTS}; send them in parts`);
    }

    const inputs = values.map((value) => readJson(value, { defaultId: randomUUID }));
    const requests = inputs.flatMap((input) => (input.kind === 'request' ? input.request : []));
    // An endpoint may have been registered a moment ago, on another instance.
    if (requests.some((request) => this.lacksEndpoint(request))) await this.directory.catchUp();
    const errors = inputs.flatMap((input, index): FieldError[] => {
      const detail = this.faultOf(input);
      return detail === undefined ? [] : [{ field: array ? String(index) : 'body', detail }];
    });
    if (errors.length > 0) throw refusal(errors.slice(0, MOST_ERRORS), array !== undefined);

    const records = requests.map(({ id, orderingKey }, index): Submission => ({
      key: orderingKey ?? id,
      value: values[index]!,
      headers: { id, ...(traceparent && { traceparent }) },
    }));
    await submit(this.log, REQUESTED, records);
    const receipts = requests.map(({ id, tenant }) => ({ id, tenant }));
    return array ? receipts : receipts[0]!;
  }

  /** All that a worker would reject it for, but a conflict, which only the insert can find. */
  private faultOf(input: Input): string | undefined {
    if (input.kind === 'rejection') return input.rejection.message;
    if (input.kind === 'command') return `this is a command; use POST /v1/callbacks/{id}/${input.command.action}`;
    const { request } = input;
    if (this.lacksEndpoint(request)) {
      return `tenant ${quote(request.tenant)} has no endpoint ${quote(request.endpoint)}; register it first, or give a url`;
    }
    const policy = choosePolicy(this.policies, request, this.directory.policyOf(request));
    return 'reason' in policy ? policy.message : tooFarAhead(request, Date.now())?.message;
  }

  private lacksEndpoint(request: Request): boolean {
    return request.endpoint !== undefined && request.endpoint !== EVERY_ENDPOINT && !this.directory.route(request);
  }
}

function refusal(errors: FieldError[], isArray: boolean): Problem {
  const faults = errors.map(({ field, detail }) => (isArray ? `At index ${field}: ${detail}` : detail)).join('. ');
  return new Problem(400, isArray ? `None of the requests was taken. ${faults}` : faults, errors);
}
