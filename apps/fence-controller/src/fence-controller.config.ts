import { type EnvReader, ServiceConfig } from '@kimo/service';
import { ClusterNetworkConfig } from './cluster-network.config';

export class FenceControllerConfig extends ServiceConfig {
  readonly network: ClusterNetworkConfig;

  constructor(service: string, env: EnvReader) {
    super(service, env);
    this.network = new ClusterNetworkConfig(env, this.systemNamespace);
  }
}
