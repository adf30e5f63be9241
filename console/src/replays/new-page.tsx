import { useMutation } from '@tanstack/react-query';
import { FlaskConical } from 'lucide-react';
import { useNavigate } from 'react-router';
import { call } from '../api/client.js';
import type { CreatedReplay, NewReplay } from '../api/types.js';
import { links } from '../links.js';
import { FilterFields } from '../search/filter-fields.js';
import { conditionsOf, FILTER_NAMES, filterOf, STATUS_CHOICES } from '../search/filter.js';
import { useForbidden } from '../session/scope.js';
import { useAddress } from '../ui/address.js';
import { Button } from '../ui/button.js';
import { Card } from '../ui/card.js';
import { Input, Select } from '../ui/field.js';
import { Form, type Values } from '../ui/form.js';
import { Page } from '../ui/page.js';
import { DryRun } from './dry-run.js';

const RETRIABLE = STATUS_CHOICES.filter(([status]) => status !== 'unrouted');
const STATUSES = [
  ...RETRIABLE,
  [RETRIABLE.map(([status]) => status).join(), 'Any, delivered and cancelled ones too'] as const,
];
/** They have a field only when the address brings them along, from a search. */
const NARROW = ['q', 'reference', 'id', 'webhookId'];

const create = (body: NewReplay) => call<CreatedReplay>('POST', '/replays', { body, patient: true });

function orderOf(values: Values): NewReplay {
  const { 'rewriteUrl.from': from = '', 'rewriteUrl.to': to = '', ratePerSecond } = values;
  return {
    filter: filterOf(values),
    rewriteUrl: from || to ? { from, to } : null,
    ratePerSecond: Number(ratePerSecond),
  };
}

/** A replay starts only from its dry run, and any change to the form asks for a new one. */
export function NewReplayPage() {
  const navigate = useNavigate();
  const { values: filter } = useAddress(FILTER_NAMES);
  const { status = 'failed' } = filter;
  const dryRun = useMutation({ mutationFn: (order: NewReplay) => create({ ...order, dryRun: true }) });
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
            onSubmit={(values) => dryRun.mutate(orderOf(values))}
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
              .filter(({ name }) => NARROW.includes(name))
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
