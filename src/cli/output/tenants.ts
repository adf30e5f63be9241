import { isDeepStrictEqual } from 'node:util';
import type { Difference } from '../../modules/tenants/tenant-settings.schemas.js';
import { print, type Style } from './terminal.js';

type Action = Difference['action'];

const MARKS: Record<Action, [mark: string, style: Style]> = {
  create: ['+', 'green'],
  update: ['~', 'yellow'],
  delete: ['-', 'red'],
};
const VERBS = {
  planned: { create: 'to add', update: 'to change', delete: 'to remove' },
  made: { create: 'added', update: 'changed', delete: 'removed' },
};

export function showDifference({ action, tenant, endpoint, changes }: Difference): void {
  const [mark, style] = MARKS[action];
  const name = endpoint === null ? `tenant ${tenant}` : `endpoint ${endpoint} of ${tenant}`;
  if (action === 'delete') {
    return print(`${mark} ${name}${endpoint === null ? ', with its endpoints' : ''}; its open callbacks fail`, style);
  }
  print(`${mark} ${name}`, style);
  for (const [field, { from, to }] of Object.entries(changes)) {
    // Two values that differ look the same only if the difference is under a mask.
    const change = isDeepStrictEqual(from, to) ? 'a secret is replaced' : `${textOf(from)} -> ${textOf(to)}`;
    print(`    ${field}: ${action === 'create' ? textOf(to) : change}`);
  }
}

export function summaryOf(actions: Action[], tense: keyof typeof VERBS): string {
  const counts = Object.entries(VERBS[tense]).flatMap(([action, verb]) => {
    const count = actions.filter((each) => each === action).length;
    return count === 0 ? [] : `${count.toLocaleString('en')} ${verb}`;
  });
  return counts.join(', ') || 'nothing differs';
}

function textOf(value: unknown): string {
  if (value === null) return '(not set)';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
