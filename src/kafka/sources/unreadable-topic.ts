import { isUnauthorized } from '../errors.js';

/** Explains an error for which `isMissingTopic` is true. */
export function unreadableTopic(topic: string, error: unknown): string {
  return isUnauthorized(error)
    ? `the topic ${topic} is forbidden to this user, or missing; grant the ACLs that \`callbackd topics\` prints`
    : `the topic ${topic} is missing; check its name, since callbackd never creates a source's topic`;
}
