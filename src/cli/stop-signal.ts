/** Resolves at the first SIGTERM or SIGINT. Later ones are ignored, since `npm` and a terminal each pass Ctrl-C on. */
export function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    process.on('SIGTERM', resolve);
    process.on('SIGINT', resolve);
  });
}
