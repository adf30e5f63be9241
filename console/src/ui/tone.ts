/** Each has its colours in `styles/tokens.css`, taken on through `data-tone`. */
export type Tone = 'neutral' | 'info' | 'good' | 'warning' | 'bad';
