import './styles/base.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter } from 'react-router';
import { RouterProvider } from 'react-router/dom';
import { queryClient } from './api/query-client.js';
import { signInFromLink } from './api/key.js';
import { routes } from './routes.js';
import { restoreTheme } from './shell/theme.js';

restoreTheme();
signInFromLink();
addEventListener('hashchange', signInFromLink);

createRoot(document.getElementById('root')!).render(
  <QueryClientProvider client={queryClient}>
    <RouterProvider router={createBrowserRouter(routes)} />
  </QueryClientProvider>,
);
