// Recording a fact, or correcting one.
import type { JSX } from "preact";

import { post } from "../api";
import { FormDialog } from "../forms";
import { replace, type Route } from "../route";
import { placeName } from "../source";
import type { FactView as Fact } from "../types";

export function listed(text: string): string[] {
  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

export function FactForm({
  old,
  route,
  onClose,
}: {
  old?: Fact;
  route: Route;
  onClose: () => void;
}): JSX.Element {
  const record = async (field: (name: string) => string): Promise<void> => {
    // Citations that are left as they are keep the code that they were made with.
    const [typed, before] = [listed(field("cite")), old?.citations.map(placeName) ?? []];
    const about = {
      path: field("path").trim() || null,
      tags: listed(field("tags")),
      cite: typed.filter((place) => !before.includes(place)),
      keep_citations: before.flatMap((place, index) => (typed.includes(place) ? [index] : [])),
      pin: field("pin") !== "",
    };
    const { key } = await post("facts", {
      ...about,
      text: field("text"),
      update: old?.key,
      no_inherit: true,
      worktree: route.query.worktree,
    });
    replace(route, { fact: key });
  };
  return (
    <FormDialog
      label={old ? "Correct the fact" : "New fact"}
      action="Record"
      onSubmit={record}
      onClose={onClose}
    >
      <label>
        What is true
        <textarea name="text" required rows={4} defaultValue={old?.body} />
      </label>
      <label>
        Code that shows it
        <input
          name="cite"
          placeholder="src/retry.rs:10-24, src/client.rs:8"
          defaultValue={old?.citations.map(placeName).join(", ")}
        />
      </label>
      <label>
        Path that it is about
        <input name="path" placeholder="src/billing/**" defaultValue={old?.path ?? ""} />
      </label>
      <label>
        Tags
        <input name="tags" placeholder="build, api" defaultValue={old?.tags.join(", ")} />
      </label>
      <label class="row">
        <input type="checkbox" name="pin" defaultChecked={old?.pinned} />
        Pin it, so that every agent is told
      </label>
    </FormDialog>
  );
}
