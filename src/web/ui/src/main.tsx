// The frame around every page.
import { type JSX, render } from "preact";

import { address, POLL_MS, useLive } from "./api";
import { Audits } from "./audits/page";
import { HIDDEN_MS, useAlerts, useNeeds } from "./board/needs";
import { BoardPage } from "./board/page";
import { Facts } from "./facts/page";
import { Journals } from "./journals";
import { Pads } from "./pads/page";
import { Problem, Warnings } from "./parts";
import { link, useRoute } from "./route";
import { Search } from "./search";
import { Toast } from "./toast";
import { useWorktreeCheck } from "./worktree-picker";

const PAGES = {
  "": "Board",
  pads: "Pads",
  audits: "Audits",
  facts: "Facts",
  journals: "Journals",
};

function App(): JSX.Element {
  const route = useRoute();
  const { data: status, error } = useLive(address("status"), 2 * POLL_MS, HIDDEN_MS);
  const needs = useNeeds(status, route.page === "");
  const alerts = useAlerts(needs);
  useWorktreeCheck(route);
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
        {status?.sync?.failure && (
          <a class="alarm" href={link("")}>
            Sync is failing
          </a>
        )}
        {status && !error && <span class="quiet live">{status.sessions.length} live</span>}
      </header>
      <Problem error={error} />
      <Warnings notices={status?.notices} />
      <main>
        {pages[route.page] ?? (
          <BoardPage route={route} status={status} needs={needs} alerts={alerts} />
        )}
      </main>
      <Toast />
    </>
  );
}

render(<App />, document.body);
