import { afterAll } from 'vitest';
import { choosePolicy } from '../../../src/domain/policy/choose-policy.js';
import type { Policy } from '../../../src/domain/policy/policy.js';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import { readJson } from '../../../src/contract/read.js';
import { HttpSender, type SenderSettings } from '../../../src/http/http-sender.js';
import type { DnsResolver } from '../../../src/http/connection/dns-resolver.js';
import type { MerchantSettings, Profile } from '../../../src/domain/tenant/registration.js';
import { TenantCache } from '../../../src/tenants/cache.js';
import { Vault } from '../../../src/tenants/vault.js';

const open: { close(): unknown }[] = [];
afterAll(() => Promise.all(open.map((thing) => thing.close())));

/** Closes the server or client when the file's tests are over. */
export async function started<T extends { close(): unknown }>(starting: Promise<T>) {
  const thing = await starting;
  open.push(thing);
  return thing;
}

interface Setup {
  tenant?: Profile;
  endpoint?: Profile;
  setByMerchant?: MerchantSettings;
  /** An operator's replacement for the address. */
  movedTo?: string;
  policy?: Partial<Policy>;
}

/** Returns a function that makes one attempt for a request, given as a producer writes it. Loopback is allowed. */
export function sender(settings: Partial<SenderSettings> = {}, resolver?: DnsResolver) {
  const http = new HttpSender({ allowNetworks: ['127.0.0.0/8'], ...settings }, resolver);
  open.push(http);

  return (
    fields: object,
    { tenant, endpoint, setByMerchant, movedTo, policy: overrides }: Setup = {},
  ): Promise<any> => {
    const tenants = new TenantCache(new Vault([Buffer.alloc(32)]));
    const registered = { tenant: 'default', revision: 1, paused: false, createdAt: 0, updatedAt: 0 };
    if (tenant) tenants.apply({ ...registered, shown: tenant });
    if (endpoint) tenants.apply({ ...registered, endpoint: 'main', shown: endpoint, setByMerchant });

    const record = JSON.stringify({ body: '{}', endpoint: endpoint && 'main', ...fields });
    const input = readJson(Buffer.from(record), { defaultId: () => 'pay-1' });
    if (input.kind !== 'request') throw new Error(JSON.stringify(input));
    const { request } = input;
    const policy = { ...(choosePolicy(PRESETS, request) as Policy), ...overrides };
    return http.send({ route: tenants.route(request, movedTo)!, request, policy, webhookId: 'cb_1', attempt: 1 });
  };
}
