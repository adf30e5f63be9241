/** Shows a message from the service, which marks names and values with backticks. None of it is treated as HTML. */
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
