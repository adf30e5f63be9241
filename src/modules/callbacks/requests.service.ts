import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { choosePolicy } from '../../domain/policy/choose-policy.js';
import { EVERY_ENDPOINT } from '../../domain/callback/ids.js';
import type { Input } from '../../domain/callback/input.js';
import { tooFarAhead } from '../../domain/callback/limits.js';
import type { Policies } from '../../domain/policy/policy.js';
import type { Directory } from '../../domain/ports.js';
import { quote } from '../../domain/text/quote.js';
import { readJson } from '../../contract/read.js';
import type { Request } from '../../domain/callback/request.js';
import { KafkaPublisher, type Submission } from '../../kafka/publisher.js';
import { REQUESTED } from '../../kafka/topic-plan.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { splitArray } from '../../api/body/json-scanner.js';
import { type FieldError, MAX_ERRORS, Problem } from '../../api/problem.js';
import type { Receipt } from './callbacks.schemas.js';
import { submit } from './submit.js';
import { POLICIES } from '../infrastructure/config.module.js';
import type { Principal } from '../../domain/access/principal.js';
import { SendAudit } from '../audit/send-audit.js';

export const MAX_REQUESTS = 1000;

/** How long validation runs before it yields to the event loop. */
const SLICE_MS = 10;
/** One invalid request fails the whole call, so validation looks for further errors only for this long. */
const COLLECT_ERRORS_MS = 250;
const CATCH_UP_MS = 4000;

/** Only these fields are kept during validation, since a parsed request can take many times its size in memory. */
type ValidRequest = Pick<Request, 'id' | 'tenant' | 'orderingKey'>;

/** Validates the requests that arrive over HTTP, and writes each to the topic `requested` with its bytes unchanged. */
@Injectable()
export class RequestsService {
  constructor(
    @Inject(KafkaPublisher) private readonly publisher: KafkaPublisher,
    @Inject(TenantDirectory) private readonly directory: Directory,
    @Inject(POLICIES) private readonly policies: Policies,
    @Inject(SendAudit) private readonly audit: SendAudit,
  ) {}

  async create(principal: Principal, body: Buffer, traceparent?: string): Promise<Receipt | Receipt[]> {
    const array = arrayItems(body);
    const values = array ?? [body];
    const requests = await this.validate(values, array !== undefined);

    const records = requests.map(({ id, orderingKey }, index): Submission => ({
      key: orderingKey ?? id,
      value: values[index]!,
      headers: { id, ...(traceparent && { traceparent }) },
    }));
    const receipts = requests.map(({ id, tenant }) => ({ id, tenant }));
    await this.audit.record(principal, receipts, () => submit(this.publisher, REQUESTED, records));
    return array ? receipts : receipts[0]!;
  }

  /** Throws a 400 if one of them is not a request that a worker would accept. */
  private async validate(values: Buffer[], isArray: boolean): Promise<ValidRequest[]> {
    const requests: ValidRequest[] = [];
    const errors: FieldError[] = [];
    const startedAt = Date.now();
    let sliceStartedAt = startedAt;
    let hasCaughtUp = false;

    for (const [index, value] of values.entries()) {
      if (Date.now() - sliceStartedAt > SLICE_MS) {
        await setImmediate();
        sliceStartedAt = Date.now();
      }
      const input = readJson(value, { defaultId: randomUUID });
      if (input.kind === 'request') {
        const { id, tenant, orderingKey } = input.request;
        requests.push({ id, tenant, orderingKey });
        if (!hasCaughtUp && this.lacksEndpoint(input.request)) {
          await this.catchUp();
          hasCaughtUp = true;
        }
      }
      const detail = this.whyInvalid(input);
      if (detail !== undefined) errors.push({ field: isArray ? String(index) : 'body', detail });
      if (errors.length === MAX_ERRORS || (errors.length > 0 && Date.now() - startedAt > COLLECT_ERRORS_MS)) break;
    }
    if (errors.length > 0) throw invalidRequests(errors, isArray);
    return requests;
  }

  /** Refreshes the tenants' directory, since another instance may have registered the endpoint a moment ago. */
  private async catchUp(): Promise<void> {
    await withTimeout(CATCH_UP_MS, this.directory.catchUp()).catch(() => {
      throw new Problem(503, 'MongoDB is not answering, so an endpoint could not be looked up; try again shortly');
    });
  }

  /** Checks all that a worker would reject the input for, except a conflicting id, which only the insert can find. */
  private whyInvalid(input: Input): string | undefined {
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

/** Returns undefined if the body is a single request. */
function arrayItems(body: Buffer): Buffer[] | undefined {
  if (body.length === 0) throw new Problem(400, 'The body is empty; send a request such as {"url": …, "body": …}');
  const items = splitArray(body, MAX_REQUESTS);
  if (items === 'too_many') {
    throw new Problem(413, `The array is over the limit of ${MAX_REQUESTS} requests; send them in parts`);
  }
  if (items === 'malformed') {
    throw new Problem(400, 'The body is not JSON: its array is not closed, has an empty item, or is followed by more');
  }
  return items === 'no_array' ? undefined : items;
}

function invalidRequests(errors: FieldError[], isArray: boolean): Problem {
  const details = errors.map(({ field, detail }) => (isArray ? `At index ${field}: ${detail}` : detail)).join('. ');
  return new Problem(400, isArray ? `None of the requests was taken. ${details}` : details, errors);
}
