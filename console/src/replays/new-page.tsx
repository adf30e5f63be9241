import { useMutation } from '@tanstack/react-query';
import { useNavigate } from 'react-router';
import { call } from '../api/client.js';
import type { CreatedReplay, NewReplay } from '../api/types.js';
import { links } from '../links.js';
import { CarriedFields, FilterFields } from '../search/filter-fields.js';
import { FILTER_NAMES, filterOf, STATUS_CHOICES } from '../search/filter.js';
import { useForbidden } from '../session/scope.js';
import { useUrlQuery } from '../url.js';
import { Card } from '../ui/layout/card.js';
import { Input, Select } from '../ui/forms/field.js';
import { Form, type Values } from '../ui/forms/form.js';
import { Page } from '../ui/layout/page.js';
import { DryRun } from './dry-run.js';
import { DryRunButton } from './dry-run-button.js';
import { inScreenWords } from '../search/errors.js';

const RETRIABLE = STATUS_CHOICES.filter(([status]) => status !== 'unrouted');
const STATUSES = [
  ...RETRIABLE,
  [RETRIABLE.map(([status]) => status).join(), 'Any, delivered and cancelled ones too'] as const,
];

const create = (body: NewReplay, actionId?: string) =>
  call<CreatedReplay>('POST', '/replays', { body, actionId, noTimeout: true }).catch(inScreenWords);

/**
 * The dry run's id confines the replay to the callbacks that were shown. It is also the action's id, so a double click,
 * or a second try after a lost reply, starts one replay.
 */
const startFrom = ({ dryRunId, replay }: { dryRunId: string; replay: NewReplay }) =>
  create({ ...replay, filter: { ...replay.filter, replay: dryRunId } }, dryRunId);

function newReplayOf(values: Values): NewReplay {
  const { 'rewriteUrl.from': from = '', 'rewriteUrl.to': to = '', ratePerSecond } = values;
  return {
    filter: filterOf(values),
    rewriteUrl: from || to ? { from, to } : null,
    ratePerSecond: Number(ratePerSecond),
  };
}

/** A replay can be started only from its dry run, and any change to the form requires a new dry run. */
export function NewReplayPage() {
  const navigate = useNavigate();
  const { values: filter } = useUrlQuery(FILTER_NAMES);
  const { status = 'failed' } = filter;
  const dryRun = useMutation({ mutationFn: (replay: NewReplay) => create({ ...replay, dryRun: true }) });
  const start = useMutation({ mutationFn: startFrom, onSuccess: ({ id }) => navigate(links.replay(id)) });
  const forbidden = useForbidden('operate');

  const discard = () => {
    dryRun.reset();
    start.reset();
  };
  const submit = (values: Values) => {
    start.reset();
    dryRun.mutate(newReplayOf(values));
  };
  const footer = <DryRunButton dryRun={dryRun} blocked={forbidden} hint="Counts what matches, and sends nothing." />;
  return (
    <Page title="New replay" parent={{ title: 'Replays', to: links.replays() }}>
      <div className="halves">
        <Card>
          <Form onSubmit={submit} onChange={discard} error={dryRun.error} footer={footer}>
            <h2>Which callbacks</h2>
            <Select
              label="Status"
              name="status"
              defaultValue={status}
              options={STATUSES.some(([known]) => known === status) ? STATUSES : [[status, status], ...STATUSES]}
            />
            <CarriedFields filter={filter} except="status" />
            <FilterFields filter={filter} onFill={discard} />
            <hr />
            <h2>Where to, and how fast</h2>
            <Input
              label="Replace the URL prefix"
              name="rewriteUrl.from"
              placeholder="https://old.example"
              hint="Leave both empty to keep the addresses."
            />
            <Input label="With" name="rewriteUrl.to" placeholder="https://new.example" />
            <Input
              label="Callbacks a second"
              name="ratePerSecond"
              type="number"
              required
              min={0.01}
              max={10_000}
              step="any"
              defaultValue={100}
              hint="A tenant’s own rate limit still holds."
            />
          </Form>
        </Card>
        <DryRun
          result={dryRun.data}
          starting={start.isPending}
          error={start.error}
          onStart={() => dryRun.data && start.mutate({ dryRunId: dryRun.data.id, replay: dryRun.variables })}
        />
      </div>
    </Page>
  );
}
