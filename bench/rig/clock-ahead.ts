// An instance loads this file with --import. It sets the instance's clock ahead, as if it had been down for that long.
const aheadMs = Number(process.env.BENCH_CLOCK_AHEAD_MS);
const realNow = Date.now;
Date.now = () => realNow() + aheadMs;
