export { type Caller, playerToken, type Secrets } from './credentials';
export { type Kubectl, kubectlOf } from './kubectl';
export { applyManifests, crdManifests, type Manifest, parseManifests, readManifests } from './manifests';
export { podSecurityFor } from './pod-security';
export { bundleOf, Replica } from './replica';
export { NATS_USERS, type Service, SERVICES, type Settings } from './services';
export type { Stack, StackOptions, StackSettings } from './stack';
export { startStack } from './start-stack';
