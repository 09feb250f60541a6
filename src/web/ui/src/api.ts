// Calls to the server, and polling for what agents change.
import { useEffect, useState } from "preact/hooks";

import type { Notice, Routes } from "./types";

export const POLL_MS = 600;
/** The name that all writes from here are recorded under. */
export const PERSON = "human/dashboard";
/** A browser finishes a request after its page has gone only below 64 KiB. */
const LARGEST_PARTING_BODY = 60_000;

type Method = "GET" | "POST";
type Path<M extends Method, K = keyof Routes> = K extends `${M} ${infer P}` ? P : never;
type Side<M extends Method, P extends string, S extends "request" | "response"> =
  Routes[`${M} ${P}` & keyof Routes] extends Record<S, infer T> ? T : never;

export type Request<M extends Method, P extends Path<M>> = Side<M, P, "request"> & {
  worktree?: string;
};
export type Answer<M extends Method, P extends Path<M>> = Side<M, P, "response"> & {
  notices: Notice[];
};

/** A URL that knows what it answers with. */
export type Address<T> = string & { readonly answer?: T };

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Then every call fails, and the frame says why. */
export function isUnreachable(error: ApiError | undefined): boolean {
  return error?.code === "offline" || error?.code === "unauthorized";
}

/** Moves the capability out of the address bar. It stays with this origin, so that a reload and a new tab work. */
export function takeCapability(): void {
  const capability = /^#cap=(\w+)/.exec(location.hash)?.[1];
  if (capability === undefined) return;
  localStorage.setItem("capability", capability);
  history.replaceState(null, "", "#/");
}

async function send(url: string, init: RequestInit): Promise<Response> {
  const headers = new Headers(init.headers);
  headers.set("Authorization", `Bearer ${localStorage.getItem("capability") ?? ""}`);
  const response = await fetch(url, { ...init, headers }).catch(() => {
    throw new ApiError("offline", "The server is not answering. Start padlog ui again.");
  });
  if (response.ok || response.status === 304) return response;
  const body = (await response.json().catch(() => ({}))) as { error?: ApiError };
  // The server's hints name commands and arguments, which a page has no use for.
  const message =
    response.status === 401
      ? "This page is not let in. Open the address that padlog ui prints."
      : body.error?.message;
  throw new ApiError(body.error?.code ?? "failed", message ?? response.statusText);
}

export function address<P extends Path<"GET">>(
  path: P,
  query?: Request<"GET", P>,
): Address<Answer<"GET", P>> {
  const given = Object.entries(query ?? {}).filter(
    ([, value]) => value !== undefined && value !== null && value !== "",
  );
  const pairs = given.flatMap(([key, value]) => [value].flat().map((one) => [key, String(one)]));
  return `/api/${path}?${new URLSearchParams(pairs).toString()}`;
}

export async function get<P extends Path<"GET">>(
  path: P,
  query: Request<"GET", P>,
): Promise<Answer<"GET", P>> {
  return (await (await send(address(path, query), {})).json()) as Answer<"GET", P>;
}

export function fitsAfterLeaving(body: string): boolean {
  return new Blob([body]).size < LARGEST_PARTING_BODY;
}

export async function post<P extends Path<"POST">>(
  path: P,
  body: Request<"POST", P>,
): Promise<Answer<"POST", P>> {
  const json = JSON.stringify(body);
  const init = {
    method: "POST",
    body: json,
    keepalive: fitsAfterLeaving(json),
    headers: { "Content-Type": "application/json" },
  };
  return (await (await send(`/api/${path}`, init)).json()) as Answer<"POST", P>;
}

export interface Live<T> {
  data?: T;
  error?: ApiError;
}

function withoutLimit(url: string | null | undefined): string | undefined {
  return url?.replace(/\blimit=\d+/, "");
}

/** The answer at `url`, kept current while the tab is visible, or else every `hiddenMs`. */
export function useLive<T>(
  url: Address<T> | null,
  everyMs = 2 * POLL_MS,
  hiddenMs = Infinity,
): Live<T> {
  const [state, setState] = useState<Live<T> & { url?: string }>({});
  useEffect(() => {
    if (url === null) return undefined;
    const stop = new AbortController();
    let tag = "";
    let timer = 0;
    let askedAt = 0;
    const poll = async (): Promise<void> => {
      try {
        const isDue = !document.hidden || !tag || Date.now() - askedAt >= hiddenMs;
        if (isDue) askedAt = Date.now();
        const response = isDue
          ? await send(url, { headers: { "If-None-Match": tag }, signal: stop.signal })
          : null;
        if (response?.ok) {
          const data = (await response.json()) as T;
          tag = response.headers.get("ETag") ?? "";
          setState({ url, data });
        }
      } catch (error) {
        tag = "";
        if (!stop.signal.aborted)
          setState((last) => ({
            url,
            data: last.url === url ? last.data : undefined,
            error: error as ApiError,
          }));
      }
      if (!stop.signal.aborted) timer = setTimeout(() => void poll(), everyMs);
    };
    void poll();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [url, everyMs, hiddenMs]);
  // A list that only grew stays in place while its longer form is on the way.
  return withoutLimit(state.url) === withoutLimit(url) ? state : {};
}
