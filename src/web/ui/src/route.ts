// The place in the app, kept in the URL's fragment so that it survives a reload.
import { useEffect, useState } from "preact/hooks";

import { takeCapability } from "./api";

export interface Route {
  page: string;
  query: Record<string, string | undefined>;
}

function current(): Route {
  takeCapability();
  const url = new URL(location.hash.slice(1) || "/", location.origin);
  return { page: url.pathname.slice(1), query: Object.fromEntries(url.searchParams) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const update = (): void => setRoute(current());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

export function link(page: string, query: Route["query"] = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] =>
    Boolean(entry[1]),
  );
  return `#/${page}${given.length > 0 ? "?" : ""}${new URLSearchParams(given).toString()}`;
}

/** A link to this page with some of its query changed. */
export function amend(route: Route, changes: Route["query"]): string {
  return link(route.page, { ...route.query, ...changes });
}

/** Writes a default that was chosen into the address, so that the page does not follow whoever acts next. */
export function usePinned(route: Route, choice: Route["query"] | undefined): void {
  const address = choice && amend(route, choice);
  useEffect(() => {
    if (address && current().page === route.page) location.replace(address);
  }, [address]);
}

/** Changes the query without a new history entry, as for typing in a search box. */
export function replace(route: Route, changes: Route["query"]): void {
  location.replace(amend(route, changes));
}
