import { useMutation } from '@tanstack/react-query';
import { Eraser, FlaskConical, SearchX } from 'lucide-react';
import { useNavigate } from 'react-router';
import { call } from '../api/client.js';
import type { ErasureView, NewErasure } from '../api/types.js';
import { plural } from '../format/numbers.js';
import { links } from '../links.js';
import { DryRunButton } from '../replays/dry-run-button.js';
import { inScreenWords } from '../search/errors.js';
import { CarriedFields, FilterFields } from '../search/filter-fields.js';
import { type Filter, FILTER_NAMES, filterOf } from '../search/filter.js';
import { useForbidden } from '../session/scope.js';
import { Action } from '../ui/forms/action.js';
import { Input } from '../ui/forms/field.js';
import { Form } from '../ui/forms/form.js';
import { Card } from '../ui/layout/card.js';
import { Page } from '../ui/layout/page.js';
import { Empty } from '../ui/loading/empty.js';
import { Notice } from '../ui/messages/notice.js';
import { useUrlQuery } from '../url.js';

const create = (body: NewErasure, actionId?: string) =>
  call<ErasureView>('POST', '/erasures', { body, actionId, noTimeout: true }).catch(inScreenWords);

/** An erasure can be started only from its dry run, and any change to the form requires a new dry run. */
export function NewErasurePage() {
  const { values: filter } = useUrlQuery(FILTER_NAMES);
  const dryRun = useMutation({ mutationFn: (entered: Filter) => create({ filter: entered, dryRun: true }) });
  const forbidden = useForbidden('admin');
  const footer = <DryRunButton dryRun={dryRun} blocked={forbidden} hint="Counts what matches, and erases nothing." />;
  return (
    <Page title="New erasure" parent={{ title: 'Erasures', to: links.erasures() }}>
      <div className="halves">
        <Card>
          <Form
            onSubmit={(values) => dryRun.mutate(filterOf(values))}
            onChange={dryRun.reset}
            error={dryRun.error}
            footer={footer}
          >
            <h2>Which callbacks</h2>
            <Input
              label="Reference"
              name="reference"
              placeholder="Any"
              defaultValue={filter.reference}
              hint="For a buyer, the whole reference of the order. For a merchant, fill in only the tenant."
            />
            <CarriedFields filter={filter} except="reference" />
            <FilterFields filter={filter} onFill={dryRun.reset} />
          </Form>
        </Card>
        <div role="region" aria-label="Dry run" aria-live="polite">
          <Card>
            {dryRun.data ? (
              <Findings result={dryRun.data} filter={dryRun.variables} />
            ) : (
              <Empty icon={FlaskConical} title="Start with a dry run">
                It shows how many callbacks and rejected records would be erased.
              </Empty>
            )}
          </Card>
        </div>
      </div>
    </Page>
  );
}

function Findings({
  result: { matched, open, rejections, createdAt },
  filter,
}: {
  result: ErasureView;
  filter: Filter;
}) {
  const navigate = useNavigate();
  if (matched + rejections === 0) {
    return (
      <Empty icon={SearchX} title="Nothing is left to erase">
        The tenant and the reference must be written exactly, in their own case.
      </Empty>
    );
  }
  const what = plural(matched, 'callback') + (rejections > 0 ? ` and ${plural(rejections, 'rejected record')}` : '');
  const start = async (_: unknown, actionId: string) => {
    // What has been requested since the dry run was not shown, and so is not erased.
    const to = filter.to !== undefined && filter.to < createdAt ? filter.to : createdAt;
    const { id } = await create({ filter: { ...filter, to } }, actionId);
    await navigate(links.erasure(id));
    return 'The erasure has started.';
  };
  return (
    <>
      <h2>{what} would be erased</h2>
      <p>Bodies, headers, references, metadata, replies and the URLs’ paths go. Ids, types, hosts and times stay.</p>
      {open > 0 && (
        <Notice tone="warning" title={`${plural(open, 'callback')} still open`}>
          <p>An open callback is still sent, and is erased once it has ended. Cancel it if it must not go out.</p>
        </Notice>
      )}
      <Action
        label="Erase…"
        kind="danger"
        icon={Eraser}
        title={`Erase ${what}?`}
        confirm="Erase for good"
        danger
        run={start}
      >
        <p>An erased callback can never be sent again. This can’t be undone.</p>
      </Action>
    </>
  );
}
