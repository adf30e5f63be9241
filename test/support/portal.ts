import { expect } from 'vitest';
import { type ApiClient, apiClient } from './api-client.js';

export const PORTAL_CONFIG = `
portal:
  name: Acme <Pay>
  color: "#ffd400"
  frameAncestors: [https://dashboard.pay.example]
eventTypes:
  payment.succeeded:
    description: A buyer has <b>paid</b>.
    example: { order: "1001", note: 已支付 }
  refund.succeeded:
    example: out_trade_no=1001&refund=1
    contentType: application/x-www-form-urlencoded
`;

/** Makes a session, and returns it together with a client for the paths under /portal/v1. */
export async function portalSession({ api }: { api: ApiClient }, tenant: string, options = {}) {
  const { status, body } = await api.post(`/v1/tenants/${encodeURIComponent(tenant)}/portal-sessions`, options);
  expect(status, body.detail).toBe(201);
  const session: { id: string; token: string; url: string; expiresAt: string } = body;
  return { ...session, ...apiClient(`${new URL(session.url).origin}/portal/v1`, session.token) };
}
