// Facts, each with its freshness in this checkout.
import type { JSX } from "preact";

import { address, useLive } from "./api";
import { Badge, List, Problem } from "./parts";
import { replace, type Route } from "./route";
import { placeName } from "./source";
import type { FactView as Fact } from "./types";

export function FactList({ title, facts, empty }: { title?: string; facts: Fact[] | undefined; empty: string }): JSX.Element {
  return (
    <List title={title} items={facts} empty={empty}>
      {(fact) => (
        <>
          <p class="text"><span class="quiet">#{fact.label}</span> {fact.body}</p>
          <div class="row wrap">
            <Badge tone={fact.freshness}>{fact.freshness}</Badge>
            {fact.pinned && <Badge tone="pinned">pinned</Badge>}
            {fact.retired_reason && <Badge>forgotten: {fact.retired_reason}</Badge>}
            {fact.superseded_by && <Badge>superseded by #{fact.superseded_by}</Badge>}
            {[fact.path, ...fact.citations.map(placeName)].map((place) => place && <code key={place}>{place}</code>)}
            <span class="quiet">{fact.tags.join(", ")}</span>
          </div>
        </>
      )}
    </List>
  );
}

export function Facts({ route }: { route: Route }): JSX.Element {
  const { query, stale, all } = route.query;
  const { data, error } = useLive(address("facts", { query: query?.trim(), stale: Boolean(stale), all: Boolean(all), limit: 300 }));
  const toggle = (name: string, label: string): JSX.Element => (
    <label class="row">
      <input type="checkbox" checked={Boolean(route.query[name])} onChange={(event) => replace(route, { [name]: event.currentTarget.checked ? "true" : "" })} />
      {label}
    </label>
  );
  return (
    <div class="column">
      <div class="row">
        <input class="grow" type="search" aria-label="Search facts" placeholder="Search facts" defaultValue={query} onInput={(event) => replace(route, { query: event.currentTarget.value })} />
        {toggle("stale", "Stale only")}
        {toggle("all", "With retired")}
      </div>
      <Problem error={error} />
      <FactList facts={data?.items} empty="No fact matches. Agents record them with padlog fact." />
      {Boolean(data?.omitted) && <p class="quiet">{data?.omitted} more; search to narrow them.</p>}
    </div>
  );
}
