import type { ReactNode } from 'react';

export function PageHeading({
  title,
  note,
  children,
}: {
  title: string;
  note: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="spread heading">
      <div>
        <h1>{title}</h1>
        <p className="muted">{note}</p>
      </div>
      {children}
    </div>
  );
}
