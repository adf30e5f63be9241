import type { Instance } from './instance.js';

/** Returns every series that an instance's /metrics has now. */
export async function scrape({ api }: Instance) {
  const { text } = await api.get('/metrics');
  return [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = '', value]) => ({
    name,
    labels: Object.fromEntries([...labels.matchAll(/(\w+)="([^"]*)"/g)].map(([, label, text]) => [label, text])),
    value: Number(value),
  }));
}

/** The value of the series with this name and these labels. */
export async function metric(instance: Instance, name: string, labels: Record<string, string> = {}) {
  const matches = (series) => Object.entries(labels).every(([label, text]) => series.labels[label] === text);
  return (await scrape(instance)).find((series) => series.name === name && matches(series))?.value;
}
