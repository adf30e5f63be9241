import type { Callback, State } from '../../../../src/domain/callback/callback.js';
import { acceptedOf, attemptOf, LONG_AGO, stateOf } from '../database.js';
import type { Side } from './sides.js';

/** One call on the store by `who`, who last saw the callback as `seen`. It returns what its caller can tell. */
export type Move = (side: Side, key: string, seen: Callback, who: string) => Promise<unknown>;

const NOW = Date.now();
const CLAIM = { claimed: true, dueAt: NOW } as const;
const ended = (finishedAt: number) => ({ status: 'cancelled', finishedAt }) as const;
const content = (who: string) => acceptedOf({ body: Buffer.from(who) });
const after = ({ state }: Callback, cause: string, fields: Partial<State>) =>
  stateOf({ version: state.version + 1, cause, ...fields });

/** Only the state says whether it is a stub or erased, and erasing twice may raise the version twice. */
export function viewOf(callback: Callback | undefined) {
  if (!callback) return 'none';
  const { state, accepted } = callback;
  const view = state.erased
    ? { ...state, version: 0 }
    : { ...state, body: state.stub ?? String(accepted!.request.body) };
  return JSON.parse(JSON.stringify(view));
}

export const MOVES = {
  load: async (side, key) => viewOf(await side.load(key)),
  claim: async (side, key, _, who) => !!(await side.insert(key, content(who), stateOf({ ...CLAIM, cause: who }))),
  schedule: async (side, key, _, who) => !!(await side.insert(key, content(who), stateOf({ dueAt: NOW, cause: who }))),
  stub: async (side, key, _, who) =>
    !!(await side.insert(key, undefined, stateOf({ ...ended(NOW), stub: true, cause: who }))),
  retry: async (side, _, seen, who) =>
    (await side.save(seen, after(seen, who, { dueAt: NOW }), attemptOf(who.length))) === 'saved',
  end: async (side, _, seen, who) => (await side.save(seen, after(seen, who, ended(NOW)))) === 'saved',
  note: async (side, _, seen, who) =>
    (await side.save(seen, after(seen, who, { ...ended(NOW), stub: true }))) === 'saved',
  fill: async (side, _, seen, who) => (await side.fill(seen, content(who), after(seen, who, ended(NOW)))) === 'saved',
  fillAlike: async (side, _, seen, who) =>
    (await side.fill(seen, content('mover'), after(seen, who, ended(NOW)))) === 'saved',
  expose: (side, _, seen) => side.expose(seen),
  clearCause: (side, _, seen) => side.clearCause(seen),
  erase: (side, key) => side.erase(key),
  sweep: (side, key) => side.sweep(key).then(() => 'done'),
} satisfies Record<string, Move>;
export type MoveName = keyof typeof MOVES;

interface Start {
  /** The states that it has been saved in, from the first. */
  saves: Partial<State>[];
  moves: MoveName[];
  /** What a rival may do besides one of those moves. */
  rivals?: MoveName[][];
}

export const STARTS: Record<string, Start> = {
  'a free key': { saves: [], moves: ['claim', 'schedule', 'stub', 'load'], rivals: [['claim', 'load']] },
  'a first claim': { saves: [CLAIM], moves: ['retry', 'end', 'load', 'expose'], rivals: [['load', 'end']] },
  'a scheduled callback': { saves: [{ dueAt: NOW }], moves: ['retry', 'end', 'load', 'claim', 'erase'] },
  'a later claim': { saves: [CLAIM, { dueAt: NOW }, CLAIM], moves: ['retry', 'end', 'load', 'clearCause'] },
  'an ended callback': { saves: [CLAIM, ended(NOW)], moves: ['retry', 'erase', 'load', 'sweep'] },
  'a stub': {
    saves: [{ ...ended(NOW), stub: true }],
    moves: ['fill', 'note', 'load'],
    rivals: [['fillAlike', 'erase']],
  },
  'a callback past its retention': {
    saves: [CLAIM, ended(LONG_AGO)],
    moves: ['sweep', 'load', 'retry', 'erase', 'claim'],
    rivals: [
      ['sweep', 'claim'],
      ['sweep', 'stub'],
    ],
  },
  'a stub past its retention': {
    saves: [{ ...ended(LONG_AGO), stub: true }],
    moves: ['sweep', 'fill', 'load'],
    rivals: [['sweep', 'stub']],
  },
};

export async function setUp(side: Side, key: string, { saves }: Start): Promise<Callback> {
  let callback: Callback | undefined;
  for (const [index, fields] of saves.entries()) {
    const state = stateOf({ version: index + 1, cause: 'start', ...fields });
    if (callback) await side.save(callback, state);
    callback = callback
      ? { ...callback, state }
      : await side.insert(key, state.stub ? undefined : content('start'), state);
  }
  return callback!;
}
