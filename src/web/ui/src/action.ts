// A write that a button starts.
import { useEffect, useRef, useState } from "preact/hooks";

import type { ApiError } from "./api";

export interface Action {
  isBusy: boolean;
  error: ApiError | undefined;
  /** Does nothing while an earlier run is under way, so a double click acts once. */
  run(work: () => Promise<unknown>): void;
}

/** An error is shown until the next run, or until `subject`, which it was about, changes. */
export function useAction(subject?: unknown): Action {
  const isRunning = useRef(false);
  const [state, setState] = useState<{ isBusy: boolean; error?: ApiError }>({ isBusy: false });
  useEffect(() => setState(({ isBusy }) => ({ isBusy })), [subject]);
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
  return { isBusy: state.isBusy, error: state.error, run };
}
