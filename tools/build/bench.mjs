// `npm run bench`: set up, then the benchmark in this same process, so that it gets the signals.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT, setUp } from './set-up.mjs';

setUp();
await import(pathToFileURL(join(ROOT, 'dist/bench/main.mjs')).href);
