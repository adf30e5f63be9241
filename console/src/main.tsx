import './styles/base.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter } from 'react-router';
import { RouterProvider } from 'react-router/dom';
import { queryClient } from './api/query-client.js';
import { BASE_PATH } from './deployment.js';
import { routes } from './routes.js';
import { watchSession } from './session/session.js';
import { restoreTheme } from './shell/theme.js';

restoreTheme();
// The service also answers without the base path, as it does when it is reached past its proxy.
if (!`${location.pathname}/`.startsWith(`${BASE_PATH}/`)) {
  history.replaceState(null, '', BASE_PATH + location.pathname + location.search + location.hash);
}
watchSession();

createRoot(document.getElementById('root')!).render(
  <QueryClientProvider client={queryClient}>
    <RouterProvider router={createBrowserRouter(routes, { basename: BASE_PATH || '/' })} />
  </QueryClientProvider>,
);
