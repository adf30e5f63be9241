import { useRegistration } from '../api/queries.js';
import type { TenantView } from '../api/types.js';
import { links } from '../links.js';
import { useSegments } from '../url.js';
import { Badge } from '../ui/display/badge.js';
import { Card } from '../ui/layout/card.js';
import { Loaded } from '../ui/loading/loaded.js';
import { Page } from '../ui/layout/page.js';
import { PauseOrResume, Remove } from './actions.js';
import { TenantDestinations } from './destinations.js';
import { TenantEditor } from './editing/editors.js';
import { Endpoints } from './endpoints.js';
import { PausedBadge, TenantFacts } from './facts.js';
import { LatestCallbacks } from './latest-callbacks.js';
import { SecretsCard } from './secrets.js';
import { OpenAsMerchant } from './open-as-merchant.js';
import { SendTest } from './send-test.js';

export function TenantPage() {
  const [, tenant = ''] = useSegments();
  const query = useRegistration<TenantView>({ tenant });
  const settings = query.data;
  const actions = settings !== undefined && (
    <>
      <Remove tenant={tenant} createdAt={settings?.createdAt} />
      <PauseOrResume tenant={tenant} paused={settings?.paused ?? false} />
      <OpenAsMerchant tenant={tenant} />
      <SendTest tenant={tenant} />
    </>
  );
  return (
    <Page
      key={tenant}
      title={tenant}
      parent={{ title: 'Tenants', to: links.tenants() }}
      badge={settings ? <PausedBadge paused={settings.paused} /> : settings === null && <Badge>Not registered</Badge>}
      actions={actions}
    >
      <div className="with-aside">
        <Endpoints tenant={tenant} />
        <Card
          title="Settings"
          actions={settings !== undefined && <TenantEditor old={settings ?? undefined} name={tenant} />}
        >
          <Loaded query={query} what="the tenant">
            {(data) =>
              data ? (
                <TenantFacts tenant={data} />
              ) : (
                <p className="muted">Its callbacks are sent all the same, with no signature and no limit.</p>
              )
            }
          </Loaded>
        </Card>
      </div>
      {settings?.signing && <SecretsCard addressee={{ tenant }} settings={settings} />}
      <TenantDestinations tenant={tenant} />
      <LatestCallbacks tenant={tenant} removedAt={settings?.predecessorRemovedAt} />
    </Page>
  );
}
