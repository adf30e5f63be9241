import { usePolicies } from '../../api/queries.js';
import { Input, Select } from '../../ui/forms/field.js';
import type { Settings } from './form-values.js';
import { SigningFields } from './signing-fields.js';

/** The settings that tenants and endpoints share. */
export function DeliveryFields({ old, inherits }: { old: Settings; inherits?: boolean }) {
  const known = usePolicies().data?.items.map(({ name }) => name) ?? [];
  // The current policy is an option even before the list has loaded, or saving would remove it.
  const policies = [...new Set([...(old.policy ? [old.policy] : []), ...known])];
  const limit = { type: 'number', placeholder: 'No limit' };
  return (
    <>
      <div className="columns">
        <Select
          label="Policy"
          name="policy"
          defaultValue={old.policy ?? ''}
          options={[['', 'Not set'], ...policies.map((name) => [name, name] as const)]}
        />
        <Input
          label="Rate a second"
          name="ratePerSecond"
          {...limit}
          step="any"
          defaultValue={old.ratePerSecond ?? ''}
        />
        <Input label="Concurrency" name="concurrency" {...limit} min={1} defaultValue={old.concurrency ?? ''} />
      </div>
      <SigningFields old={old} inherits={inherits} />
    </>
  );
}
