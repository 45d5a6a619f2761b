import {
  absolutePath,
  boolean,
  dnsLabel,
  dnsName,
  duration,
  envName,
  Field,
  integer,
  listOf,
  mapOf,
  objectListOf,
  objectOf,
  oneOf,
  port,
  quantity,
  text,
  textMatching,
  type ValueType,
} from '@kimo/schema';
import { KeyRef } from './references';

export const PROTOCOLS = ['http', 'tcp', 'udp', 'tls'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export const portName: ValueType = textMatching(
  '^[a-z][a-z0-9]*(-[a-z0-9]+)*$',
  15,
  'up to 15 lower-case letters, digits and single hyphens, starting with a letter',
);

const fileMode = integer(0, 0o777);

export class PortSpec {
  @Field(portName, 'Names the port. Unique in the template.', { required: true })
  name!: string;

  @Field(port, 'The port that the container listens on.', { required: true })
  containerPort!: number;

  @Field(boolean, 'Whether players can connect to the port. Default: false.')
  expose?: boolean;

  @Field(
    oneOf(PROTOCOLS),
    "The port's protocol. tls is plain TCP in the container, and TLS for players. Default: http for a port named http, else tcp.",
  )
  protocol?: Protocol;

  @Field(port, 'A fixed public port. Shared mode only.')
  nodePort?: number;

  @Field(dnsName, 'A fixed public host name. A name without a dot gets KIMO_DOMAIN appended. Shared mode only.')
  hostname?: string;

  @Field(boolean, 'Gives the port a NodePort even when the router could carry it, for a client such as ssh.')
  direct?: boolean;
}

export class FieldRef {
  @Field(text(16), 'The version of the schema that fieldPath is written in. Default: v1.')
  apiVersion?: string;

  @Field(text(512), 'A field of the pod, such as status.podIP.', { required: true })
  fieldPath!: string;
}

export class ResourceFieldRef {
  @Field(dnsLabel, 'The container to read. Default: this one.')
  containerName?: string;

  @Field(text(128), 'A request or a limit, such as limits.memory.', { required: true })
  resource!: string;

  @Field(quantity, 'The unit of the result. Default: 1.')
  divisor?: string | number;
}

export class EnvSource {
  @Field(objectOf(KeyRef), 'A key of a Secret.')
  secretKeyRef?: KeyRef;

  @Field(objectOf(KeyRef), 'A key of a ConfigMap.')
  configMapKeyRef?: KeyRef;

  @Field(objectOf(FieldRef), 'A field of the pod.')
  fieldRef?: FieldRef;

  @Field(objectOf(ResourceFieldRef), 'A request or a limit of the container.')
  resourceFieldRef?: ResourceFieldRef;
}

export class EnvVar {
  @Field(envName, 'The name of the variable.', { required: true })
  name!: string;

  @Field(
    text(32_768),
    'Its value. $(NAME) expands to an earlier variable, the flag variable or a KIMO_ENDPOINT_ variable.',
  )
  value?: string;

  @Field(objectOf(EnvSource), 'Where its value comes from, instead of value.')
  valueFrom?: EnvSource;
}

export class Resources {
  @Field(mapOf(quantity), 'What the scheduler reserves. Default: 10m cpu, 32Mi memory, 16Mi ephemeral-storage.')
  requests?: Record<string, string | number>;

  @Field(mapOf(quantity), 'What the container may use. Default: 500m cpu, 256Mi memory, 256Mi ephemeral-storage.')
  limits?: Record<string, string | number>;
}

export class Readiness {
  @Field(
    oneOf(['tcp', 'http', 'none']),
    'How readiness is probed. Default: http with a path, else tcp, or none when there is no TCP port.',
  )
  type?: 'tcp' | 'http' | 'none';

  @Field(port, "The port to probe. Default: the container's first TCP port.")
  port?: number;

  @Field(textMatching('^/[^ ]*$', 1024, 'a path that starts with /'), 'The path of an http probe. Default: /.')
  path?: string;

  @Field(integer(1, 3600), 'Seconds between probes. Default: 1 until the container is ready, then 10.')
  periodSeconds?: number;
}

export class FlagDelivery {
  @Field(envName, 'The variable that receives the flag.')
  env?: string;

  @Field(absolutePath, 'The file that receives the flag.')
  file?: string;

  @Field(oneOf(['user', 'root']), "Who can read the file: the container's user, or root alone. Default: user.")
  readableBy?: 'user' | 'root';

  @Field(fileMode, "The file's permission bits, instead of readableBy. Default: 0444.")
  mode?: number;

  @Field(
    integer(0),
    "The file's numeric owner. An owner other than the container's user needs the exception root or docker. Default: 0.",
  )
  owner?: number;

  @Field(integer(0), "The file's numeric group. Default: the container's group if its user owns the file, else 0.")
  group?: number;

  @Field(boolean, 'Copies the file in instead of mounting it, so that the container can move or delete it.')
  movable?: boolean;
}

export class MountedFile {
  @Field(absolutePath, 'Where the file appears. It is read-only and belongs to root.', { required: true })
  path!: string;

  @Field(text(131_072), 'Its text. $(FLAG) expands to the flag.')
  content?: string;

  @Field(objectOf(KeyRef), 'A key of a ConfigMap, instead of content.')
  configMapKeyRef?: KeyRef;

  @Field(objectOf(KeyRef), 'A key of a Secret, instead of content.')
  secretKeyRef?: KeyRef;

  @Field(fileMode, 'Its permission bits, such as 0555 in YAML or 365 in JSON. Default: 0444.')
  mode?: number;
}

export class Security {
  @Field(
    oneOf(['hardened', 'docker']),
    'docker gives the container the privileges that docker run would, and needs the exception docker. Default: hardened.',
  )
  profile?: 'hardened' | 'docker';

  @Field(integer(0), "The numeric user. 0 needs the exception root. Default: 1000, or the image's own under docker.")
  runAsUser?: number;

  @Field(integer(0), 'The numeric group. Default: 1000, or 0 for root.')
  runAsGroup?: number;

  @Field(boolean, 'Makes / writable. Needs the exception writableRoot.')
  writableRoot?: boolean;

  @Field(boolean, 'Lets setuid programs work. Needs the exception privilegeEscalation.')
  allowPrivilegeEscalation?: boolean;

  @Field(
    listOf(textMatching('^[A-Z][A-Z_]*$', 32, 'a capability such as SYS_PTRACE'), 48),
    'Capabilities to add. Each needs the exception capability:NAME.',
  )
  capabilities?: string[];

  @Field(boolean, 'Runs a privileged container, with full access to its node. Needs the exception privileged.')
  privileged?: boolean;

  @Field(boolean, 'Turns off seccomp and AppArmor. Needs the exception unconfined.')
  unconfined?: boolean;
}

export class ContainerSpec {
  @Field(
    dnsLabel,
    "The container's name, and its host name for the other containers. Default: main. Required for a companion.",
  )
  name?: string;

  @Field(text(512), 'The image to run. The template is not ready without an image.')
  image?: string;

  @Field(oneOf(['Always', 'IfNotPresent', 'Never']), 'When the image is pulled. Default: as in a Pod.')
  imagePullPolicy?: 'Always' | 'IfNotPresent' | 'Never';

  @Field(listOf(text(32_768), 128), "Replaces the image's entry point.")
  command?: string[];

  @Field(listOf(text(32_768), 128), "Replaces the image's arguments.")
  args?: string[];

  @Field(objectListOf(PortSpec, 32, 'name'), 'The ports that players or other containers connect to.')
  ports?: PortSpec[];

  @Field(objectListOf(EnvVar, 256), 'Environment variables, as in a Pod.')
  env?: EnvVar[];

  @Field(objectOf(Resources), 'Requests and limits, as in a Pod.')
  resources?: Resources;

  @Field(objectOf(Readiness), 'How KIMO probes whether the container is ready.')
  readiness?: Readiness;

  @Field(text(32), 'Must be Always, the only policy that a Deployment has. Default: Always.')
  restartPolicy?: string;

  @Field(integer(1, 1000), 'Failed probes in a row that make a running instance Unhealthy. Default: 3.')
  unhealthyThreshold?: number;

  @Field(
    duration,
    "Replaces the container's pod once it has been Unhealthy this long. Default: 1m in shared mode, else never.",
  )
  restartAfter?: string;

  @Field(objectOf(FlagDelivery), 'How this container receives the flag. Default: it does not receive the flag.')
  flag?: FlagDelivery;

  @Field(objectListOf(MountedFile, 64, 'path'), 'Files to mount.')
  files?: MountedFile[];

  @Field(listOf(absolutePath, 32), 'Folders that start empty and are writable, in addition to /tmp.')
  writablePaths?: string[];

  @Field(listOf(absolutePath, 32), 'Folders that are writable, and start as a copy of what the image has there.')
  seededPaths?: string[];

  @Field(boolean, 'Reaps orphaned processes, as init does in Compose.')
  init?: boolean;

  @Field(listOf(dnsLabel, 16), 'Containers that must be ready before this one starts.')
  dependsOn?: string[];

  @Field(
    objectOf(Security),
    'The user, and exceptions to the hardening. Each exception must be listed in KIMO_ALLOWED_EXCEPTIONS.',
  )
  security?: Security;
}
