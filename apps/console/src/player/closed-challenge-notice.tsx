import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import type { TemplateView } from '@kimo/contracts';
import { useInstances } from '../store/hooks';
import { Notice } from '../ui/notice';
import type { TitleOf } from './instance-selectors';

interface Props {
  readonly openTemplates: readonly TemplateView[];
  readonly titleOf: TitleOf;
  /** Called when an instance's end shows that `openTemplates` is out of date. */
  readonly onClosed: () => void;
}

/** A card says why its instance ended, but the card goes when its challenge closes or is removed. */
export function ClosedChallengeNotice({ openTemplates, titleOf, onClosed }: Props): ReactNode {
  const [dismissed, setDismissed] = useState<readonly string[]>([]);
  const endedByClosing = [...useInstances().lastEndedByTemplate.values()].filter(
    ({ reason }) => reason === 'RoundClosed' || reason === 'TemplateDeleted',
  );
  const endedNames = endedByClosing.map(({ name }) => name).join();
  const reportClosed = useEffectEvent(onClosed);
  useEffect(() => {
    if (endedNames) reportClosed();
  }, [endedNames]);

  const toAnnounce = endedByClosing.filter(
    ({ name, template }) => !dismissed.includes(name) && !openTemplates.some((open) => open.name === template),
  );
  if (toAnnounce.length === 0) return null;
  return (
    <Notice tone="plain">
      <p>
        {toAnnounce.map((instance) => (
          <span key={instance.name}>
            <strong>{titleOf(instance)}</strong> is no longer open, so its instance has ended.{' '}
          </span>
        ))}
      </p>
      <button onClick={() => setDismissed([...dismissed, ...toAnnounce.map(({ name }) => name)])}>Dismiss</button>
    </Notice>
  );
}
