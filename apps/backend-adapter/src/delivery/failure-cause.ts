// Any other message may come from a backend or from Node.js, and hold the platform's address.
const OWN_MESSAGE = /^(the webhook (answered \d{3}|cannot be reached)|no answer within \d+ s)$/;

/** Why a delivery failed, in words that anybody may read. */
export function failureCauseOf(error: unknown): string {
  return error instanceof Error && OWN_MESSAGE.test(error.message) ? error.message : 'the backend reported an error';
}
