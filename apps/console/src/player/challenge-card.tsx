import type { ReactNode } from 'react';
import type { InstanceView, TemplateView } from '@kimo/contracts';
import { useAsyncAction } from '../api/use-async-action';
import { ExtendButton, ResetButton, StopButton } from '../instance/controls';
import { EndpointList } from '../instance/endpoint-list';
import { hasStarted, isLive, PHASE_DISPLAY } from '../instance/phases';
import { Countdown, PhaseBadge, StatusReason } from '../instance/status';
import { useInstances } from '../store/hooks';
import { ActionResult } from '../ui/notice';
import { findCardInstance } from './instance-selectors';
import { StartControls } from './start-controls';

const MODE_LABELS = { perTeam: undefined, perPlayer: 'one per player', shared: 'shared by all teams' } as const;

export const cardId = (template: string): string => `challenge-${template}`;

function adviceFor({ phase, outdated, asleep, team }: InstanceView): string | undefined {
  const mayReset = team !== null;
  if (phase === 'Failed') return 'Start it again. If it fails once more, tell the organisers.';
  if (phase === 'Pending') return 'It starts by itself, and keeps its place if you close this page.';
  if (phase === 'Unhealthy') return `If it does not recover, ${mayReset ? 'reset it' : 'tell the organisers'}.`;
  if (asleep) return 'Nobody has used it for a while. Connect to wake it: it starts afresh, at the same address.';
  return outdated && mayReset ? 'This challenge has been updated. Reset to get the new version.' : undefined;
}

function InstanceStatus({ instance }: { instance: InstanceView }): ReactNode {
  const advice = adviceFor(instance);
  return (
    <>
      <div className="spread">
        <span role="status">
          <PhaseBadge instance={instance} />
        </span>
        <Countdown instance={instance} />
      </div>
      {instance.phase !== 'Running' && instance.phase !== 'Expiring' && <StatusReason instance={instance} />}
      {advice && <p className="small">{advice}</p>}
    </>
  );
}

function InstanceControls({ instance, title }: { instance: InstanceView; title: string }): ReactNode {
  const action = useAsyncAction();
  const isOwnedByTeam = instance.team !== null;
  return (
    <>
      {hasStarted(instance) && <EndpointList endpoints={instance.endpoints} />}
      <div className="row actions">
        {instance.startedAt && instance.expiresAt && <ExtendButton instance={instance} action={action} />}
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
  readonly titleOf: (instance: InstanceView) => string;
}

export function ChallengeCard({ template, titleOf }: Props): ReactNode {
  const { name, displayName, description, difficulty, points, ttl, instanceMode } = template;
  const { instances, lastEndedByTemplate } = useInstances();
  const instance = findCardInstance(name, instances) ?? lastEndedByTemplate.get(name);
  const live = instance && isLive(instance) ? instance : undefined;
  const tags = [difficulty, MODE_LABELS[instanceMode], ttl && `runs for ${ttl}`].filter(Boolean);
  return (
    <article
      id={cardId(name)}
      tabIndex={-1}
      aria-label={displayName}
      className={live ? `panel card active ${PHASE_DISPLAY[live.phase].tone}` : 'panel card'}
    >
      <div className="spread">
        <h3>{displayName}</h3>
        {points !== null && <span className="points">{points} pts</span>}
      </div>
      <p className="muted small">{tags.join(' · ')}</p>
      {description && <p className="description">{description}</p>}
      <div className="stack foot">
        {instance && <InstanceStatus instance={instance} />}
        {live ? (
          <InstanceControls key={live.name} instance={live} title={displayName} />
        ) : (
          <StartControls template={template} titleOf={titleOf} />
        )}
      </div>
    </article>
  );
}
