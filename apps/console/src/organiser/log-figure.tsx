import type { ReactNode } from 'react';

const scrollToEnd = (log: HTMLElement | null): void => log?.scrollTo({ top: log.scrollHeight });

export function LogFigure({ caption, text }: { caption: string; text: string }): ReactNode {
  return (
    <figure className="log">
      <figcaption>{caption}</figcaption>
      <pre tabIndex={0} ref={scrollToEnd}>
        {text || 'It has written nothing.'}
      </pre>
    </figure>
  );
}
