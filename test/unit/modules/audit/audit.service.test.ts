import { expect, it } from 'vitest';
import { Problem } from '../../../../src/api/problem.js';
import { AuditService } from '../../../../src/modules/audit/audit.service.js';
import { STAFF } from '../../../support/principal.js';

const EVENT = { action: 'tenant.update', tenant: 'shop' } as const;

function auditWithSteps() {
  const steps: string[] = [];
  const step = (name: string) => async () => void steps.push(name);
  const audit = new AuditService({ add: step('add'), confirm: step('confirm'), withdraw: step('withdraw') } as any);
  return { audit, steps };
}

it.each([
  ['succeeds', () => Promise.resolve(), ['confirm']],
  ['changes nothing', () => Promise.resolve(false), ['withdraw']],
  ['is refused', () => Promise.reject(new Problem(409, 'no')), ['withdraw']],
  ['may have reached Kafka', () => Promise.reject(new Problem(503, 'unknown')), []],
  ['loses its connection', () => Promise.reject(new Error('reset')), []],
])('writes the entry first, and settles it as it should if the change %s', async (_, change, last) => {
  const { audit, steps } = auditWithSteps();
  await audit.record<unknown>(STAFF, EVENT, () => (steps.push('change'), change())).catch(() => {});
  expect(steps).toEqual(['add', 'change', ...last]);
});

it("refuses a merchant's change to another tenant", async () => {
  const { audit, steps } = auditWithSteps();
  const merchant = { kind: 'merchant', name: 'bo', role: 'operate', tenant: 'other' } as const;
  await expect(audit.record(merchant, EVENT, async () => steps.push('change'))).rejects.toMatchObject({ status: 403 });
  expect(steps).toEqual([]);
});
