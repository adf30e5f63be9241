/** A message from the service, which marks names and values with backticks. It stays text throughout. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className="quoted">
        {part}
      </code>
    ),
  );
}
