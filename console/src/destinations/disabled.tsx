import type { DestinationView } from '../api/types.js';
import { resultName } from '../format/errors.js';
import { formatTime } from '../format/time.js';
import { Notice } from '../ui/messages/notice.js';

type Disablement = NonNullable<DestinationView['disabled']>;

export function DisabledNotice({ disabled }: { disabled: Disablement }) {
  const { reason, at, failingSince, lastError, lastStatusCode } = disabled;
  const why =
    reason === 'gone'
      ? 'It answered 410 Gone ten times in a row.'
      : `It had acknowledged nothing since ${formatTime(failingSince)}. The last failure: ${resultName(lastStatusCode, lastError)}.`;
  return (
    <Notice tone="bad" title={`callbackd disabled this endpoint on ${formatTime(at, { zone: true })}`}>
      <p>
        {why} Its callbacks wait, and expire only after the whole retention period. Once the merchant has fixed it,
        press Resume: they then go out slowly at first, and faster while it acknowledges them.
      </p>
    </Notice>
  );
}
