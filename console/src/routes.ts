import type { RouteObject } from 'react-router';
import { AuditPage } from './audit/page.js';
import { CallbackPage } from './callback/page.js';
import { DestinationsPage } from './destinations/page.js';
import { ErasuresPage } from './erasures/list-page.js';
import { NewErasurePage } from './erasures/new-page.js';
import { ErasurePage } from './erasures/page.js';
import { KeysPage } from './keys/page.js';
import { OverviewPage } from './overview/page.js';
import { RejectionsPage } from './rejections/page.js';
import { ReplaysPage } from './replays/list-page.js';
import { NewReplayPage } from './replays/new-page.js';
import { ReplayPage } from './replays/page.js';
import { SearchPage } from './search/page.js';
import { Crashed, NotFound } from './shell/error-pages.js';
import { Shell } from './shell/shell.js';
import { EndpointPage } from './tenants/endpoint-page.js';
import { TenantsPage } from './tenants/list-page.js';
import { TenantPage } from './tenants/page.js';

const pages: RouteObject[] = [
  { index: true, Component: OverviewPage },
  { path: 'callbacks', Component: SearchPage },
  { path: 'callbacks/:id', Component: CallbackPage },
  { path: 'destinations', Component: DestinationsPage },
  { path: 'rejections', Component: RejectionsPage },
  { path: 'replays', Component: ReplaysPage },
  { path: 'replays/new', Component: NewReplayPage },
  { path: 'replays/:id', Component: ReplayPage },
  { path: 'erasures', Component: ErasuresPage },
  { path: 'erasures/new', Component: NewErasurePage },
  { path: 'erasures/:id', Component: ErasurePage },
  { path: 'tenants', Component: TenantsPage },
  { path: 'tenants/:tenant', Component: TenantPage },
  { path: 'tenants/:tenant/endpoints/:endpoint', Component: EndpointPage },
  { path: 'audit', Component: AuditPage },
  { path: 'keys', Component: KeysPage },
  { path: '*', Component: NotFound },
];

export const routes: RouteObject[] = [{ Component: Shell, children: [{ ErrorBoundary: Crashed, children: pages }] }];
