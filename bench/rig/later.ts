// Loaded into an instance with --import, it sets that instance's clock ahead, as if it had been down for so long.
const aheadMs = Number(process.env.BENCH_CLOCK_AHEAD_MS);
const realNow = Date.now;
Date.now = () => realNow() + aheadMs;
