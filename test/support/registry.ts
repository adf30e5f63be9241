import { join } from 'node:path';
import { run } from '../../src/dev/servers/child-process.js';
import { fromMaven } from '../../src/dev/servers/maven.js';
import { freePort, LOOPBACK } from '../../src/dev/servers/ports.js';
import { JAVA, locate } from '../../src/dev/servers/programs.js';
import { Server } from '../../src/dev/servers/server.js';

const VERSION = '2.3.1.Final';
const APP = `apicurio-registry-app-${VERSION}`;

/** Starts Apicurio, which keeps its schemas in memory. `url` is its Confluent-compatible API. */
export async function startRegistry(folder: string) {
  const [java, port, app] = await Promise.all([
    locate(JAVA),
    freePort(),
    fromMaven({
      name: APP,
      title: `Apicurio Registry ${VERSION}`,
      artifacts: [
        {
          groupId: 'io.apicurio',
          artifactId: 'apicurio-registry-app',
          version: VERSION,
          type: 'tar.gz',
          classifier: 'all',
          alone: true,
        },
      ],
      unpack: (cwd) => run('tar', ['-xzf', `${APP}-all.tar.gz`], { cwd }),
    }),
  ]);
  const server = new Server({
    name: 'The schema registry',
    command: java,
    args: [
      '-Xmx384m',
      '-XX:+UseSerialGC',
      '-XX:TieredStopAtLevel=1',
      `-Dquarkus.http.host=${LOOPBACK}`,
      `-Dquarkus.http.port=${port}`,
      '-jar',
      join(app, `${APP}-runner.jar`),
    ],
    logFile: join(folder, 'registry.log'),
    readyText: 'Listening on',
  });
  await server.start();
  return Object.assign(server, { url: `http://${LOOPBACK}:${port}/apis/ccompat/v6` });
}
