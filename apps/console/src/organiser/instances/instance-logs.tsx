import type { ReactNode } from 'react';
import type { ContainerLog } from '@kimo/contracts';
import { instancePath, type ItemList } from '../../api/gateway-client';
import { useResource } from '../../api/use-resource';
import { EmptyState, ResourceLoader } from '../../ui/notice';
import { REFRESH_MS } from '../admin-resources';
import { LogFigure } from '../log-figure';

export function InstanceLogs({ name }: { name: string }): ReactNode {
  const logs = useResource<ItemList<ContainerLog>>(`/admin${instancePath(name)}/logs`, REFRESH_MS);
  return (
    <section className="stack">
      <h3>
        Logs <span className="muted small">flags are masked</span>
      </h3>
      <ResourceLoader resource={logs}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState>No container has run.</EmptyState>
          ) : (
            items.map(({ container, text }, index) => <LogFigure key={index} caption={container} text={text} />)
          )
        }
      </ResourceLoader>
    </section>
  );
}
