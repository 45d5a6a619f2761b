import { Fragment, type ReactNode, useEffect, useRef, useState } from 'react';
import type { Endpoint } from '@kimo/crd';
import { Icon } from '../ui/icon';

const CONFIRMATION_MS = 2_000;

/** Plain HTTP has no navigator.clipboard, so this falls back to execCommand, and then to leaving the text selected. */
async function copyText(element: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    getSelection()?.selectAllChildren(element);
    const copied = document.execCommand('copy');
    if (copied) getSelection()?.removeAllRanges();
    return copied;
  }
}

interface CopyableLineProps {
  readonly label?: string;
  readonly value: string;
  /** What the value is, for screen readers. */
  readonly description: string;
}

function CopyableLine({ label, value, description }: CopyableLineProps): ReactNode {
  const text = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState<boolean>();
  useEffect(() => {
    if (!copied) return undefined;
    const timer = setTimeout(() => setCopied(undefined), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <li className="address">
      {label && <span className="muted small">{label}</span>}
      <code ref={text}>
        {/^https?:\/\//.test(value) ? (
          <a href={value} target="_blank" rel="noreferrer">
            {value}
          </a>
        ) : (
          value
        )}
      </code>
      <span role="status" className="muted small">
        {copied === undefined ? '' : copied ? 'Copied' : 'Press Ctrl+C'}
      </span>
      <button
        className="quiet"
        aria-label={`Copy the ${description}`}
        title="Copy"
        onClick={() => void (text.current && copyText(text.current).then(setCopied))}
      >
        <Icon name={copied ? 'done' : 'copy'} />
      </button>
    </li>
  );
}

export function EndpointList({ endpoints }: { endpoints: readonly Endpoint[] }): ReactNode {
  if (endpoints.length === 0) return null;
  return (
    <ul className="addresses">
      {endpoints.map(({ name, connect, ticket }) => (
        <Fragment key={name}>
          <CopyableLine
            label={endpoints.length > 1 ? name : undefined}
            value={connect}
            description={`${name} address`}
          />
          {ticket && <CopyableLine label="ticket" value={ticket} description={`${name} ticket`} />}
        </Fragment>
      ))}
    </ul>
  );
}
