import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { cached } from './cache.js';
import { run } from './child-process.js';
import { JAVA, locate, MAVEN } from './programs.js';

const COPY_DEPENDENCIES = 'org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies';

export interface Artifact {
  groupId: string;
  artifactId: string;
  version: string;
  type?: string;
  classifier?: string;
  /** Leaves out what the artifact depends on. */
  alone?: boolean;
}

interface MavenInstallation {
  name: string;
  title: string;
  artifacts: Artifact[];
  /** Runs once, in the folder that has the files. */
  unpack?: (folder: string) => Promise<unknown>;
}

/** Returns a folder in the user's cache with the artifacts and their dependencies, fetched by the user's own Maven. */
export function fromMaven({ name, title, artifacts, unpack }: MavenInstallation): Promise<string> {
  return cached({
    name,
    title: `${title} from Maven Central`,
    installer: 'maven',
    async install(folder) {
      const java = await locate(JAVA);
      const mvn = await locate(MAVEN);
      await mkdir(folder);
      await writeFile(join(folder, 'pom.xml'), pom(artifacts));
      await run(mvn, ['--batch-mode', '--quiet', COPY_DEPENDENCIES, '-DoutputDirectory=.'], {
        cwd: folder,
        env: { ...process.env, PATH: `${process.env.PATH}${delimiter}${dirname(java)}` },
      });
      await unpack?.(folder);
    },
  });
}

function pom(artifacts: Artifact[]): string {
  const elements = (values: Record<string, string>): string =>
    Object.entries(values)
      .map(([name, value]) => `<${name}>${value}</${name}>`)
      .join('');
  const everything = elements({ exclusions: elements({ exclusion: elements({ groupId: '*', artifactId: '*' }) }) });
  const dependencies = artifacts
    .map(({ alone, ...coordinates }) => elements({ dependency: elements(coordinates) + (alone ? everything : '') }))
    .join('');
  return elements({
    project: elements({ modelVersion: '4.0.0', groupId: 'callbackd', artifactId: 'local', version: '1', dependencies }),
  });
}
