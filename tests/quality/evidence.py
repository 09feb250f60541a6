"""Cites every function of a release, moves to a later one, and compares padlog with a parser.

Arguments such as `py:click:7.1.2:8.0.0` choose other packages, and `-v` lists each mistake.
"""

import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict

import functions
import releases
from repository import Repository

PACKAGES = """
    py:click:7.0:8.0.0 py:requests:2.27.1:2.31.0 py:jinja2:2.10.3:2.11.3 py:werkzeug:0.16.1:1.0.1
    rs:itertools:0.10.5:0.12.1 rs:indexmap:1.9.3:2.2.6 rs:regex-syntax:0.6.18:0.6.29
    js:express:4.17.1:4.21.1 js:commander:7.2.0:12.1.0 js:ws:7.5.9:8.18.0 ts:rxjs:7.0.0:7.8.1
""".split()
PRETTIER = "prettier --log-level error --write --print-width 60 --no-semi --use-tabs --arrow-parens avoid"
FORMATTERS = {
    "py": "ruff format -q --no-cache --line-length 60 --config format.quote-style='single' --config format.indent-style='tab'",
    "rs": "rustfmt --edition 2021 --config max_width=70,hard_tabs=true",
    "js": PRETTIER,
    "ts": PRETTIER,
}


def cite(repo, cited):
    for start in range(0, len(cited), 50):
        places = [f"--cite={one.file}:{one.first}-{one.last}" for one in cited[start : start + 50]]
        repo.padlog("fact", f"functions from {start}", *places)


def successor(old, named, by_syntax):
    """The function of the later release that is `old`, if only one can be."""
    candidates = [new for new in named[old.name] if new.file == old.file] or by_syntax.get(old.syntax) or named[old.name]
    return candidates[0] if len(candidates) == 1 else None


def judge(repo, cited, later, shown):
    """`later` has the functions as they were released, and `shown` as they stand in the files."""
    facts = sorted(repo.padlog("facts", "--full"), key=lambda fact: fact["id"])
    answers = [citation for fact in facts for citation in fact["citations"]]
    named, namesakes, counts = defaultdict(list), Counter((old.file, old.name) for old in cited), Counter()
    standing = defaultdict(list)
    for now in shown:
        standing[now.file, now.name].append(now)
    # The parser cannot read all that a formatter writes, and what it loses is not judged.
    unread = {new.file for new in later if not standing[new.file, new.name]}
    for new in (new for new in later if new.file not in unread):
        named[new.name].append(standing[new.file, new.name].pop(0)._replace(syntax=new.syntax))
    by_syntax = defaultdict(list)
    for new in (new for same_name in named.values() for new in same_name):
        by_syntax[new.syntax].append(new)

    for old, answer in zip(cited, answers, strict=True):
        if old.file in unread:
            continue
        is_at = lambda new: answer["file"] == new.file and answer["line"] <= new.last and new.first <= answer["line_end"]
        new = successor(old, named, by_syntax) if namesakes[old.file, old.name] == 1 else None
        is_current, mistake = answer["freshness"] == "current", None
        if new and new.syntax == old.syntax:
            counts["unchanged"] += 1
            mistake = None if is_current and is_at(new) else "false alarm"
        elif new or old.syntax not in by_syntax:
            counts["edited" if new else "gone"] += 1
            if is_current:
                mistake = "missed"
            elif new and not (answer["placed"] and is_at(new)):
                mistake = "not placed"
        elif is_current and not any(map(is_at, by_syntax[old.syntax])):
            mistake = "missed"
        counts[mistake] += 1
        if mistake and "-v" in sys.argv:
            print(f"{mistake}: {old[:4]} -> {new and new[:4]}, {answer['freshness']} at {answer['file']}:{answer['line']}", file=sys.stderr)
    return counts


def measure(extension, name, old, new):
    with tempfile.TemporaryDirectory() as home:
        repo = Repository(home)
        shutil.copytree(releases.sources(extension, name, old), repo.root, dirs_exist_ok=True)
        repo.commit()
        cited = functions.in_tree(repo.root, extension)
        cite(repo, cited)

        repo.run("git", "rm", "-qr", ".")
        shutil.copytree(releases.sources(extension, name, new), repo.root, dirs_exist_ok=True)
        repo.commit()
        later = functions.in_tree(repo.root, extension)
        yield "as released", judge(repo, cited, later, later)

        subprocess.run(FORMATTERS[extension].split() + repo.run("git", "ls-files").splitlines(), cwd=repo.root, check=True)
        yield "formatted", judge(repo, cited, later, functions.in_tree(repo.root, extension))


def row(label, counts):
    alarms = counts["false alarm"] / max(counts["unchanged"], 1)
    placed = 1 - counts["not placed"] / max(counts["edited"], 1)
    changed = counts["edited"] + counts["gone"]
    print(f"| {label} | {counts['unchanged']} | {alarms:.1%} | {changed} | {counts['missed']} | {counts['edited']} | {placed:.1%} |", flush=True)
    return alarms <= 0.05 and counts["missed"] == 0 and placed >= 0.85


print("| Releases | Unchanged | False alarms | Edited or gone | Missed | Edited | Placed |\n|---|--:|--:|--:|--:|--:|--:|")
totals = defaultdict(Counter)
for package in [word for word in sys.argv[1:] if ":" in word] or PACKAGES:
    extension, name, old, new = package.split(":")
    for state, counts in measure(extension, name, old, new):
        totals[state] += counts
        row(f"{name} {old} to {new}, {state}", counts)
sys.exit(0 if all([row(f"All, {state}", counts) for state, counts in totals.items()]) else 1)
