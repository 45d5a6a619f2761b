import { type Class, describeErrors, Refusal, validate } from '@kimo/api';

/** A request's body or query as this shape, or a refusal that names the fields at fault. */
export function parse<T extends object>(shape: Class<T>, input: unknown, what: 'body' | 'query' = 'body'): T {
  const value = input === undefined ? {} : input;
  const errors = validate(shape, value).slice(0, 10);
  if (errors.length > 0)
    throw new Refusal('invalid_request', `In the ${what}, ${describeErrors(errors).slice(0, 1_000)}.`);
  return value as T;
}
