import type { ReactNode } from 'react';
import type { BulkResetView } from '@kimo/contracts';
import { Problem } from '../../api/problem';
import { useAsyncAction } from '../../api/use-async-action';
import { needsReset } from '../../instance/phases';
import { useSession } from '../../session/session';
import { useInstances } from '../../store/hooks';
import { ConfirmButton } from '../../ui/dialog';
import { formatCount } from '../../ui/format';
import { Icon } from '../../ui/icon';
import { ActionResult, Notice } from '../../ui/notice';

// The gateway makes one write for each instance, so a bulk reset can take minutes.
const TIMEOUT_MS = 10 * 60_000;

/** Offers a bulk reset while any instance (of `template`, if given) runs an older revision. */
export function ResetOutdated({ template }: { template?: string }): ReactNode {
  const { client } = useSession();
  const action = useAsyncAction();
  const outdated = useInstances().instances.filter(
    (each) => needsReset(each) && (!template || each.template === template),
  );
  const countText = `${formatCount(outdated.length, 'outdated instance')}${template ? ` of ${template}` : ''}`;

  const reset = async (): Promise<string> => {
    const options = { body: { template }, timeoutMs: TIMEOUT_MS };
    const { reset: count, failed } = await client.request<BulkResetView>('POST', '/admin/reset-outdated', options);
    const done = `Reset ${formatCount(count, 'instance')}.`;
    if (!failed[0]) return done;
    throw new Problem(failed[0].code, `${done} ${failed.length} could not be reset: ${failed[0].detail}`);
  };

  return (
    <>
      {outdated.length > 0 && (
        <Notice tone="busy">
          <p>
            <strong>{countText}.</strong> An instance keeps the version that it started with until it is reset.
          </p>
          <ConfirmButton
            question={`Reset ${countText}?`}
            consequence="Each starts afresh on the newest version, and its team loses what they changed in it. Addresses and expiry times stay."
            confirmLabel="Reset all"
            busy={action.busy}
            onConfirm={() => action.run(reset)}
          >
            <Icon name="reset" />
            {action.busy ? 'Resetting…' : 'Reset all outdated'}
          </ConfirmButton>
        </Notice>
      )}
      <ActionResult action={action} />
    </>
  );
}
