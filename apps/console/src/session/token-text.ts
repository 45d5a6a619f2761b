/** The token in a link's fragment. A `+` stays a `+`: tokens are often base64. */
export function tokenInFragment(link: string): string | undefined {
  const written = /#token=([^&]+)/.exec(link)?.[1];
  try {
    return written && decodeURIComponent(written);
  } catch {
    return written;
  }
}

/** People paste the token, the whole link, or a whole header. */
export function pastedToken(text: string): string {
  return (tokenInFragment(text) ?? text).trim().replace(/^(authorization:\s*)?bearer\s+/i, '');
}

/** Why this cannot be a token, if it cannot. A browser refuses to send such a header at all. */
export function tokenFault(token: string): string | undefined {
  if (token === '') return 'Paste your token first.';
  return /^[\x21-\x7e]+$/.test(token)
    ? undefined
    : 'The token has a space or an unusual character in it. Copy it again, whole.';
}
