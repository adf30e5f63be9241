import type { ReplayProgress } from '../api/types.js';
import { links } from '../links.js';
import { LinkButton } from '../ui/controls/button.js';
import { Notice } from '../ui/messages/notice.js';

const WAITS: Record<NonNullable<ReplayProgress['waitingFor']>, [title: string, advice: string]> = {
  worker: ['It waits for a worker', 'None is running. It goes on by itself once one has started.'],
  kafka: ['It waits for Kafka', 'The workers can’t queue its retries. It goes on by itself once they can.'],
  resume: ['Its callbacks wait, because sending to them is paused', 'They go out when it is resumed.'],
  destination: ['Its callbacks wait for their destination', 'That is down, or at its rate or concurrency limit.'],
  lane: ['Its callbacks wait for their turn', 'Earlier ones with the same ordering key are still open.'],
};

export function WaitNotice({ id, waitingFor }: ReplayProgress) {
  if (!waitingFor) return null;
  const [title, advice] = WAITS[waitingFor];
  const isOurs = waitingFor === 'worker' || waitingFor === 'kafka';
  const action = isOurs ? (
    <LinkButton to="/">See the overview</LinkButton>
  ) : (
    <LinkButton to={links.search({ replay: id, status: 'open' })}>See those that are open</LinkButton>
  );
  return (
    <Notice role="region" label="Why it waits" tone={isOurs ? 'bad' : 'warning'} title={title} action={action}>
      <p>{advice}</p>
    </Notice>
  );
}
