// A platform's dashboard that shows the merchants' portal in a frame.
// callbackd.yaml must list this server's origin under portal.frameAncestors.
import { createServer } from 'node:http';

const { API = 'http://127.0.0.1:8080', CALLBACKD_API_KEY, PORT = '4100' } = process.env;

/** In your dashboard, these come from your own sign-in, and never from the request's parameters. */
const signedIn = { tenant: 'shop-42', user: 'owner@shop.example', hosts: ['shop.example'] };

const PAGE = `<!doctype html>
<html lang="en">
<title>Dashboard</title>
<h1>Dashboard</h1>
<iframe title="Callbacks" allow="clipboard-write" style="width: 100%; height: 80vh; border: 0"></iframe>
<script>
  const frame = document.querySelector('iframe');
  async function openPortal() {
    const response = await fetch('/portal-link', { method: 'POST' });
    if (response.ok) frame.src = await response.text();
  }
  addEventListener('message', ({ source, data }) => {
    if (source === frame.contentWindow && data.reason === 'session_expired') openPortal();
  });
  openPortal();
</script>`;

/** The admin key stays on the server. The browser gets only the link. */
async function portalLink({ tenant, user, hosts }: typeof signedIn): Promise<string> {
  const response = await fetch(`${API}/v1/tenants/${encodeURIComponent(tenant)}/portal-sessions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${CALLBACKD_API_KEY}`, 'content-type': 'application/json' },
    body: JSON.stringify({ user, hosts, expiresIn: process.env.EXPIRES_IN }),
  });
  if (!response.ok) throw new Error(`callbackd made no session: ${await response.text()}`);
  return ((await response.json()) as { url: string }).url;
}

createServer((request, response) => {
  if (request.method !== 'POST') return void response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
  portalLink(signedIn).then(
    (link) => response.end(link),
    (error: unknown) => {
      console.error(error);
      response.writeHead(502).end();
    },
  );
}).listen(Number(PORT), '127.0.0.1', () => console.log(`Open http://127.0.0.1:${PORT}`));
