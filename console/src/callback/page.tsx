import { useOneCallback } from '../api/queries.js';
import type { CallbackView } from '../api/types.js';
import { links } from '../links.js';
import { RejectedNotice } from '../rejections/notice.js';
import { useUrlQuery, useSegments } from '../url.js';
import { LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Missing } from '../ui/loading/missing.js';
import { Notice } from '../ui/messages/notice.js';
import { Page } from '../ui/layout/page.js';
import { Prose } from '../ui/display/prose.js';
import { sentence } from '../format/sentence.js';
import { Actions } from './commands/actions.js';
import { TooLateNotice } from './commands/command-event.js';
import { Details } from './details.js';
import { Request } from './request.js';
import { StatusExplanation } from './status-explanation.js';
import { StatusBadge } from './status.js';
import { CallbackTable } from './table.js';
import { Timeline } from './timeline.js';

const PARENT = { title: 'Callbacks', to: links.search() };

export function CallbackPage() {
  const [, id = ''] = useSegments();
  const { tenant = 'default' } = useUrlQuery(['tenant']).values;
  const query = useOneCallback(id, tenant);
  if (query.data) return <Callback key={query.data.webhookId} callback={query.data} />;
  return (
    <Page title={id} parent={PARENT}>
      {query.data === null && <RejectedNotice q={id} tenant={tenant} />}
      <Missing
        query={query}
        what="callback"
        action={<LinkButton to={links.search({ q: id })}>Search all tenants</LinkButton>}
      >
        The tenant “{tenant}” has none with this id. Its request may not have been read yet, or its retention may have
        passed.
      </Missing>
    </Page>
  );
}

function Callback({ callback }: { callback: CallbackView }) {
  const { id, reference, type, tenant, status, warnings, callbacks } = callback;
  return (
    <Page
      title={reference ?? id}
      parent={PARENT}
      badge={<StatusBadge status={status} />}
      hint={`${type ?? 'Callback'} for ${tenant}`}
      actions={<Actions callback={callback} />}
    >
      {(!callbacks?.length || callback.blockedBy) && <StatusExplanation callback={callback} />}
      <TooLateNotice callback={callback} />
      {!!callbacks?.length && (
        <Card flush title="One callback for each endpoint" hint="Open one to see its attempts, or to act on it alone.">
          <CallbackTable callbacks={callbacks} />
        </Card>
      )}
      {warnings.length > 0 && (
        <Notice tone="neutral" title="The request was accepted with warnings">
          {warnings.map((warning) => (
            <p key={warning}>
              <Prose text={sentence(warning)} />
            </p>
          ))}
        </Notice>
      )}
      <div className="with-aside">
        <div className="stack">
          <Card title="Timeline">
            <Timeline callback={callback} />
          </Card>
          <Request callback={callback} />
        </div>
        <Details callback={callback} />
      </div>
    </Page>
  );
}
