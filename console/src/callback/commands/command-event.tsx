import { Link } from 'react-router';
import type { CallbackView, CommandView } from '../../api/types.js';
import { formatTime } from '../../format/time.js';
import { links } from '../../links.js';
import { Badge } from '../../ui/display/badge.js';
import { Notice } from '../../ui/messages/notice.js';

/** A retry that has been applied may still be waiting, so only its attempt says that something was sent. */
const DONE = { cancel: 'Cancelled', reschedule: 'Rescheduled', retry: 'Asked to retry now' };
const ASKED = { cancel: 'Cancel', reschedule: 'Reschedule', retry: 'Retry' };

/** A command's line in the timeline. */
export function CommandLine({ command }: { command: CommandView }) {
  const { action, result, dueAt, newRound } = command;
  const isApplied = result === 'applied';
  return (
    <>
      <strong>{!isApplied ? ASKED[action] : newRound ? 'Asked to send again' : DONE[action]}</strong>
      {!isApplied && <Badge tone="warning">Too late</Badge>}
      <span className="muted">
        {newRound && `round ${newRound}, `}
        {dueAt && `to ${formatTime(dueAt)}, `}
        by <Issuer command={command} />
      </span>
    </>
  );
}

/** Tells whoever opens the page that the latest command did nothing. Its author may never have had a reply. */
export function TooLateNotice({ callback: { commands, status } }: { callback: CallbackView }) {
  const command = commands.at(-1);
  if (command?.result !== 'too_late' || command.byKind === 'replay') return null;
  const why = status === 'delivered' ? 'the receiver had acknowledged the callback' : 'the round had ended';
  return (
    <Notice role="region" label="Too late" tone="warning" title={`A ${command.action} came too late`}>
      <p>
        It was asked for by <Issuer command={command} />. By {formatTime(command.at)} {why}, so it changed nothing.
      </p>
    </Notice>
  );
}

function Issuer({ command: { by, byKind } }: { command: CommandView }) {
  if (byKind === 'replay') return <Link to={links.replay(by)}>a replay</Link>;
  if (byKind === 'producer') return 'a producer, through Kafka';
  return { key: `the key ${by}`, user: by, merchant: `the merchant (${by})`, system: `callbackd (${by})` }[byKind];
}
