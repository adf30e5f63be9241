import type { z } from 'zod';
import { settingsSchema } from '../../src/config/settings-schema.js';
import { variableOf } from '../../src/config/settings.js';

function row(key: string, schema: z.ZodType): string {
  const { description, unset, secret } = schema.meta() as { description: string; unset?: string; secret?: true };
  const { defaultValue } = schema.def as { defaultValue?: string };
  const fallback = defaultValue ? `\`${defaultValue}\`` : (unset ?? 'none');
  return `| \`${variableOf(key)}\`${secret ? ' †' : ''} | ${fallback} | ${description} |`;
}

/** The settings come in sections, each of which starts at the setting that names it. */
function tables(): string {
  const lines = Object.entries(settingsSchema.shape).flatMap(([key, schema]) => {
    const section = schema.meta()?.section as string | undefined;
    const head = section ? ['', `## ${section}`, '', '| Variable | Default | Meaning |', '| --- | --- | --- |'] : [];
    return [...head, row(key, schema)];
  });
  return lines.join('\n');
}

export function settingsPage(): string {
  return `<!-- Written by \`npm run generate\` from src/config/settings-schema.ts and scripts/documents/settings-page.ts. -->

# Settings

Settings are environment variables. They are also read from \`.env\` in the working directory, and a real variable wins
over that file. An empty variable counts as unset. Named policies are in [\`callbackd.yaml\`](policies.md#your-own-policies).

\`\`\`sh
CALLBACKD_KAFKA_BROKERS=kafka-1:9092,kafka-2:9092
CALLBACKD_MONGODB_URL_FILE=/run/secrets/mongodb-url
CALLBACKD_API_KEY_FILE=/run/secrets/api-key
CALLBACKD_HOST=0.0.0.0
\`\`\`

A variable marked † is a secret. No message shows its value, and the same name with \`_FILE\` added names a file to read the
value from. Set one of the two. In \`.env\`, quote a value that holds a \`#\`. Nothing is expanded there, so \`$NAME\` and
\`\${NAME}\` are refused unless they are in single quotes.
${tables()}

## When a setting is wrong

The service does not start, and prints a line for each fault:

\`\`\`text
CALLBACKD_RETENTION "30" is not valid; write a duration with its unit, from 1s to 36500d, such as 30d
CALLBACKD_KAFKA_BROKER is not a setting; write CALLBACKD_KAFKA_BROKERS
\`\`\`

A \`CALLBACKD_\` variable that resembles no setting is ignored, with a warning in the log. Those that Kubernetes sets for
a Service named \`callbackd\`, such as \`CALLBACKD_PORT=tcp://…\`, are ignored without one.
`;
}
