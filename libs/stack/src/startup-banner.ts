export interface BannerDetails {
  readonly url: string;
  /** Absent when the backend takes only a scoring platform's own tokens. */
  readonly playerToken?: string;
  readonly adminToken: string;
}

/** The text that tells the user how to try a newly started KIMO with the example challenges. */
export function formatStartupBanner({ url, playerToken, adminToken }: BannerDetails): string {
  return [
    `KIMO is running at ${url}`,
    '',
    `Player's console     ${url}/${playerToken ? `#token=${playerToken}` : ''}`,
    `Organiser's console  ${url}/#token=${adminToken}`,
    `API reference        ${url}/docs`,
    playerToken
      ? `Demo token           ${playerToken}`
      : 'Players sign in with their tokens from the scoring platform.',
    '',
    'Start a challenge:',
    '',
    `  curl -H 'Authorization: Bearer ${playerToken ?? adminToken}' -d '{"template":"demo-web"}' '${url}/api/v1/instances?wait=60s'`,
    '',
  ].join('\n');
}
