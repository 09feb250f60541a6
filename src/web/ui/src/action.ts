// A write that a button starts.
import { useRef, useState } from "preact/hooks";

import type { ApiError } from "./api";

export interface Action {
  isBusy: boolean;
  error: ApiError | undefined;
  /** Does nothing while an earlier run is under way, so a double click acts once. */
  run(work: () => Promise<unknown>): void;
  dismiss(): void;
}

/** A refusal is shown until it is dismissed, or until the next run. */
export function useAction(): Action {
  const isRunning = useRef(false);
  const [state, setState] = useState<{ isBusy: boolean; error?: ApiError }>({ isBusy: false });
  const finish = (error?: ApiError): void => {
    isRunning.current = false;
    setState({ isBusy: false, error });
  };
  const run = (work: () => Promise<unknown>): void => {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    work().then(() => finish(), finish);
  };
  return {
    isBusy: state.isBusy,
    error: state.error,
    run,
    dismiss: () => setState(({ isBusy }) => ({ isBusy })),
  };
}
