import { ApiError } from '../../api/api-error.js';
import { call } from '../../api/client.js';
import type { CallbackView, CommandView, RescheduleBody, RetryBody } from '../../api/types.js';
import { segments } from '../../links.js';
import type { Message } from '../../ui/forms/action.js';
import { errorInScreenWords, resultMessage } from './command-messages.js';

/** Issues a command, and says what became of it. Calls with the same `actionId` act once. */
export async function issueCommand(
  { id, tenant }: CallbackView,
  action: CommandView['action'],
  body: RetryBody | RescheduleBody,
  actionId: string,
): Promise<Message> {
  try {
    const options = { query: { tenant }, body, actionId };
    return resultMessage(action, await call('POST', segments`/callbacks/${id}/${action}`, options), actionId);
  } catch (error) {
    throw error instanceof ApiError ? errorInScreenWords(action, error) : error;
  }
}
