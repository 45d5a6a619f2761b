import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { useSWRConfig } from 'swr';
import type { TemplateView } from '@kimo/contracts';
import { useAsyncAction } from '../api/use-async-action';
import { type PowProgress, startInstance } from '../instance/start-instance';
import { useSession } from '../session/session';
import { useInstances } from '../store/hooks';
import { Icon } from '../ui/icon';
import { ProblemNotice } from '../ui/notice';
import { instancesInQuota, type TitleOf } from './instance-selectors';
import { QuotaRefusal } from './quota-refusal';

interface Props {
  readonly template: TemplateView;
  readonly titleOf: TitleOf;
}

function availabilityNote({ paused, ready }: TemplateView): string | undefined {
  if (paused) return 'The organisers have paused new starts. Try again later.';
  return ready ? undefined : 'This challenge is not ready. If you start it now, it waits until it is.';
}

/** The start button, the progress of the proof of work, and the reason for a refusal. */
export function StartControls({ template, titleOf }: Props): ReactNode {
  const session = useSession();
  const quotaInstances = instancesInQuota(useInstances().instances);
  const action = useAsyncAction();
  const [progress, setProgress] = useState<PowProgress>();
  const powAbort = useRef<AbortController>(undefined);
  // Unmounting cancels the proof of work. That also happens when a teammate starts the same challenge first.
  useEffect(() => () => powAbort.current?.abort(), []);

  // The card's note takes over from a refusal for a pause, because the note also goes when the pause ends.
  const { mutate } = useSWRConfig();
  const isRefusedForPause = action.problem?.code === 'template_paused';
  const showPauseInsteadOfRefusal = useEffectEvent(() =>
    template.paused ? action.clear() : void mutate('/templates'),
  );
  useEffect(() => {
    if (isRefusedForPause) showPauseInsteadOfRefusal();
  }, [isRefusedForPause, template.paused]);

  const start = async (): Promise<undefined> => {
    powAbort.current = new AbortController();
    // With a full quota the start will be refused, so the request goes out before any proof of work is spent on it.
    const { hiddenInstances, maxInstances } = session.me;
    const isWithinQuota = template.instanceMode === 'shared' || quotaInstances.length + hiddenInstances < maxInstances;
    await startInstance(session, {
      template: template.name,
      solvePowFirst: template.pow !== null && isWithinQuota,
      onProgress: setProgress,
      signal: powAbort.current.signal,
    });
  };
  const startOrCancel = (): void => {
    if (progress) powAbort.current?.abort();
    else if (!template.paused) action.run(start);
  };
  const { problem } = action;

  return (
    <>
      {availabilityNote(template) && <p className="muted small">{availabilityNote(template)}</p>}
      {progress && (
        <label className="work small">
          <span className="spread">
            Proof of work
            <span className="muted figure">{progress.tries.toLocaleString()} hashes</span>
          </span>
          <progress value={progress.chance} />
        </label>
      )}
      {problem?.code === 'quota_exceeded' ? (
        <QuotaRefusal problem={problem} action={action} titleOf={titleOf} />
      ) : (
        problem && <ProblemNotice problem={problem} />
      )}
      {/* Start and Cancel are the same element, so that it keeps the keyboard focus. */}
      <button
        className={progress || template.paused ? 'start' : 'start primary'}
        aria-disabled={!progress && (action.busy || template.paused)}
        // The second click of a double click must not cancel the start.
        onClick={({ detail }) => detail < 2 && startOrCancel()}
      >
        {!progress && <Icon name="start" />}
        {progress ? 'Cancel' : template.paused ? 'Paused' : 'Start'}
      </button>
    </>
  );
}
