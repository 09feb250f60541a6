// All facts, checked against one worktree.
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { address, useLive } from "../api";
import { SearchBox } from "../forms";
import { Problem, usePages } from "../parts";
import { replace, type Route } from "../route";
import { WorktreePicker } from "../worktree-picker";
import { FactDetail } from "./detail";
import { FactForm } from "./form";
import { FactList } from "./list";

export function Facts({ route }: { route: Route }): JSX.Element {
  const { query, stale, all, worktree, fact } = route.query;
  const [limit, more] = usePages(200);
  const [isAdding, setAdding] = useState(false);
  const { data, error } = useLive(
    address("facts", {
      query: query?.trim(),
      stale: Boolean(stale),
      all: Boolean(all),
      limit,
      worktree,
    }),
  );
  const toggle = (name: string, label: string): JSX.Element => (
    <label class="row picker">
      <input
        type="checkbox"
        checked={Boolean(route.query[name])}
        onChange={(event) => replace(route, { [name]: event.currentTarget.checked ? "true" : "" })}
      />
      {label}
    </label>
  );
  return (
    <div class="column">
      <div class="row wrap filters">
        <SearchBox label="Search facts" route={route} />
        {toggle("stale", "Stale only")}
        {toggle("all", "With retired")}
        <WorktreePicker route={route} />
        <button class="primary" onClick={() => setAdding(true)}>
          New fact
        </button>
      </div>
      <Problem error={error} />
      <FactList facts={data?.items} empty="No fact matches." query={route.query} />
      {more(data?.omitted)}
      {fact && <FactDetail key={fact} id={fact} route={route} />}
      {isAdding && <FactForm route={route} onClose={() => setAdding(false)} />}
    </div>
  );
}
