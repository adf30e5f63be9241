import type { Sealer } from '../../domain/secrets/credentials.js';
import { MASK, maskUrl } from '../../domain/secrets/mask.js';
import type { Replay } from '../../domain/replay/replay.js';

const UNENCRYPTED_URL = /^https?:/i;

/** Returns the replay as it is stored, with each URL that holds a credential encrypted. */
export function sealReplay(replay: Replay, sealer: Sealer): Replay {
  return withUrls(replay, (url) => (maskUrl(url) === url ? url : sealer.seal(url, replay.id)));
}

export function openReplay(stored: Replay, sealer: Sealer): Replay {
  let keyLost: true | undefined;
  const replay = withUrls(stored, (text) => {
    const url = UNENCRYPTED_URL.test(text) ? text : sealer.open(text, stored.id);
    if (url === undefined) keyLost = true;
    return url ?? MASK;
  });
  return { ...replay, keyLost };
}

/** Whether a stored replay's `rewriteUrl` has a credential that is unencrypted, or encrypted under an older key. */
export function needsResealing({ rewriteUrl }: Pick<Replay, 'rewriteUrl'>, sealer: Sealer): boolean {
  return Object.values({ ...rewriteUrl }).some((text) =>
    UNENCRYPTED_URL.test(text) ? maskUrl(text) !== text : !text.startsWith(sealer.prefix),
  );
}

function withUrls(replay: Replay, change: (url: string) => string): Replay {
  const { rewriteUrl, unsent } = replay;
  return {
    ...replay,
    rewriteUrl: rewriteUrl && { from: change(rewriteUrl.from), to: change(rewriteUrl.to) },
    unsent: unsent?.map((command) => ({ ...command, url: command.url && change(command.url) })),
  };
}
