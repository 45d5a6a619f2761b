// npm runs this before it packs KIMO or installs it from git, and also after a plain install in the checkout.
import { relative } from 'node:path';
import { ROOT, setUp } from './set-up.mjs';

const { INIT_CWD = ROOT, npm_command: command, npm_config_global: isGlobal } = process.env;
const inCheckout = !relative(ROOT, INIT_CWD).startsWith('..');
const installsDependencies = ['ci', 'install'].includes(command) && inCheckout && isGlobal !== 'true';

if (!installsDependencies) setUp();
