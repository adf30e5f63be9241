import { isDeepStrictEqual } from 'node:util';
import { describe, expect, it } from 'vitest';
import { digest } from '../../../../src/domain/callback/ids.js';
import { ModelStore } from '../../../simulation/model/store.js';
import { openDatabase } from '../database.js';
import { type Around, Crash, interrupted, LostAnswer } from './interrupted.js';
import { type MoveName, MOVES, setUp, STARTS, viewOf } from './moves.js';
import { modelSide, realSide } from './sides.js';

const mongo = await openDatabase();

interface Trial {
  start: string;
  move: MoveName;
  rival: MoveName[];
  /** `rival`, `lost answer` or `crash`. The rival moves at that moment in each. */
  interruption: string;
  /** Which of the move's calls to MongoDB it hits. */
  call: number;
}

/** What everyone saw on MongoDB. Nothing if the move makes fewer calls. */
async function play({ start, move, rival, interruption, call }: Trial, key: string, suffix: string) {
  const { db } = interrupted(mongo, suffix);
  const other = realSide(interrupted(mongo, suffix));
  const seen = await setUp(other, key, STARTS[start]);
  const rivals: unknown[] = [];
  let calls = 0;
  const around: Around = async (driver) => {
    if (++calls !== call) return driver();
    if (interruption === 'lost answer') await driver().catch(() => {});
    for (const name of rival) rivals.push(await MOVES[name](other, key, seen, 'rival'));
    if (interruption === 'rival') return driver();
    throw interruption === 'crash' ? new Crash() : new LostAnswer();
  };

  let repeated = false;
  const result = await MOVES[move](realSide(interrupted(mongo, suffix, around)), key, seen, 'mover').catch((error) => {
    if (!(error instanceof Crash || error instanceof LostAnswer)) throw error;
    repeated = true;
    return MOVES[move](other, key, seen, 'mover');
  });
  const end = await other.load(key);
  const request = await db.collection<any>('requests').findOne({ _id: key });
  const states = await db.collection('states').find({ key }).toArray();

  const stored = {
    halves: [Number(!!request), states.length],
    logged: states[0]?.log.length ?? 0,
    hasBody: !!request?.body && !end?.state.stub,
    isDue: states[0]?.dueAt !== undefined,
  };
  return calls < call ? undefined : { repeated, seen: { result, rivals, end: viewOf(end), ...stored } };
}

/** What they would have seen on one document, had the move happened all at once at `position` among the rival's. */
async function imagine({ start, move, rival }: Trial, key: string, position: number, repeated: boolean) {
  const model = new ModelStore();
  const side = modelSide(model);
  const seen = await setUp(side, key, STARTS[start]);
  const rivals: unknown[] = [];
  let result: unknown;
  for (let index = 0; index <= rival.length; index++) {
    if (index === position) result = await MOVES[move](side, key, seen, 'mover');
    if (index < rival.length) rivals.push(await MOVES[rival[index]](side, key, seen, 'rival'));
  }
  if (repeated) await MOVES[move](side, key, seen, 'mover');
  const stored = model.callbacks.get(key);
  return {
    result,
    rivals,
    end: viewOf(stored),
    halves: stored ? [1, 1] : [0, 0],
    logged: stored?.log.length ?? 0,
    hasBody: !!stored?.accepted && !stored.state.erased,
    isDue: stored?.state.dueAt !== undefined,
  };
}

async function check(trial: Trial, suffix: string): Promise<boolean> {
  const key = digest(JSON.stringify(trial));
  const played = await play(trial, key, suffix);
  if (!played) return false;
  const { repeated, seen } = played;
  const possible: unknown[] = [];
  for (let position = 0; position <= trial.rival.length; position++) {
    const imagined = await imagine(trial, key, position, repeated);
    possible.push(imagined);
    // What a move answers the second time depends on how far the first got.
    if (repeated) imagined.result = seen.result;
    // A save that won looks lost once a later one has replaced its token. The engine then loads and decides again.
    if (trial.interruption === 'lost answer' && imagined.result === true) possible.push({ ...imagined, result: false });
  }
  if (!possible.some((each) => isDeepStrictEqual(each, seen))) expect(seen, JSON.stringify(trial)).toEqual(possible[0]);
  return true;
}

describe.concurrent.each(Object.entries(STARTS))('on %s', { timeout: 300_000 }, (start, { moves, rivals = [] }) => {
  it.for(moves)('%s is one step, with a rival, a lost answer or a crash at any of its calls', async (move) => {
    // The sweep takes whatever it finds, so where it would find something a test has collections of its own.
    const suffix = start.endsWith('retention') ? `-${digest(start + move)}` : '';
    const others = [...moves.map((name) => [name]), ...rivals];
    const plans = {
      rival: others,
      'lost answer': move === 'load' ? [[]] : [[], ...others],
      crash: [[], ['load'], ...rivals],
    };
    let trials = 0;
    for (const [interruption, plan] of Object.entries(plans)) {
      for (const rival of plan as MoveName[][]) {
        for (let call = 1; await check({ start, move, rival, interruption, call }, suffix); call++) trials++;
      }
    }
    expect(trials).toBeGreaterThanOrEqual(Object.values(plans).flat().length);
  });
});
