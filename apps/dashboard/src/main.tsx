import { CSPProvider } from '@base-ui/react/csp-provider';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { BrowserRouter } from 'react-router';
import { queryClient } from './api/query-client.ts';
import { SessionGate } from './session/session-gate.tsx';
import { startKeepingToken } from './session/token.ts';
import { AppRoutes } from './shell/app-routes.tsx';
import { dashboardPath } from './shell/site.ts';
import './styles/index.css';
import { Toasts } from './ui/toasts.tsx';

startKeepingToken();

createRoot(document.getElementById('root') ?? document.body).render(
  <StrictMode>
    <CSPProvider disableStyleElements>
      <QueryClientProvider client={queryClient}>
        <BrowserRouter basename={dashboardPath}>
          <SessionGate>
            <AppRoutes />
          </SessionGate>
          <Toasts />
        </BrowserRouter>
      </QueryClientProvider>
    </CSPProvider>
  </StrictMode>,
);
