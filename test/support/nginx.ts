import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { spawnChild, stopChild } from '../../src/dev/servers/child-process.js';
import { until } from './until.js';

// Debian installs it in /usr/sbin, which is on root's PATH only.
export const NGINX = which.sync('nginx', { nothrow: true, path: `${process.env.PATH}:/usr/sbin` });

if (!NGINX) {
  const advice = 'nginx was not found. Install it (apt-get install nginx-light).';
  if (process.env.CI) throw new Error(advice);
  process.stderr.write(`Skipping the tests behind a reverse proxy: ${advice}\n`);
}

/** Serves `location` on a loopback port, and 404 for all else. Returns a function that stops it. */
export async function startNginx(port: number, location: string) {
  const folder = await mkdtemp(join(tmpdir(), 'callbackd-nginx-'));
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  const config = `daemon off; master_process off; pid nginx.pid; error_log error.log; events {}
    http { access_log off; ${paths.join(' ')} server { listen 127.0.0.1:${port}; ${location} location / { return 404; } } }`;
  await writeFile(join(folder, 'nginx.conf'), config);
  const child = spawnChild(NGINX!, ['-p', folder, '-c', 'nginx.conf', '-e', 'error.log'], { output: 'pipe' });
  await until(() => fetch(`http://127.0.0.1:${port}/`).catch(() => undefined), { what: 'nginx to listen' });
  return async () => {
    await stopChild(child, 'SIGTERM');
    await rm(folder, { recursive: true, force: true });
  };
}
