import { Pause, Trash2 } from 'lucide-react';
import { useNavigate } from 'react-router';
import { Facts } from '../../src/ui/display/facts.js';
import { Action } from '../../src/ui/forms/action.js';
import { Card } from '../../src/ui/layout/card.js';
import { Page } from '../../src/ui/layout/page.js';
import { Loaded } from '../../src/ui/loading/loaded.js';
import { useSegments } from '../../src/url.js';
import { call } from '../api/client.js';
import { useEndpoint, useReadOnly } from '../api/queries.js';
import type { EndpointView } from '../api/types.js';
import { CodeSample } from '../guide/code-sample.js';
import { t } from '../language/language.js';
import { links } from '../links.js';
import { NotFound } from '../shell/error-pages.js';
import type { AuthType } from './change.js';
import { EditEndpoint } from './editor.js';
import { HealthBadge, HealthNotice } from './health.js';
import { typesText } from './list-page.js';
import { SendTest } from './send-test.js';
import { SigningCard } from './signing.js';

export function EndpointPage() {
  const [, name = ''] = useSegments();
  return (
    <Loaded key={name} query={useEndpoint(name)} what={t.endpoint.what}>
      {(endpoint) => (endpoint ? <Found endpoint={endpoint} /> : <NotFound title={t.endpoint.missing} />)}
    </Loaded>
  );
}

function Found({ endpoint }: { endpoint: EndpointView }) {
  const { id, url, types, auth, headers, platformCredentials, state, receiving } = endpoint;
  const authType = platformCredentials.includes('auth') ? 'platform' : ((auth?.type as AuthType | undefined) ?? 'none');
  return (
    <Page
      title={id}
      parent={{ title: t.endpoints.title, to: links.endpoints }}
      badge={<HealthBadge state={state} />}
      actions={
        <>
          <RemoveAndPause endpoint={endpoint} />
          <SendTest endpoint={endpoint} />
        </>
      }
    >
      <HealthNotice endpoint={endpoint} link={[links.callbacks({ endpoint: id }), t.health.seeCallbacks]} />
      <div className="halves">
        <Card title={t.endpoint.settings} actions={<EditEndpoint endpoint={endpoint} />}>
          <Facts
            facts={[
              [t.form.url, <code>{url}</code>],
              [t.form.types, typesText(types)],
              [t.form.auth, t.form.authTypes[authType]],
              [t.form.headers, headers && Object.keys(headers).join(', ')],
            ]}
          />
        </Card>
        <SigningCard signing={receiving.signing} endpoint={id} />
      </div>
      <CodeSample receiving={receiving} />
    </Page>
  );
}

function RemoveAndPause({ endpoint: { id, paused, pausedBy } }: { endpoint: EndpointView }) {
  const navigate = useNavigate();
  const readOnly = useReadOnly();
  const texts = t.endpoint;
  const remove = async () => {
    await call('DELETE', links.endpoint(id));
    await navigate(links.endpoints);
    return texts.removed;
  };
  const pause = () => call('POST', `${links.endpoint(id)}/pause`).then(() => texts.paused);
  const cannotRemove = readOnly ?? (pausedBy === 'platform' ? t.refusals.paused_by_platform : undefined);
  return (
    <>
      <Action
        label={texts.remove}
        icon={Trash2}
        blocked={cannotRemove}
        title={texts.removeTitle(id)}
        confirm={texts.remove}
        danger
        run={remove}
      >
        <p>{texts.removeHint}</p>
      </Action>
      <Action
        label={texts.pause}
        icon={Pause}
        hidden={paused}
        blocked={readOnly}
        title={texts.pauseTitle(id)}
        confirm={texts.pause}
        run={pause}
      >
        <p>{texts.pauseHint}</p>
      </Action>
    </>
  );
}
