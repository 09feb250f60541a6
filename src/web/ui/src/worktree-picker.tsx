// Which checkout facts and findings are checked against.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";

import { address, useLive } from "./api";
import { replace, type Route } from "./route";
import { announce } from "./toast";

/** Leaves a chosen worktree once it has been removed, and says so. */
export function useWorktreeCheck(route: Route): void {
  const { worktree } = route.query;
  const known = useLive(worktree ? address("worktrees") : null).data?.items;
  const isGone = known?.every(({ path }) => path !== worktree);
  useEffect(() => {
    if (!isGone) return;
    announce(`The worktree ${worktree} is gone, so this is checked against another.`);
    replace(route, { worktree: "" });
  }, [isGone]);
}

function worktreeName({ branch, path }: { branch: string | null; path: string | null }): string {
  const folder = path?.split("/").at(-1);
  return [branch, folder !== branch && folder].filter(Boolean).join(" in ");
}

export function WorktreePicker({ route }: { route: Route }): JSX.Element {
  const worktrees = useLive(address("worktrees"), 5_000).data?.items;
  const chosen = route.query.worktree ?? worktrees?.find(({ current }) => current)?.path;
  return (
    <label class="row picker">
      Checked against
      <select
        value={chosen}
        title={chosen}
        onChange={(event) => replace(route, { worktree: event.currentTarget.value })}
      >
        {worktrees?.map((worktree) => (
          <option key={worktree.path} value={worktree.path}>
            {worktreeName(worktree)}
          </option>
        ))}
      </select>
    </label>
  );
}
