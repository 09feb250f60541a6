"""How often `board` is right about what is merged, on public projects' own commits.

Each run of one to three commits becomes a branch on an older commit. The base then takes it in by
a merge, a rebase or a squash, with the project's own files as the result. So each conflict is
resolved as the project has it, and the project's later commits edit the same lines.

Arguments are URLs or paths of other repositories to replay.
"""

import collections
import os
import random
import subprocess
import sys
import tempfile

from repository import Repository

PROJECTS = [f"https://github.com/{name}" for name in ["pallets/click", "BurntSushi/ripgrep", "junegunn/fzf", "axios/axios"]]
MERGED, UNMERGED = 60, 40
FURTHEST_BACK = 40
WAYS = ["squash", "squash", "rebase", "merge"]


class Replay:
    def __init__(self, repo, source):
        self.repo = repo
        self.git("config", "user.name", "Dev")
        self.git("config", "user.email", "dev@example.com")
        self.git("fetch", "-q", "--depth=600", source, "HEAD")
        self.real = self.git("rev-list", "--first-parent", "--reverse", "--max-count=400", "FETCH_HEAD").split()
        self.base = {}
        for place in range(FURTHEST_BACK + 1):
            self.advance(place)

    def git(self, *words):
        return self.repo.run("git", *words).strip()

    def advance(self, place, *other_parents):
        """Gives the base the files of the project's commit `place`."""
        parents = [*list(self.base.values())[-1:], *other_parents]
        options = [word for parent in parents for word in ("-p", parent)]
        self.base[place] = self.git("commit-tree", "-m", "Work", *options, f"{self.real[place]}^{{tree}}")

    def branch(self, start, places):
        """The commits `places` on `start`, if each changes something there, and whether they had a conflict."""
        self.git("checkout", "-qf", "--detach", start)
        has_conflict = False
        for place in places:
            pick = ["cherry-pick", "-m1", self.real[place]]
            if not self.succeeds(*pick):
                self.git("reset", "-q", "--hard")
                has_conflict = True
                if not self.succeeds(*pick, "-Xtheirs"):
                    self.git("reset", "-q", "--hard")
                    return None, False
        tip = self.git("rev-parse", "HEAD")
        return (tip if self.git("diff", "--name-only", start, tip) else None), has_conflict

    def succeeds(self, *words):
        return subprocess.run(["git", *words], cwd=self.repo.root, env=self.repo.env, capture_output=True).returncode == 0

    def adds_to(self, base, tip):
        merge = ["merge-tree", "--write-tree", base, tip]
        return not self.succeeds(*merge) or self.git(*merge) != self.git("rev-parse", f"{base}^{{tree}}")


def replay(source, dice):
    """Each branch's kind, with its row on the board."""
    with tempfile.TemporaryDirectory() as home:
        replay = Replay(Repository(home), source)
        older = lambda: dice.choice(list(replay.base.values())[-FURTHEST_BACK:])
        branches, place = [], FURTHEST_BACK + 1
        while len(branches) < MERGED:
            places = range(place, place + dice.choice([1, 1, 2, 3]))
            tip, has_conflict = replay.branch(older(), places)
            way = dice.choice(WAYS) if tip else "rebase"
            for one in places if way == "rebase" else places[-1:]:
                replay.advance(one, *[tip] if way == "merge" else [])
            if tip:
                branches.append((f"{way}, with a conflict" if has_conflict else way, tip))
            place = places.stop
        main = list(replay.base.values())[-1]
        merged = list(branches)
        for future in range(place, len(replay.real)):
            is_follow_up = dice.random() < 0.4
            tip, _ = replay.branch(dice.choice(merged)[1] if is_follow_up else older(), [future])
            if tip and replay.adds_to(main, tip) and len(branches) < MERGED + UNMERGED:
                branches.append(("unmerged, new commit on a merged branch" if is_follow_up else "unmerged", tip))
        replay.git("checkout", "-qfB", "main", main)
        for number, (_, tip) in enumerate(branches):
            replay.git("branch", f"b{number}", tip)
        rows = {row["branch"]: row for row in replay.repo.padlog("board", "--all")}
        return [(kind, rows[f"b{number}"]) for number, (kind, _) in enumerate(branches)]


def main():
    counts = collections.defaultdict(collections.Counter)
    for source in sys.argv[1:] or PROJECTS:
        for kind, row in replay(source, random.Random(os.environ.get("SEED", "1"))):
            counts[kind][row["merged"]["certain"] if row["merged"] else None] += 1
    print("| Branches | How many | Called merged | Of those, probably |\n|---|--:|--:|--:|")
    for kind, count in sorted(counts.items()):
        print(f"| {kind.capitalize()} | {count.total()} | {count[True] + count[False]} | {count[False]} |")
    merged = sum((count for kind, count in counts.items() if not kind.startswith("unmerged")), collections.Counter())
    false = sum(count.total() - count[None] for kind, count in counts.items() if kind.startswith("unmerged"))
    found = 1 - merged[None] / merged.total()
    print(f"\nFound {found:.1%} of the merged, and called {false} unmerged merged.")
    sys.exit(found < 0.9 or false > 0)


if __name__ == "__main__":
    main()
