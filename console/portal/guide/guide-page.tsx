import { useState } from 'react';
import { Prose } from '../../src/ui/display/prose.js';
import { Select } from '../../src/ui/forms/field.js';
import { Card } from '../../src/ui/layout/card.js';
import { Page } from '../../src/ui/layout/page.js';
import { Loaded } from '../../src/ui/loading/loaded.js';
import { useAccount, useEndpoints } from '../api/queries.js';
import type { EndpointView } from '../api/types.js';
import { neededBody, neededStatus } from '../callbacks/explanations.js';
import { SigningCard } from '../endpoints/signing.js';
import { t } from '../language/language.js';
import { CodeSample } from './code-sample.js';
import styles from './guide.module.css';

export function GuidePage() {
  return (
    <Loaded query={useEndpoints()} what={t.endpoints.what}>
      {({ items }) => <Guide endpoints={items} />}
    </Loaded>
  );
}

function Guide({ endpoints }: { endpoints: EndpointView[] }) {
  const account = useAccount().data!;
  const [name, setName] = useState(endpoints[0]?.id ?? '');
  const endpoint = endpoints.find(({ id }) => id === name);
  const { receiving } = endpoint ?? account;
  const body = neededBody(receiving.ack);
  const rules = [
    t.guide.answerWith(neededStatus(receiving.ack), receiving.timeout),
    body && t.guide.answerBody(body),
    receiving.maxAttempts > 1 && t.guide.otherwise(receiving.maxAttempts),
    t.guide.duplicates,
  ];
  const subjects = endpoints.map(({ id }): [string, string] => [id, id]);
  if (account.hosts.length > 0) subjects.push(['', t.guide.ownUrls]);
  const choice = subjects.length > 1 && (
    <div className={styles.subject}>
      <Select
        label={t.guide.subject}
        name="subject"
        options={subjects}
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
    </div>
  );
  return (
    <Page title={t.guide.title} hint={t.guide.hint} actions={choice}>
      <div className="halves">
        <Card title={t.guide.answer}>
          <ol className={styles.rules}>
            {rules.map(
              (rule) =>
                rule && (
                  <li key={rule}>
                    <Prose text={rule} />
                  </li>
                ),
            )}
          </ol>
        </Card>
        <SigningCard signing={receiving.signing} endpoint={endpoint?.id} />
      </div>
      <CodeSample receiving={receiving} />
    </Page>
  );
}
