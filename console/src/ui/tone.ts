/** Each tone has its colours in `styles/tokens.css`. An element takes them on through `data-tone`. */
export type Tone = 'neutral' | 'info' | 'good' | 'warning' | 'bad';
