// The entry point of the image that holds every service. Its first argument picks a service, and --list names them all.
import { readdirSync } from 'node:fs';

const dist = new URL('dist/', import.meta.url);
const services = readdirSync(dist).filter((name) => name !== 'console');
const [service] = process.argv.splice(2, 1);

if (services.includes(service)) await import(new URL(`${service}/main.mjs`, dist).href);
else if (service === '--list') console.log(services.join('\n'));
else {
  console.error(`The first argument must be a service: ${services.join(', ')}.`);
  process.exitCode = 2;
}
