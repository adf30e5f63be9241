import { describe, expect, it } from 'vitest';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import { callOf } from '../../../src/http/call.js';
import { routeSettingsOf, UNREGISTERED } from '../../../src/tenants/route-settings.js';
import { rerouted, routeTo } from '../../../src/tenants/routes.js';
import { Vault } from '../../../src/tenants/vault.js';

const ENDPOINT = { tenant: 'shop', endpoint: 'orders' };
const url = 'https://shop.example/hook';

function routeOf(settings: object, setByMerchant?: object) {
  const registration = { ...ENDPOINT, paused: false, shown: { url, ...settings }, setByMerchant };
  return routeTo(ENDPOINT, url, routeSettingsOf(registration as never, UNREGISTERED, new Vault([Buffer.alloc(32)])));
}

describe('the route to an endpoint that a merchant has changed', () => {
  it.each([
    ['staff', undefined, true],
    ['staff, with a path by the merchant', { url: true }, true],
    ['the merchant', { url: true, origin: true }, false],
  ])("gets a request's credentials only at staff's origin: set by %s", (_, setByMerchant, isSent) => {
    const route = routeOf({}, setByMerchant);
    const request = { headers: { Authorization: 'Bearer platform', 'X-Order': '1001' } };
    const delivery = { route, request, policy: PRESETS.get('default'), webhookId: 'id', attempt: 1 };
    const { headers } = callOf(delivery as never, route.address!, 1000);
    expect([headers.includes('Bearer platform'), headers.includes('1001')]).toEqual([isSent, true]);
  });

  it("shows staff's client certificate to a merchant's token URL only at the endpoint's origin", () => {
    const tls = { ca: 'authority', cert: 'certificate', key: 'key' };
    const scopeAt = (tokenUrl: string) =>
      routeOf({ tls, auth: { type: 'oauth2', tokenUrl, clientId: 'id', clientSecret: 'secret' } }, { tokenUrl: true })
        .oauth!.scope;
    const [own, other] = [scopeAt('https://shop.example/token'), scopeAt('https://id.example/token')];
    expect([own.tls, other.tls]).toEqual([tls, { ca: 'authority' }]);
    expect(other.key).not.toBe(own.key);
  });

  it("stays under the merchant's guard when an operator sends a callback to another port of that host", () => {
    const usual = routeOf({}, { url: true, origin: true });
    const isGuarded = (to: string) => rerouted(usual, to, UNREGISTERED).scope.isMerchantUrl;
    expect([isGuarded('http://shop.example:8080/'), isGuarded('http://ledger.example/')]).toEqual([true, undefined]);
  });
});
