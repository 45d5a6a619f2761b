import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import { Icon } from './icon';

interface DialogProps {
  readonly title: string;
  readonly wide?: boolean;
  readonly onClose: () => void;
  /** Calling `close` returns the focus to the element that had it before the dialog opened. */
  readonly children: (close: () => void) => ReactNode;
}

export function Dialog({ title, wide, onClose, children }: DialogProps): ReactNode {
  const [dialog, setDialog] = useState<HTMLDialogElement | null>(null);
  const titleId = useId();
  useEffect(() => {
    if (dialog && !dialog.open) dialog.showModal();
  }, [dialog]);
  const close = (): void => dialog?.close();
  // A modal dialog stops being modal when an ancestor moves in the page, as a challenge's card does.
  return createPortal(
    <dialog
      ref={setDialog}
      className={wide ? 'wide' : undefined}
      aria-labelledby={titleId}
      // React bubbles a nested dialog's close event up to this dialog, which must ignore it.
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
    </dialog>,
    document.body,
  );
}

interface ConfirmProps {
  readonly question: string;
  readonly consequence: string;
  readonly confirmLabel: string;
  readonly busy: boolean;
  readonly onConfirm: () => void;
  readonly children: ReactNode;
}

/** A button that asks for confirmation before an action that cannot be undone. */
export function ConfirmButton({
  question,
  consequence,
  confirmLabel,
  busy,
  onConfirm,
  children,
}: ConfirmProps): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const confirmed = useRef(false);
  return (
    <>
      <button type="button" aria-disabled={busy} onClick={() => setIsOpen(!busy)}>
        {children}
      </button>
      {isOpen && (
        <Dialog
          title={question}
          onClose={() => {
            setIsOpen(false);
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
                  {confirmLabel}
                </button>
              </div>
            </>
          )}
        </Dialog>
      )}
    </>
  );
}
