// Taking work off the board. Nothing of it is deleted.
import type { JSX } from "preact";

import { useAction } from "../action";
import { post } from "../api";
import { Refusal } from "../parts";
import { announce } from "../toast";
import type { DismissRequest } from "../types";

export function Dismiss({
  onDone,
  ...request
}: DismissRequest & { onDone?: () => void }): JSX.Element {
  const action = useAction();
  const send = async (): Promise<void> => {
    await post("dismiss", request);
    const name = request.branch ?? request.session;
    announce(
      request.undo
        ? `${name} is back on the board.`
        : `${name} is dismissed until something happens to it. Nothing was deleted.`,
    );
    onDone?.();
  };
  return (
    <>
      <button disabled={action.isBusy} onClick={() => action.run(send)}>
        {request.undo ? "Bring back" : "Dismiss"}
      </button>
      <Refusal action={action} />
    </>
  );
}
