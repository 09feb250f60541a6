// One search over pads, facts, journals and findings, from any screen.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { address, useLive } from "./api";
import { Modal } from "./forms";
import { Badge, Problem, usePages } from "./parts";
import { link } from "./route";
import { isStale } from "./source";
import type { SearchHit } from "./types";

const REFRESH_MS = 10_000;

type Result = Pick<SearchHit, "kind" | "title"> & Partial<SearchHit> & { href: string };

function linkTo({ kind, id, key, section, run_id, created_at }: SearchHit): string {
  switch (kind) {
    case "pad":
      return link("pads", { pad: key, section: section ?? undefined });
    case "fact":
      return link("facts", { fact: key });
    case "journal":
      return link("journals", { [key === id ? "owner" : "archive"]: key, entry: created_at });
    case "finding":
      return link("audits", { run: run_id ?? undefined, view: "findings", note: key });
    case "story":
      return link("", { line: key });
  }
}

/** `#33` names pad 33 and fact 33, before anything that mentions it. Undefined until both are known. */
function useNumbered(query: string): Result[] | undefined {
  const id = /^#(\d+)$/.exec(query)?.[1];
  const { data: pad, error: noPad } = useLive(
    id ? address("pad", { id, headings: true }) : null,
    REFRESH_MS,
  );
  const { data: fact, error: noFact } = useLive(id ? address("fact", { id }) : null, REFRESH_MS);
  if (id && !((pad ?? noPad) && (fact ?? noFact))) return undefined;
  const found: Result[] = [];
  if (pad)
    found.push({
      kind: "pad",
      title: `#${pad.label} ${pad.title}`,
      href: link("pads", { pad: pad.key }),
    });
  if (fact)
    found.push({
      kind: "fact",
      title: `#${fact.label} ${fact.body}`,
      href: link("facts", { fact: fact.key }),
    });
  return found;
}

function Results({ onClose }: { onClose: () => void }): JSX.Element {
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState(0);
  const [isEntered, setEntered] = useState(false);
  const [limit, more] = usePages(12);
  const query = typed.trim();
  const { data, error } = useLive(query ? address("search", { query, limit }) : null, REFRESH_MS);
  const results =
    useNumbered(query)?.concat(
      (data?.items ?? []).map((hit) => Object.assign({ href: linkTo(hit) }, hit)),
    ) ?? [];
  const target = results[chosen]?.href;

  // Enter may come before the answer does.
  useEffect(() => {
    if (!isEntered || !target) return;
    location.hash = target;
    onClose();
  }, [isEntered, target]);
  useEffect(
    () => document.getElementById(`hit-${chosen}`)?.scrollIntoView({ block: "nearest" }),
    [chosen],
  );
  const type = (text: string): void => {
    setTyped(text);
    setChosen(0);
    setEntered(false);
  };
  const press = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") setEntered(true);
    if (step === undefined || results.length === 0) return;
    event.preventDefault();
    setChosen((chosen + step + results.length) % results.length);
  };
  return (
    <Modal label="Search" kind="search" onClose={onClose}>
      <input
        role="combobox"
        aria-expanded
        aria-controls="hits"
        aria-activedescendant={`hit-${chosen}`}
        aria-label="Search everything"
        placeholder="Ask in your own words, or #33 for a number"
        value={typed}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={press}
      />
      <Problem error={error} />
      <div id="hits" role="listbox">
        {results.map(
          ({ kind, title, section, place, snippet, freshness, state, by, href }, index) => (
            <a
              key={index}
              id={`hit-${index}`}
              role="option"
              aria-selected={index === chosen}
              href={href}
              onClick={onClose}
            >
              <span class="row">
                <Badge>{kind}</Badge>
                <strong class="grow">
                  {title}
                  {section && <span class="quiet"> › {section}</span>}
                </strong>
                {state && <Badge>{state}</Badge>}
                {isStale(freshness) && <Badge tone={freshness}>{freshness}</Badge>}
                <span class="quiet name">{by}</span>
              </span>
              <span class="quiet">
                {place && <code>{place} </code>}
                {snippet !== title && snippet}
              </span>
            </a>
          ),
        )}
        {data && results.length === 0 && <p class="quiet">Nothing matches.</p>}
        {more(data?.omitted)}
      </div>
    </Modal>
  );
}

export function Search(): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const isTyping =
        event.target instanceof Element &&
        event.target.closest("input, textarea, [contenteditable]") !== null;
      const isShortcut =
        event.key === "k" ? event.ctrlKey || event.metaKey : event.key === "/" && !isTyping;
      if (!isShortcut || event.defaultPrevented) return;
      event.preventDefault();
      setOpen(true);
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
  return (
    <>
      <button
        class="search-button"
        aria-keyshortcuts="/ Control+K Meta+K"
        onClick={() => setOpen(true)}
      >
        Search everything <kbd>/</kbd>
      </button>
      {isOpen && <Results onClose={() => setOpen(false)} />}
    </>
  );
}
