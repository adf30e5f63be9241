import type { Settings } from '../../config/settings.js';

/** Calls a path under `/v1/tenants/` with the admin key, and returns the reply's JSON. */
export async function callTenantApi(
  { url, apiKey }: Settings,
  method: string,
  path: string,
  body: object,
): Promise<unknown> {
  const response = await fetch(`${url}/v1/tenants/${path}`, {
    method,
    headers: { authorization: `Bearer ${apiKey[0]}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`The sample could not ${method} /v1/tenants/${path}: ${await response.text()}`);
  return response.json();
}
