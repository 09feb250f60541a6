// Someone else wrote while there was a local edit.
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { address, useLive } from "../api";
import { Diff } from "../parts";
import type { Reading as Pad } from "../types";
import type { Draft } from "./draft";

export function Conflict({ draft, pad }: { draft: Draft; pad: Pad }): JSX.Element {
  const { data } = useLive(address("pad/diff", { id: pad.key, from: draft.base.commit }));
  const [isCopied, setCopied] = useState(false);
  const loadRemote = (): void => {
    if (isCopied || confirm("Discard your draft?")) void draft.loadRemote();
  };
  return (
    <section class="banner warn" role="alert" aria-label="Conflict">
      <p><strong>This pad changed while you were editing.</strong> Your draft below is kept. This is what changed since r{draft.base.revision}:</p>
      {data && <Diff text={data.diff} />}
      {draft.error && <pre class="diff">{draft.error.message}</pre>}
      <div class="row wrap">
        <button class="primary" onClick={() => void draft.save({ merge: true })}>Merge</button>
        <button onClick={() => void navigator.clipboard.writeText(draft.text).then(() => setCopied(true))}>{isCopied ? "Copied" : "Copy my draft"}</button>
        <button onClick={loadRemote}>Load the remote version</button>
      </div>
    </section>
  );
}
