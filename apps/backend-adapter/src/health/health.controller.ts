import { BusController, OnBusRequest } from '@kimo/bus';
import type { AdapterHealth } from '@kimo/contracts';
import { HealthMonitor } from './health-monitor.service';

@BusController()
export class HealthController {
  constructor(private readonly monitor: HealthMonitor) {}

  @OnBusRequest('kimo.adapter.health')
  getHealth(): Promise<AdapterHealth> {
    return this.monitor.getLatest();
  }
}
