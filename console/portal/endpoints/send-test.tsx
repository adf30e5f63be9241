import { Send } from 'lucide-react';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { Prose } from '../../src/ui/display/prose.js';
import { Action } from '../../src/ui/forms/action.js';
import { Select } from '../../src/ui/forms/field.js';
import type { Values } from '../../src/ui/forms/form.js';
import { call } from '../api/client.js';
import { useEventTypes, useReadOnly } from '../api/queries.js';
import type { EndpointView, TestReceipt } from '../api/types.js';
import { Example } from '../guide/event-types-page.js';
import { t } from '../language/language.js';
import { links } from '../links.js';

export function SendTest({ endpoint: { id, paused, types } }: { endpoint: EndpointView }) {
  const navigate = useNavigate();
  const run = async ({ type }: Values) => {
    const receipt = await call<TestReceipt>('POST', `${links.endpoint(id)}/test`, { body: { type } });
    await navigate(links.callback(receipt.id));
    return t.endpoint.testSent;
  };
  const blocked = useReadOnly() ?? (paused ? t.refusals.endpoint_paused : undefined);
  return (
    <Action
      label={t.endpoint.test}
      kind={paused ? 'plain' : 'primary'}
      icon={Send}
      blocked={blocked}
      title={t.endpoint.testTitle(id)}
      confirm={t.endpoint.test}
      run={run}
    >
      <p>
        <Prose text={t.endpoint.testHint} />
      </p>
      <TypeChoice types={types} />
    </Action>
  );
}

function TypeChoice({ types }: Pick<EndpointView, 'types'>) {
  const catalogue = useEventTypes().data?.items ?? [];
  const [picked, pick] = useState<string>();
  const name =
    picked ??
    (catalogue.find((each) => types?.some((wanted) => each.name.startsWith(wanted.replace('*', '')))) ?? catalogue[0])
      ?.name;
  const type = catalogue.find((each) => each.name === name);
  if (name === undefined) return null;
  const options = [...catalogue.map((each) => [each.name, each.name] as const), ['', t.endpoint.plainTest] as const];
  return (
    <>
      <Select
        label={t.endpoint.testType}
        name="type"
        hint={type?.description}
        options={options}
        value={name}
        onChange={({ target }) => pick(target.value)}
      />
      {type && <Example {...type} />}
    </>
  );
}
