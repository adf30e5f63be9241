import { type Binary, type Collection, ObjectId } from 'mongodb';
import type { Attempt } from '../../domain/callback/attempt.js';
import {
  type Accepted,
  type Callback,
  isOpen,
  isParent,
  type State,
  type Status,
} from '../../domain/callback/callback.js';
import { unpooledBuffer } from '../../contract/unpooled-buffer.js';
import { orderNumberIn } from '../../domain/callback/order-number.js';
import type { Request } from '../../domain/callback/request.js';
import type { Policy } from '../../domain/policy/policy.js';
import type { Mongo } from '../mongo.js';

export const FORMAT = 2;
export const LOGGED_ATTEMPTS = 200;
const LARGE_BODY_BYTES = 16 * 1024;

/** Headers and metadata are stored as pairs, since their names may contain characters that a field name may not. */
type Pairs = [name: string, value: string][];

interface StoredAccepted extends Omit<Accepted, 'request' | 'policy'> {
  /** As JSON, which costs much less to write and read than its twenty fields. Format 1 has the fields. */
  policy: string | Policy;
  request: Omit<Request, 'body' | 'headers' | 'metadata'> & { headers?: Pairs; metadata?: Pairs };
}

/** Written by a callback's first save. */
export interface RequestDocument {
  /** The callback's key. */
  _id: string;
  format: number;
  stateId: ObjectId;
  /** Absent in a stub. */
  accepted?: StoredAccepted;
  body?: Buffer | Binary;
  /** Left out of a load, so that it is in memory only while it is being sent. */
  largeBody?: Buffer | Binary;
  /** The state as of version 1. Erasure puts the erased state in its place. */
  first: State;
}

/** The indexed fields of a state. Each is absent where it does not apply, which keeps the partial indexes small. */
export interface Lookups {
  tenant?: string;
  id?: string;
  reference?: string;
  /** The number in the reference. */
  orderNumber?: string;
  type?: string;
  endpoint?: string;
  /** Not indexed. It lets a replay's dry run count what has expired without reading the requests. */
  expiresAt?: number;
  /** Absent in what is not listed: a stub, and a fan-out's parent. */
  status?: Status;
  /** Open and not parked: a ticket should be on its way for this time. */
  dueAt?: number;
  /** Ended: retention counts from here. */
  retainedFrom?: Date;
}

/** Written by the second save, and updated by every later one. */
export interface StateDocument extends Lookups {
  /** In the order of `requestedAt`: see `state-id.ts`. */
  _id: ObjectId;
  format: number;
  /** The request's `_id`. */
  key: string;
  state: State;
  /** Random, and new with each save. It tells a writer whose reply was lost whether its save was applied. */
  token: number;
  /** The latest attempts, oldest first. */
  log: Attempt[];
  /** Set by an erasure. One of format 1 set only `state.erased`, and left the reference, metadata and URL's path. */
  blanked?: true;
}

export const requestsOf = (mongo: Mongo): Collection<RequestDocument> => mongo.db.collection('requests');
export const statesOf = (mongo: Mongo): Collection<StateDocument> => mongo.db.collection('states');

/** Most requests share one of a few policies. */
const policyTexts = new WeakMap<Policy, string>();

function textOf(policy: Policy): string {
  if (!policyTexts.has(policy)) policyTexts.set(policy, JSON.stringify(policy));
  return policyTexts.get(policy)!;
}

export function contentOf(accepted: Accepted): Pick<RequestDocument, 'accepted' | 'body' | 'largeBody'> {
  const { body, headers, metadata } = accepted.request;
  const request = Object.assign({}, accepted.request, {
    body: undefined,
    headers: headers && Object.entries(headers),
    metadata: metadata && Object.entries(metadata),
  });
  const stored = { ...accepted, request, policy: textOf(accepted.policy) };
  return accepted.bodyBytes > LARGE_BODY_BYTES ? { accepted: stored, largeBody: body } : { accepted: stored, body };
}

export function lookupsOf(accepted: Accepted | undefined, state: State): Lookups {
  const request = accepted?.request;
  // An erasure blanks the request after the state, so a save in between could bring the reference back.
  const reference = state.erased ? undefined : request?.reference;
  const open = isOpen(state);
  return {
    tenant: request?.tenant,
    id: request?.id,
    reference,
    orderNumber: orderNumberIn(reference),
    type: request?.type,
    endpoint: request?.endpoint,
    expiresAt: request?.expiresAt,
    status: state.stub || isParent(state) ? undefined : state.status,
    dueAt: open && !state.parked ? state.dueAt : undefined,
    retainedFrom: state.finishedAt === undefined ? undefined : new Date(state.finishedAt),
  };
}

export function stateDocument({ key, stateId, accepted }: Callback, state: State, log: Attempt[] = []): StateDocument {
  const token = Math.random();
  return { _id: new ObjectId(stateId), format: FORMAT, key, state, token, log, ...lookupsOf(accepted, state) };
}

/** A copy, since the driver's bytes are a view that would keep its whole reply in memory. */
export function bodyOf({ body, largeBody }: Pick<RequestDocument, 'body' | 'largeBody'>): Buffer | undefined {
  const bytes = (body ?? largeBody) as Binary | undefined;
  return bytes && unpooledBuffer(bytes.value());
}

/** Joins a request's document and its state into a callback. */
export function callbackOf(document: RequestDocument, state: State): Callback {
  const callback = { key: document._id, stateId: document.stateId.toHexString(), state };
  if (!document.accepted) return callback;
  const { headers, metadata, ...fields } = document.accepted.request;
  const request = {
    ...fields,
    headers: headers && Object.fromEntries(headers),
    metadata: metadata && Object.fromEntries(metadata),
    body: bodyOf(document),
  };
  const stored = document.accepted.policy;
  const policy = typeof stored === 'string' ? (JSON.parse(stored) as Policy) : stored;
  return { ...callback, accepted: { ...document.accepted, request, policy } };
}
