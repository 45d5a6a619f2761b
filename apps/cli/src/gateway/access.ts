import type { Option } from 'commander';
import { CliError } from '../exit';
import { setting } from '../options';
import { Gateway } from './gateway';

export interface Access {
  readonly url?: string;
  readonly token?: string;
  readonly adminToken?: string;
}

export function urlOption(): Option {
  return setting('--url <url>', 'KIMO_URL', 'the gateway');
}

export function tokenOption(): Option {
  return setting('--token <token>', 'KIMO_TOKEN', "a player's token");
}

export function adminTokenOption(): Option {
  return setting('--admin-token <token>', 'KIMO_ADMIN_TOKEN', "the organisers' token");
}

/** There is no default address, so that a command never meets an install by accident. */
export function gatewayAt(url: string | undefined, token?: string): Gateway {
  if (!url) throw new CliError('usage', 'set KIMO_URL or --url to the gateway; after npm start, run: source .kimo/env');
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password)
    throw new CliError(
      'usage',
      'KIMO_URL or --url must start with http:// or https://, and hold no user name or password',
    );
  const bare = token?.trim().replace(/^Bearer /, '');
  // fetch would repeat a bad header, and so the token, in its error.
  if (bare && !/^[ -~]+$/.test(bare)) throw new CliError('usage', 'the token must be one line of plain ASCII text');
  return new Gateway(parsed.origin + parsed.pathname.replace(/(\/api\/v1)?\/*$/, ''), bare);
}
