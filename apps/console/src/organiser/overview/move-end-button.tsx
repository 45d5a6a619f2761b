import { type ReactNode, useState } from 'react';
import type { ChallengeSetView } from '@kimo/contracts';
import { useAsyncAction } from '../../api/use-async-action';
import { useSession } from '../../session/session';
import { useServerTime } from '../../store/hooks';
import { Dialog } from '../../ui/dialog';
import { formatCountdown } from '../../ui/format';
import { ActionResult } from '../../ui/notice';

interface Props {
  readonly set: ChallengeSetView;
  readonly onMoved: () => void;
}

/** The value of a datetime-local input: the browser's local time, to the minute. */
function toInputValue(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function MoveEndForm({ set, onMoved }: Props): ReactNode {
  const { client } = useSession();
  const action = useAsyncAction();
  const [value, setValue] = useState(set.endAt ? toInputValue(set.endAt) : '');
  const msLeft = Date.parse(value) - useServerTime();
  const move = async (): Promise<undefined> => {
    const body = { endAt: new Date(value).toISOString() };
    await client.request('PUT', `/admin/sets/${encodeURIComponent(set.name)}/end`, { body });
    onMoved();
  };
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        action.run(move);
      }}
    >
      <label className="field">
        New end, in your time zone
        <input type="datetime-local" required value={value} onChange={({ target }) => setValue(target.value)} />
      </label>
      <p className="muted small">
        {msLeft > 0 && `The round will close in ${formatCountdown(msLeft)}. Its instances' expiry follows.`}
        {msLeft <= 0 && 'This time has passed. The round closes at once, and its instances end.'}
      </p>
      <ActionResult action={action} />
      <div className="row end">
        <button className={msLeft <= 0 ? 'danger' : 'primary'} aria-disabled={action.busy}>
          {msLeft <= 0 ? 'Close the round' : 'Move'}
        </button>
      </div>
    </form>
  );
}

export function MoveEndButton({ set, onMoved }: Props): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <button aria-haspopup="dialog" onClick={() => setIsOpen(true)}>
        Move end
      </button>
      {isOpen && (
        <Dialog title={`Move the end of ${set.name}`} onClose={() => setIsOpen(false)}>
          {(close) => (
            <MoveEndForm
              set={set}
              onMoved={() => {
                close();
                onMoved();
              }}
            />
          )}
        </Dialog>
      )}
    </>
  );
}
