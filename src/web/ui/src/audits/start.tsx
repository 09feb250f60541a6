// Starting an audit run.
import type { JSX } from "preact";

import { post } from "../api";
import { listed } from "../facts/form";
import { FormDialog } from "../forms";
import { warningsIn } from "../parts";
import { link } from "../route";
import { announce } from "../toast";
import type { KnownSession } from "../types";

/** `session`, if there is one, is bound to the run. */
export function StartRun({
  session,
  onClose,
}: {
  session: KnownSession | undefined;
  onClose: () => void;
}): JSX.Element {
  const start = async (field: (name: string) => string): Promise<void> => {
    const areas = listed(field("paths")).map((path) => ({
      id: path.replaceAll(/[^\p{L}\p{N}]+/gu, "-").replaceAll(/^-|-$/g, "") || "root",
      path,
    }));
    const { key, notices } = await post("audits", {
      run_id: field("name").trim(),
      scope: field("scope").trim() || null,
      session: session?.id,
      ...(areas.length > 0 ? { areas } : { template: "workspace_audit" }),
    });
    const [warning] = warningsIn(notices);
    if (warning) announce(`The run has started, but ${warning}.`);
    location.hash = link("audits", session ? { session: session.id } : { run: key });
  };
  return (
    <FormDialog label="Start a run" action="Start" onSubmit={start} onClose={onClose}>
      <label>
        Name
        <input name="name" required autocomplete="off" placeholder="money" />
      </label>
      <label>
        Scope: what to look for
        <input name="scope" autocomplete="off" placeholder="Rounding and overflow in prices" />
      </label>
      <label>
        Paths, one area each
        <input name="paths" autocomplete="off" placeholder="The whole repository" />
      </label>
      {session && <p class="quiet">{session.name} will be on this run.</p>}
    </FormDialog>
  );
}
