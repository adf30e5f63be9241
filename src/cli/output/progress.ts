import type { ReplayView } from '../../modules/replays/replays.schemas.js';
import { roughDuration } from './format.js';

const BAR_WIDTH = 24;
const LOG_EVERY_MS = 5000;
const CLEAR_LINE = '\r\u001B[K';

function progressLine({ matched, queued, skipped, ratePerSecond, status }: ReplayView): string {
  const done = Math.min(queued + skipped, matched);
  const share = matched === 0 ? 1 : done / matched;
  const bar = '█'.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
  const left = status === 'running' ? `, ${roughDuration((1000 * (matched - done)) / ratePerSecond)} left` : '';
  return `${bar} ${Math.floor(100 * share)}%  ${done.toLocaleString('en')} of ${matched.toLocaleString('en')}${left}`;
}

/** Draws a bar in place on a terminal. Elsewhere it writes a line every few seconds. */
export function progressBar(): (replay: ReplayView) => void {
  let loggedAt = 0;
  return (replay) => {
    const running = replay.status === 'running';
    if (process.stderr.isTTY) {
      // The cursor returns to the start of the line, so that a message overwrites the bar.
      process.stderr.write(
        CLEAR_LINE + progressLine(replay).slice(0, process.stderr.columns || 80) + (running ? '\r' : '\n'),
      );
    } else if (!running || Date.now() - loggedAt >= LOG_EVERY_MS) {
      loggedAt = Date.now();
      console.error(progressLine(replay));
    }
  };
}
