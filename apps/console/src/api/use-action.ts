import { useState } from 'react';
import { asProblem, type Problem } from './problem';

export interface Action {
  readonly busy: boolean;
  readonly problem: Problem | undefined;
  /** What the last success had to say. */
  readonly outcome: string | undefined;
  readonly run: (work: () => Promise<string | undefined>) => void;
}

/** One piece of work at a time, and how the last one went. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy?: true; problem?: Problem; outcome?: string }>({});
  return {
    busy: state.busy ?? false,
    problem: state.problem,
    outcome: state.outcome,
    run: (work) => {
      if (state.busy) return;
      setState({ busy: true });
      work().then(
        (outcome) => setState({ outcome }),
        (error: unknown) => setState({ problem: asProblem(error) }),
      );
    },
  };
}
