import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { Icon } from './icon';

interface DialogProps {
  readonly title: string;
  readonly wide?: boolean;
  readonly onClose: () => void;
  /** Closing through `close` gives the focus back to where it was. */
  readonly children: (close: () => void) => ReactNode;
}

export function Dialog({ title, wide, onClose, children }: DialogProps): ReactNode {
  const [dialog, setDialog] = useState<HTMLDialogElement | null>(null);
  const titleId = useId();
  useEffect(() => {
    if (dialog && !dialog.open) dialog.showModal();
  }, [dialog]);
  const close = (): void => dialog?.close();
  return (
    <dialog
      ref={setDialog}
      className={wide ? 'wide' : undefined}
      aria-labelledby={titleId}
      // React passes on the close of a dialog within this one.
      onClose={({ target }) => target === dialog && onClose()}
    >
      <div className="stack">
        <div className="spread">
          <h2 id={titleId}>{title}</h2>
          <button type="button" className="quiet" aria-label="Close" onClick={close}>
            <Icon name="close" />
          </button>
        </div>
        {children(close)}
      </div>
    </dialog>
  );
}

interface ConfirmProps {
  readonly question: string;
  readonly consequence: string;
  readonly verb: string;
  readonly busy: boolean;
  readonly onConfirm: () => void;
  readonly children: ReactNode;
}

/** A button for what cannot be undone. It asks first. */
export function ConfirmButton({ question, consequence, verb, busy, onConfirm, children }: ConfirmProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const confirmed = useRef(false);
  return (
    <>
      <button type="button" aria-disabled={busy} onClick={() => setAsking(!busy)}>
        {children}
      </button>
      {asking && (
        <Dialog
          title={question}
          onClose={() => {
            setAsking(false);
            if (confirmed.current) onConfirm();
            confirmed.current = false;
          }}
        >
          {(close) => (
            <>
              <p className="muted">{consequence}</p>
              <div className="row end">
                <button type="button" onClick={close}>
                  Cancel
                </button>
                <button
                  type="button"
                  className="danger"
                  onClick={() => {
                    confirmed.current = true;
                    close();
                  }}
                >
                  {verb}
                </button>
              </div>
            </>
          )}
        </Dialog>
      )}
    </>
  );
}
