import { useState } from 'react';

interface OpenedAction<Meaning> {
  /** What the action meant when the person chose it. */
  meaning: Meaning;
  /** Sent as `Idempotency-Key`, so that confirming twice, or again after an error, acts once. */
  actionId: string;
}

/**
 * The state of an action that a person has begun and not yet finished. Pages refresh by themselves, so `open` keeps
 * the meaning that it is given: a colleague's change must not turn "Pause?" into "Resume?" under the pointer.
 */
export function useOpenedAction<Meaning>() {
  const [opened, setOpened] = useState<OpenedAction<Meaning>>();
  return {
    opened,
    open: (meaning: Meaning) => setOpened({ meaning, actionId: newActionId() }),
    close: () => setOpened(undefined),
  };
}

/** `crypto.randomUUID` is missing from pages that are served over plain HTTP. */
function newActionId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}
