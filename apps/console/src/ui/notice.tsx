import type { ReactNode } from 'react';
import type { Problem } from '../api/problem';
import type { Action } from '../api/use-action';
import type { Resource } from '../api/use-resource';

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'plain';

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' || tone === 'warn' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

/** The gateway's sentence says what to do next. */
export function Refusal({ problem, children }: { problem: Problem; children?: ReactNode }): ReactNode {
  return (
    <Notice tone="bad">
      <p>{problem.message}</p>
      {children}
    </Notice>
  );
}

export function Outcome({ action: { problem, outcome } }: { action: Action }): ReactNode {
  return problem ? <Refusal problem={problem} /> : outcome && <Notice tone="good">{outcome}</Notice>;
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <p className="empty">{children}</p>;
}

/** Shows a resource once it has come, and what keeps it from being current. */
export function Loaded<T>({ from, children }: { from: Resource<T>; children: (data: T) => ReactNode }): ReactNode {
  return (
    <>
      {from.problem && <Refusal problem={from.problem} />}
      {from.data === undefined ? !from.problem && <Empty>Loading…</Empty> : children(from.data)}
    </>
  );
}
