import { ListFilter } from 'lucide-react';
import { useState } from 'react';
import { Button } from '../ui/controls/button.js';
import { Dialog, DialogButtons } from '../ui/forms/dialog.js';
import { Form, type Values } from '../ui/forms/form.js';
import { FilterFields } from './filter-fields.js';
import { type Filter, filterOf, FORM_FILTERS } from './filter.js';

export function FilterButton({ filter, onChange }: { filter: Filter; onChange: (changes: Filter) => void }) {
  const [open, setOpen] = useState(false);
  const apply = (values: Values) => {
    const entered = filterOf(values);
    onChange(Object.fromEntries(FORM_FILTERS.map((name) => [name, entered[name]])));
    setOpen(false);
  };
  const footer = (
    <DialogButtons>
      <Button onClick={() => apply({})}>Clear</Button>
      <Button type="submit" kind="primary">
        Apply
      </Button>
    </DialogButtons>
  );
  return (
    <>
      <Button icon={ListFilter} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        Filter
      </Button>
      {open && (
        <Dialog title="Filter callbacks" onClose={() => setOpen(false)}>
          <Form onSubmit={apply} error={null} footer={footer}>
            <FilterFields filter={filter} />
          </Form>
        </Dialog>
      )}
    </>
  );
}
