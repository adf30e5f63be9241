import { pathOf } from '../api/addressee.js';
import { useRegistration } from '../api/queries.js';
import type { EndpointView, TenantView } from '../api/types.js';
import { DisabledNotice } from '../destinations/disabled.js';
import { links } from '../links.js';
import { useSegments } from '../url.js';
import { LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Missing } from '../ui/loading/missing.js';
import { Notice } from '../ui/messages/notice.js';
import { Page } from '../ui/layout/page.js';
import { PauseOrResume, Remove } from './actions.js';
import { TenantDestinations } from './destinations.js';
import { EndpointEditor } from './editing/editors.js';
import { EndpointBadge, EndpointFacts } from './facts.js';
import { LatestCallbacks } from './latest-callbacks.js';
import { SecretsCard } from './secrets.js';
import { SendTest } from './send-test.js';

export function EndpointPage() {
  const [, tenant = '', , endpoint = ''] = useSegments();
  const addressee = { tenant, endpoint };
  const query = useRegistration<EndpointView>(addressee);
  const ofTenant = useRegistration<TenantView>({ tenant }).data;
  const isTenantPaused = ofTenant?.paused;
  const settings = query.data;
  const toTenant = <LinkButton to={links.tenant(tenant)}>Open the tenant</LinkButton>;
  const actions = (
    <>
      <Remove {...addressee} createdAt={settings?.createdAt} />
      {settings && <PauseOrResume {...addressee} paused={settings.paused} isTenantPaused={isTenantPaused} />}
      {settings && <SendTest {...addressee} />}
    </>
  );
  return (
    <Page
      key={pathOf(addressee)}
      title={endpoint}
      parent={{ title: tenant, to: links.tenant(tenant) }}
      badge={settings && <EndpointBadge endpoint={settings} />}
      actions={actions}
    >
      {isTenantPaused && <Notice tone="warning" title="Its tenant is paused, so nothing is sent" action={toTenant} />}
      {settings?.disabled && <DisabledNotice disabled={settings.disabled} />}
      {settings ? (
        <>
          <Card title="Settings" actions={<EndpointEditor tenant={tenant} old={settings} />}>
            <EndpointFacts endpoint={settings} />
          </Card>
          <SecretsCard addressee={addressee} settings={settings} inherited={ofTenant?.signing} />
          <TenantDestinations {...addressee} />
          <LatestCallbacks {...addressee} />
        </>
      ) : (
        <Missing query={query} what="endpoint" action={toTenant}>
          It may have been removed.
        </Missing>
      )}
    </Page>
  );
}
