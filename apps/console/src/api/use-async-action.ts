import { useState } from 'react';
import { type Problem, toProblem } from './problem';

export interface AsyncAction {
  readonly busy: boolean;
  readonly problem: Problem | undefined;
  /** The text that the last task resolved with. */
  readonly successMessage: string | undefined;
  readonly run: (task: () => Promise<string | undefined>) => void;
  /** Forgets the result of the last task. */
  readonly clear: () => void;
}

/** Runs one task at a time, and keeps the result of the last task for display. */
export function useAsyncAction(): AsyncAction {
  const [state, setState] = useState<{ busy?: true; problem?: Problem; successMessage?: string }>({});
  return {
    busy: state.busy ?? false,
    problem: state.problem,
    successMessage: state.successMessage,
    clear: () => setState(({ busy }) => ({ busy })),
    run: (task) => {
      if (state.busy) return;
      setState({ busy: true });
      task().then(
        (successMessage) => setState({ successMessage }),
        (error: unknown) => setState({ problem: toProblem(error) }),
      );
    },
  };
}
