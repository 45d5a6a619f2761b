import type { ReactNode } from 'react';
import type { InstanceView } from '@kimo/contracts';
import { instancePath } from '../api/gateway-client';
import type { AsyncAction } from '../api/use-async-action';
import { type Session, useSession } from '../session/session';
import { useServerTime } from '../store/hooks';
import { ConfirmButton } from '../ui/dialog';
import { Icon } from '../ui/icon';
import { isExtendable } from './phases';

interface Props {
  readonly instance: InstanceView;
  /** The instance's name in the confirmation dialog. */
  readonly title: string;
  readonly action: AsyncAction;
}

export async function extendInstance(
  { client, store }: Session,
  instance: InstanceView,
  ttl?: string,
): Promise<InstanceView> {
  const extended = await client.request<InstanceView>('PATCH', `${instancePath(instance.name)}/extend`, {
    body: { ttl },
  });
  store.applyResponse(extended);
  return extended;
}

/** Shows nothing while an extension would add no time. */
export function ExtendButton({ instance, action }: Omit<Props, 'title'>): ReactNode {
  const session = useSession();
  const extend = async (): Promise<undefined> => void (await extendInstance(session, instance));
  if (!isExtendable(instance, useServerTime())) return null;
  return (
    <button aria-disabled={action.busy} onClick={() => action.run(extend)}>
      <Icon name="extend" />
      Extend
    </button>
  );
}

export function ResetButton({ instance, title, action }: Props): ReactNode {
  const { client, store } = useSession();
  const reset = async (): Promise<undefined> =>
    void store.applyResponse(await client.request<InstanceView>('POST', `${instancePath(instance.name)}/reset`));
  return (
    <ConfirmButton
      question={`Reset ${title}?`}
      consequence="It starts afresh, and everything changed in it is lost for all who use it. The address and the time left stay."
      confirmLabel="Reset"
      busy={action.busy}
      onConfirm={() => action.run(reset)}
    >
      <Icon name="reset" />
      Reset
    </ConfirmButton>
  );
}

export function StopButton({ instance, title, action, label = 'Stop' }: Props & { label?: string }): ReactNode {
  const { client, store } = useSession();
  const stop = async (): Promise<undefined> => {
    await client.request('DELETE', instancePath(instance.name));
    store.applyStopResponse(instance.name);
  };
  return (
    <ConfirmButton
      question={`Stop ${title}?`}
      consequence="It is removed for all who use it, with everything changed in it. The next start gets a new address."
      confirmLabel="Stop"
      busy={action.busy}
      onConfirm={() => action.run(stop)}
    >
      <Icon name="stop" />
      {label}
    </ConfirmButton>
  );
}
