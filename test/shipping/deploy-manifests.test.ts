import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { loadConfigFile } from '../../src/config/config-file.js';
import { loadSettings } from '../../src/config/settings.js';
import { topicPlan } from '../../src/kafka/topic-plan.js';
import { freePort } from '../../src/dev/servers/ports.js';
import { locate } from '../../src/dev/servers/programs.js';
import { Terminal } from '../support/terminal.js';
import { until } from '../support/until.js';

const DRAIN_SECONDS = 75;
const terminal = new Terminal();
afterAll(() => terminal.close());

const tool = async (command: string, conda: string) => `'${await locate({ command, needed: command, conda })}'`;

it('the Compose file is valid, has settings that callbackd accepts, and mounts files that exist', async () => {
  const compose = await tool('docker-compose', 'docker-compose=5');
  const line = `${compose} -f '${resolve('docker-compose.yml')}' --env-file /dev/null --profile '*' config --format json`;
  await expect(terminal.run(line)).rejects.toThrow('openssl rand -base64 32');
  const key = Buffer.alloc(32, 'compose').toString('base64');
  const { services } = JSON.parse(await terminal.run(`CALLBACKD_ENCRYPTION_KEY=${key} ${line}`));

  expect(loadSettings(services.callbackd.environment, { toServe: true }).warnings).toEqual([]);
  const all = Object.values<any>(services);
  const mounted = all.flatMap(({ volumes = [] }) => volumes).filter(({ type }) => type === 'bind');
  expect(mounted.map(({ source }) => existsSync(source))).toEqual([true, true]);
  expect(new Set(all.flatMap(({ ports = [] }) => ports).map((port) => port.host_ip))).toEqual(new Set(['127.0.0.1']));
});

describe('the Kubernetes manifests', () => {
  let kubectl: string;
  let objects: any[];
  const ofKind = (kind: string) => objects.filter((object) => object.kind === kind);

  beforeAll(async () => {
    writeFileSync((terminal.env.KUBECONFIG = join(terminal.home, 'kubeconfig')), '');
    kubectl = `${await tool('kubectl', 'kubernetes-client=1.34')} --cache-dir kubectl-cache`;
    const text = await terminal.run(`${kubectl} kustomize '${resolve('deploy/kubernetes')}'`);
    objects = [...parseAllDocuments(text)].map((document) => document.toJS());
  });

  it("match the service's settings, its group and partitions, and the time that it takes to stop", () => {
    const settings = loadSettings(ofKind('ConfigMap')[0].data);
    expect(settings.warnings).toEqual([]);
    expect(loadConfigFile('deploy/kubernetes/callbackd.yaml').policies.has('default')).toBe(true);

    const { groups, topics } = topicPlan(settings);
    const { triggers, minReplicaCount, maxReplicaCount, scaleTargetRef } = ofKind('ScaledObject')[0].spec;
    const { bootstrapServers, consumerGroup, topic } = triggers[0].metadata;
    expect(bootstrapServers).toBe(settings.kafkaBrokers.join());
    // KEDA looks the name up from its own namespace, and sets no minimum until it has reached a broker.
    expect(bootstrapServers).toMatch(/^[\w-]+\.[\w-]+\.svc\b/);
    const worker = ofKind('Deployment').find(({ metadata }) => metadata.name === scaleTargetRef.name);
    expect(worker.spec.replicas).toBe(minReplicaCount);
    expect(groups).toContainEqual({ name: consumerGroup, topics: [topic] });
    expect(topics).toContainEqual(expect.objectContaining({ name: topic, partitions: maxReplicaCount }));

    for (const { spec } of ofKind('Deployment').map((deployment) => deployment.spec.template)) {
      const sleep = spec.containers[0].lifecycle?.preStop.sleep.seconds ?? 0;
      expect(spec.terminationGracePeriodSeconds).toBeGreaterThan(sleep + DRAIN_SECONDS);
    }
  });

  it('are accepted by a real API server, under the restricted pod security standard', async () => {
    const admin = `${kubectl} ${await startApiServer()}`;
    const answers = async () => (await terminal.start(`${admin} get namespace default`).exitCode()) === 0;
    await until(answers, { timeoutMs: 240_000, everyMs: 2000 });
    await terminal.run(`${admin} label namespace default pod-security.kubernetes.io/warn=restricted`);
    // ScaledObject is KEDA's kind, which this server does not have.
    const items = objects.filter(({ kind }) => kind !== 'ScaledObject');
    writeFileSync(join(terminal.folder, 'all.json'), JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));

    const output = await terminal.run(`${admin} apply --validate=strict --warnings-as-errors -f all.json`);

    expect(output.match(/ created$/gm)).toHaveLength(items.length);
  });
});

/** Starts etcd and kube-apiserver on loopback, with no node behind them. Returns kubectl's flags. */
async function startApiServer(): Promise<string> {
  const [store, peer, port, token] = [await freePort(), await freePort(), await freePort(), randomUUID()];
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(join(terminal.folder, 'key.pem'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
  writeFileSync(join(terminal.folder, 'tokens.csv'), `${token},admin,1,system:masters`);
  const storeUrl = `http://127.0.0.1:${store}`;
  terminal.start(
    `${await tool('etcd', 'etcd=3')} --listen-client-urls ${storeUrl} --advertise-client-urls ${storeUrl} \
      --listen-peer-urls http://127.0.0.1:${peer}`,
  );
  terminal.start(
    `${await tool('kube-apiserver', 'kubernetes-server=1.34')} --etcd-servers ${storeUrl} --cert-dir certificates \
      --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port ${port} --endpoint-reconciler-type none \
      --token-auth-file tokens.csv --service-cluster-ip-range 10.0.0.0/24 --service-account-issuer test \
      --service-account-key-file key.pem --service-account-signing-key-file key.pem`,
  );
  return `--server https://127.0.0.1:${port} --token ${token} --certificate-authority certificates/apiserver.crt`;
}
