import { FlaskConical } from 'lucide-react';
import { Button } from '../ui/controls/button.js';

interface Props {
  dryRun: { isSuccess: boolean; isPending: boolean };
  blocked: string | undefined;
  hint: string;
}

/** Submits the form of a replay or an erasure. It is the main button until there is a result to act on. */
export function DryRunButton({ dryRun: { isSuccess, isPending }, blocked, hint }: Props) {
  return (
    <div className="row">
      <Button
        type="submit"
        kind={isSuccess ? 'plain' : 'primary'}
        icon={FlaskConical}
        busy={isPending}
        blocked={blocked}
      >
        Dry run
      </Button>
      <span className="muted small">{hint}</span>
    </div>
  );
}
