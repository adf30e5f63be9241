import { SearchX } from 'lucide-react';
import { useParams } from 'react-router';
import { useRegistration } from '../api/queries.js';
import type { EndpointView, TenantView } from '../api/types.js';
import { links } from '../links.js';
import { LinkButton } from '../ui/button.js';
import { Card } from '../ui/card.js';
import { Empty } from '../ui/empty.js';
import { Loaded } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { Page } from '../ui/page.js';
import { PauseOrResume, Remove } from './actions.js';
import { EndpointEditor } from './editors.js';
import { EndpointFacts, PausedBadge } from './facts.js';
import { SendTest } from './send-test.js';
import { Traffic } from './traffic.js';

export function EndpointPage() {
  const { tenant = '', endpoint = '' } = useParams();
  const addressee = { tenant, endpoint };
  const query = useRegistration<EndpointView>(addressee);
  const isTenantPaused = useRegistration<TenantView>({ tenant }).data?.paused;
  const settings = query.data;
  const toTenant = <LinkButton to={links.tenant(tenant)}>Open the tenant</LinkButton>;
  const actions = settings && (
    <>
      <Remove {...addressee} />
      <PauseOrResume {...addressee} paused={settings.paused} />
      <SendTest {...addressee} />
    </>
  );
  return (
    <Page
      title={endpoint}
      parent={{ title: tenant, to: links.tenant(tenant) }}
      badge={settings && <PausedBadge paused={settings.paused} />}
      actions={actions}
    >
      {isTenantPaused && <Notice tone="warning" title="Its tenant is paused, so nothing is sent" action={toTenant} />}
      <Card title="Settings" actions={settings && <EndpointEditor tenant={tenant} old={settings} />}>
        <Loaded query={query} what="the endpoint">
          {(data) =>
            data ? (
              <EndpointFacts endpoint={data} />
            ) : (
              <Empty icon={SearchX} title="No such endpoint" action={toTenant}>
                It may have been removed.
              </Empty>
            )
          }
        </Loaded>
      </Card>
      {settings && <Traffic {...addressee} host={new URL(settings.url).host} />}
    </Page>
  );
}
