// Facts in short, each with its freshness.
import type { JSX } from "preact";

import { Badge, List } from "../parts";
import { link } from "../route";
import { placeName } from "../source";
import type { FactView as Fact } from "../types";

export function Standing({ fact }: { fact: Fact }): JSX.Element {
  return (
    <div class="row wrap">
      <Badge tone={fact.freshness}>{fact.freshness}</Badge>
      {fact.pinned && <Badge tone="pinned">pinned</Badge>}
      {fact.retired_reason && <Badge>retired: {fact.retired_reason}</Badge>}
      {fact.superseded_by && (
        <a class="badge" href={link("facts", { fact: String(fact.superseded_by) })}>
          superseded by #{fact.superseded_by}
        </a>
      )}
      {[fact.path, ...fact.citations.map(placeName)].map(
        (place) => place && <code key={place}>{place}</code>,
      )}
      <span class="quiet">{fact.tags.join(", ")}</span>
    </div>
  );
}

interface Props {
  title?: string;
  facts: Fact[] | undefined;
  empty: string;
  /** The rest of the address that a fact opens at. */
  query?: Record<string, string | undefined>;
}

export function FactList({ title, facts, empty, query }: Props): JSX.Element {
  return (
    <List title={title} items={facts} empty={empty}>
      {(fact) => (
        <>
          <a class="text plain" href={link("facts", { ...query, fact: fact.key })}>
            <span class="quiet">#{fact.label}</span> {fact.body}
          </a>
          <Standing fact={fact} />
        </>
      )}
    </List>
  );
}
