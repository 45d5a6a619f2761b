export {
  type Caller,
  natsUsersConfig,
  newSecrets,
  playerToken,
  randomSecret,
  type Secrets,
  secretSettings,
} from './credentials';
export { exampleManifests } from './examples';
export { namespacesOf } from './namespaces-and-roles';
export { type Kubectl, kubectlOf } from './kubectl';
export { applyManifests, crdManifests, type Manifest, parseManifests, readManifests } from './manifests';
export { podSecurityFor } from './pod-security';
export { WILDCARD_CERTIFICATE } from './public-ports';
export { provisionCluster } from './provision';
export { startTcpProxy } from './tcp-proxy';
export { bundleOf, Replica, type RouterPorts } from './replica';
export { ALL_SERVICES, NATS_USERS, type Service, SERVICES, type Settings } from './services';
export type { Stack, StackOptions, StackSettings } from './stack';
export { startStack } from './start-stack';
export { formatStartupBanner } from './startup-banner';
