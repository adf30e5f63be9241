import '../src/styles/base.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { createHashRouter } from 'react-router';
import { RouterProvider } from 'react-router/dom';
import { queryClient } from '../src/api/query-client.js';
import { call } from './api/client.js';
import { readLink } from './api/session.js';
import type { AccountView } from './api/types.js';
import { CallbackPage } from './callbacks/callback-page.js';
import { CallbacksPage } from './callbacks/list-page.js';
import { EndpointPage } from './endpoints/endpoint-page.js';
import { EndpointsPage } from './endpoints/list-page.js';
import { EventTypesPage } from './guide/event-types-page.js';
import { GuidePage } from './guide/guide-page.js';
import { setLanguage } from './language/language.js';
import { loadBrand } from './shell/brand.js';
import { Crashed, NotFound } from './shell/error-pages.js';
import { Shell } from './shell/shell.js';

const pages = [
  { index: true, Component: CallbacksPage },
  { path: 'callbacks/:id', Component: CallbackPage },
  { path: 'endpoints', Component: EndpointsPage },
  { path: 'endpoints/:name', Component: EndpointPage },
  { path: 'event-types', Component: EventTypesPage },
  { path: 'guide', Component: GuidePage },
  { path: '*', Component: NotFound },
];

const { locale } = readLink();
setLanguage(locale);
// A failure is not lost here: the shell loads the session again, and shows what went wrong.
const [account] = await Promise.all([call<AccountView>('GET', '/session').catch(() => undefined), loadBrand()]);
if (account) {
  setLanguage(account.locale);
  queryClient.setQueryData(['/session', undefined], account);
}

// The page's place is in the fragment, so a merchant's order numbers are in no proxy's log of page loads.
const router = createHashRouter([{ Component: Shell, children: [{ ErrorBoundary: Crashed, children: pages }] }]);
createRoot(document.getElementById('root')!).render(
  <QueryClientProvider client={queryClient}>
    <RouterProvider router={router} />
  </QueryClientProvider>,
);
