// The frame around every page.
import { type JSX, render } from "preact";

import { address, useLive } from "./api";
import { Audits } from "./audits/page";
import { Facts } from "./facts/page";
import { Journals } from "./journals";
import { Overview } from "./overview/page";
import { Pads } from "./pads/page";
import { Problem } from "./parts";
import { link, useRoute } from "./route";
import { Search } from "./search";

const PAGES = {
  "": "Overview",
  pads: "Pads",
  audits: "Audits",
  facts: "Facts",
  journals: "Journals",
};

function App(): JSX.Element {
  const route = useRoute();
  const { data: status, error } = useLive(address("status"));
  const pages: Record<string, JSX.Element> = {
    pads: <Pads route={route} status={status} />,
    audits: <Audits route={route} />,
    facts: <Facts route={route} />,
    journals: <Journals route={route} />,
  };
  return (
    <>
      <header class="top">
        <span class="brand">padlog</span>
        <nav aria-label="Pages">
          {Object.entries(PAGES).map(([page, name]) => (
            <a key={page} href={link(page)} aria-current={page === route.page ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <Search />
        {status && !error && <span class="quiet live">{status.sessions.length} live</span>}
      </header>
      <Problem error={error} />
      {status?.notices
        .filter(({ kind }) => kind === "warning")
        .map(({ text }) => (
          <div key={text} class="banner warn" role="status">
            {text}
          </div>
        ))}
      <main>{pages[route.page] ?? <Overview status={status} />}</main>
    </>
  );
}

render(<App />, document.body);
