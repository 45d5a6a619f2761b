import { type ReactNode, useEffect } from 'react';
import type { InstanceView } from '@kimo/contracts';
import { useAsyncAction } from '../api/use-async-action';
import { ExtendButton } from '../instance/controls';
import { isAboutToExpire, timeLeftMs } from '../instance/phases';
import { useInstances, useServerTime } from '../store/hooks';
import { formatCountdown } from '../ui/format';
import { Notice } from '../ui/notice';
import type { TitleOf } from './instance-selectors';

function ExpiryWarning({ instance, title }: { instance: InstanceView; title: string }): ReactNode {
  const action = useAsyncAction();
  return (
    <Notice tone="warn">
      <p>
        <strong>{title}</strong> expires in under a minute.{' '}
        {instance.extendableFrom ? action.problem?.message : 'It cannot be extended, so save your work.'}
      </p>
      <ExtendButton instance={instance} action={action} />
    </Notice>
  );
}

export function ExpiryWarnings({ titleOf }: { titleOf: TitleOf }): ReactNode {
  const now = useServerTime();
  const msLeft = (instance: InstanceView): number => timeLeftMs(instance, now) ?? 0;
  const expiring = useInstances()
    .instances.filter((instance) => isAboutToExpire(instance, now) && msLeft(instance) > 0)
    .sort((a, b) => msLeft(a) - msLeft(b));

  // The warning also goes in the tab's title, because the player is probably working on the challenge in another tab.
  const tabTitle = expiring[0] && `⚠ ${formatCountdown(msLeft(expiring[0]))} ${titleOf(expiring[0])}`;
  useEffect(() => {
    if (!tabTitle) return undefined;
    const originalTitle = document.title;
    document.title = tabTitle;
    return () => void (document.title = originalTitle);
  }, [tabTitle]);

  return expiring.map((instance) => (
    <ExpiryWarning key={instance.name} instance={instance} title={titleOf(instance)} />
  ));
}
