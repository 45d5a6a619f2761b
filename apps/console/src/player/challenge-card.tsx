import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { InstanceView, TemplateView } from '@kimo/contracts';
import { useAsyncAction } from '../api/use-async-action';
import { ExtendButton, ResetButton, StopButton } from '../instance/controls';
import { EndpointList } from '../instance/endpoint-list';
import { hasStarted, isLive, PHASE_DISPLAY } from '../instance/phases';
import { useInstances } from '../store/hooks';
import { Icon } from '../ui/icon';
import { ActionResult } from '../ui/notice';
import { Description } from './description';
import { findCardInstance, type TitleOf } from './instance-selectors';
import { InstanceStatus } from './instance-status';
import { StartControls } from './start-controls';

const MODE_LABELS = { perTeam: undefined, perPlayer: 'one per player', shared: 'shared by all teams' } as const;

function InstanceControls({ instance, title }: { instance: InstanceView; title: string }): ReactNode {
  const action = useAsyncAction();
  const isOwnedByTeam = instance.team !== null;
  return (
    <>
      {hasStarted(instance) && <EndpointList endpoints={instance.endpoints} />}
      <div className="row actions">
        <ExtendButton instance={instance} action={action} />
        {isOwnedByTeam && instance.phase !== 'Pending' && (
          <ResetButton instance={instance} title={title} action={action} />
        )}
        {isOwnedByTeam && <StopButton instance={instance} title={title} action={action} />}
      </div>
      <ActionResult action={action} />
    </>
  );
}

interface Props {
  readonly template: TemplateView;
  readonly hidden: boolean;
  readonly titleOf: TitleOf;
}

export function ChallengeCard({ template, hidden, titleOf }: Props): ReactNode {
  const { name, displayName, description, difficulty, points, ttl, instanceMode } = template;
  const { instances, lastEndedByTemplate } = useInstances();
  const instance = findCardInstance(name, instances) ?? lastEndedByTemplate.get(name);
  const live = instance && isLive(instance) ? instance : undefined;
  const tags = [points !== null && `${points} pts`, difficulty, MODE_LABELS[instanceMode], ttl && `runs for ${ttl}`];

  // Until the player chooses, the description is shown while there is a live instance.
  const [isExpandedByChoice, setExpandedByChoice] = useState<boolean>();
  const isExpanded = isExpandedByChoice ?? live !== undefined;

  // A started card moves to the top of the board. The page follows the card only for the player who pressed Start.
  const card = useRef<HTMLElement>(null);
  const liveName = live?.name;
  useEffect(() => {
    const frame = requestAnimationFrame(() => {
      if (liveName && card.current?.matches(':focus-within')) card.current.scrollIntoView({ block: 'nearest' });
    });
    return () => cancelAnimationFrame(frame);
  }, [liveName]);

  return (
    <article
      ref={card}
      hidden={hidden}
      tabIndex={-1}
      aria-label={displayName}
      className={live ? `panel card active ${PHASE_DISPLAY[live.phase].tone}` : 'panel card'}
    >
      <header>
        <h3>
          {description ? (
            <button className="disclosure" aria-expanded={isExpanded} onClick={() => setExpandedByChoice(!isExpanded)}>
              {displayName}
              <Icon name="expand" />
            </button>
          ) : (
            displayName
          )}
        </h3>
        <p className="muted small">{tags.filter(Boolean).join(' · ')}</p>
      </header>
      {description && isExpanded && <Description markdown={description} />}
      {instance && <InstanceStatus instance={instance} />}
      {live ? (
        <InstanceControls key={live.name} instance={live} title={displayName} />
      ) : (
        <StartControls template={template} titleOf={titleOf} />
      )}
    </article>
  );
}
