import { type ReactNode, useEffect, useRef } from 'react';
import type { Problem } from '../api/problem';
import type { AsyncAction } from '../api/use-async-action';
import { StopButton } from '../instance/controls';
import { ProblemNotice } from '../ui/notice';
import type { TitleOf } from './instance-selectors';
import { useQuota } from './use-quota';

const REFRESH_MS = 3_000;

interface Props {
  readonly problem: Problem;
  /** The start that was refused. */
  readonly action: AsyncAction;
  readonly titleOf: TitleOf;
}

/** Offers to stop the instances that fill the quota, and clears the refusal as soon as any instance leaves the quota. */
export function QuotaRefusal({ problem, action, titleOf }: Props): ReactNode {
  const { used, visibleInstances } = useQuota(REFRESH_MS);
  const usedBefore = useRef(used);
  useEffect(() => {
    if (used < usedBefore.current) action.clear();
    usedBefore.current = used;
  });
  return (
    <ProblemNotice problem={problem}>
      {visibleInstances
        .filter(({ name }) => problem.instances.includes(name))
        .map((instance) => (
          <StopButton
            key={instance.name}
            instance={instance}
            title={titleOf(instance)}
            label={`Stop ${titleOf(instance)}`}
            action={action}
          />
        ))}
    </ProblemNotice>
  );
}
