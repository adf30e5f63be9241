// Fails if an import in src/ points up the layers, closes a cycle of folders, takes a driver out of its folder, or lets
// a controller reach past its service.
// Imports of types count too. The linter finds cycles between files.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, sep } from 'node:path';

// An import would first scan all of TypeScript for its exports, which takes seconds.
const ts = createRequire(import.meta.url)('typescript');

/** Top to bottom. A folder may import from its own layer and those below. */
const LAYERS = [
  ['main.ts'],
  ['dev'],
  ['cli'],
  ['app'],
  ['modules'],
  ['api'],
  ['delivery'],
  ['kafka', 'mongo', 'http', 'tenants', 'telemetry', 'config'],
  ['runtime'],
  ['index.ts'],
  ['contract'],
  ['domain'],
];

/** The only folders that may import these packages. */
const CONFINED = [
  [/^kafkajs\b/, ['kafka/client/kafkajs']],
  [/^(avsc|protobufjs)\b/, ['kafka/schema-registry']],
  [/^mongodb\b/, ['mongo']],
  [/^mongodb\//, ['mongo/driver']],
  [/^undici\b/, ['http']],
  [/^(@nestjs|@fastify|fastify)\b/, ['api', 'modules', 'app']],
  [
    /^node:(?!crypto|buffer|net$|util)/,
    LAYERS.flat().filter((part) => !['domain', 'contract', 'index.ts'].includes(part)),
  ],
];

/** The rest of the code gets the Kafka client through its interface, so that the library can be replaced. */
const KAFKA_CLIENT = { folder: 'kafka/client', adapter: 'kafka/client/kafkajs', errorNames: /\bKafkaJS[A-Z]\w*/ };

/** A controller only translates between HTTP and a service, so it may not import from these folders. */
const CLOSED_TO_CONTROLLERS = ['delivery', 'kafka', 'mongo', 'http'];

const [root = 'src'] = process.argv.slice(2);
const partOf = (file) => file.split(sep)[0].replace(/\.js$/, '.ts');
/** The unit of the search for cycles: a folder of src/, or one feature in src/modules. */
const folderOf = (file) => (partOf(file) === 'modules' ? file.split(sep).slice(0, 2).join('/') : partOf(file));
const isIn = (folder, file) => file === folder || file.startsWith(join(folder, sep));
const layerOf = (part) => LAYERS.findIndex((layer) => layer.includes(part));
const violations = [];
/** For each folder, the folders that it imports, each with one file that does. */
const uses = new Map();

for (const file of readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'))) {
  const from = partOf(file);
  if (layerOf(from) < 0) violations.push(`${file}: ${from} is in no layer; add it to scripts/check-imports.js`);
  const text = readFileSync(join(root, file), 'utf8');
  const [errorName] = isIn(KAFKA_CLIENT.adapter, file) ? [] : (KAFKA_CLIENT.errorNames.exec(text) ?? []);
  if (errorName) violations.push(`${file} names ${errorName}; use the errors in ${KAFKA_CLIENT.folder}/errors.ts`);
  // The last argument makes it find calls of `require` too.
  for (const { fileName: name } of ts.preProcessFile(text, true, true).importedFiles) {
    if (name.startsWith('.')) {
      const target = join(dirname(file), name);
      if (isIn(KAFKA_CLIENT.adapter, target) && !isIn(KAFKA_CLIENT.folder, file)) {
        violations.push(`${file} imports ${name}, which only ${KAFKA_CLIENT.folder} may`);
      }
      const to = partOf(target);
      const [user, used] = [file, target].map(folderOf);
      if (layerOf(to) < layerOf(from)) violations.push(`${file} imports ${name}, but ${to} is not below ${from}`);
      else if (user !== used) uses.set(user, (uses.get(user) ?? new Map()).set(used, file));
      if (file.endsWith('.controller.ts') && CLOSED_TO_CONTROLLERS.includes(to)) {
        violations.push(`${file} imports ${name}, which a controller may not; call it from a service`);
      }
    } else if (CONFINED.some(([packages, folders]) => packages.test(name) && !folders.some((it) => isIn(it, file)))) {
      violations.push(`${file} imports ${name}, which ${dirname(file)} may not`);
    }
  }
}

function findCycles(path) {
  for (const next of uses.get(path.at(-1))?.keys() ?? []) {
    if (next === path[0]) {
      const files = path.map((part, index) => uses.get(part).get(path[index + 1] ?? next));
      violations.push(`a cycle of folders: ${[...path, next].join(' → ')}, through ${files.join(', ')}`);
      // Each cycle is reported once, from its first folder in the alphabet.
    } else if (next > path[0] && !path.includes(next)) findCycles([...path, next]);
  }
}
for (const part of uses.keys()) findCycles([part]);

for (const violation of violations) console.error(violation);
process.exitCode = violations.length > 0 ? 1 : 0;
