import { useMutation } from '@tanstack/react-query';
import { FlaskConical } from 'lucide-react';
import { useNavigate } from 'react-router';
import { call } from '../api/client.js';
import type { CreatedReplay, NewReplay } from '../api/types.js';
import { links } from '../links.js';
import { FilterFields } from '../search/filter-fields.js';
import { conditionsOf, FILTER_NAMES, filterOf, STATUS_CHOICES } from '../search/filter.js';
import { useForbidden } from '../session/scope.js';
import { useUrlQuery } from '../url.js';
import { Button } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Input, Select } from '../ui/forms/field.js';
import { Form, type Values } from '../ui/forms/form.js';
import { Page } from '../ui/layout/page.js';
import { DryRun } from './dry-run.js';

const RETRIABLE = STATUS_CHOICES.filter(([status]) => status !== 'unrouted');
const STATUSES = [
  ...RETRIABLE,
  [RETRIABLE.map(([status]) => status).join(), 'Any, delivered and cancelled ones too'] as const,
];
/** These filters get a form field only when the URL has them, which happens when the user comes from a search. */
const SEARCH_ONLY_FILTERS = ['q', 'reference', 'id', 'webhookId', 'urlHost', 'replay'];

const create = (body: NewReplay) => call<CreatedReplay>('POST', '/replays', { body, noTimeout: true });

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
  const start = useMutation({ mutationFn: create, onSuccess: ({ id }) => navigate(links.replay(id)) });
  const forbidden = useForbidden('operate');

  const footer = (
    <div className="row">
      <Button
        type="submit"
        kind={dryRun.data ? 'plain' : 'primary'}
        icon={FlaskConical}
        busy={dryRun.isPending}
        blocked={forbidden}
      >
        Dry run
      </Button>
      <span className="muted small">Counts what matches, and sends nothing.</span>
    </div>
  );
  return (
    <Page title="New replay" parent={{ title: 'Replays', to: links.replays() }}>
      <div className="halves">
        <Card>
          <Form
            onSubmit={(values) => dryRun.mutate(newReplayOf(values))}
            onChange={() => dryRun.reset()}
            error={dryRun.error ?? start.error}
            footer={footer}
          >
            <h2>Which callbacks</h2>
            <Select
              label="Status"
              name="status"
              defaultValue={status}
              options={STATUSES.some(([known]) => known === status) ? STATUSES : [[status, status], ...STATUSES]}
            />
            {conditionsOf(filter)
              .filter(({ name }) => SEARCH_ONLY_FILTERS.includes(name))
              .map(({ name, title, text }) => (
                <Input key={name} label={title} name={name} defaultValue={text} />
              ))}
            <FilterFields filter={filter} />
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
          onStart={() => dryRun.variables && start.mutate(dryRun.variables)}
        />
      </div>
    </Page>
  );
}
