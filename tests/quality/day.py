"""Replays a day of 300 tool calls and 30 prompts through the hooks, in a store of 1,000 facts.

The facts are the first sentences of real docstrings, each cited to its function. The prompts, and
which of them have an answer in the store, are model-written.
"""

import ast
import json
import os
import random
import re
import shutil
import sys
import tempfile

import questions
import releases
from repository import Repository

UNRELATED = """yes, go ahead
Thanks, that looks good. Please commit it
run the tests again
can you clean up the imports in this file?
bump the version and update the changelog
why is the CI job so slow on macOS?
rename the variable to something more descriptive
add type hints to the new functions
write a short summary of what we changed today
undo the last edit, I liked the earlier version better
set up a GitHub Actions workflow that publishes to PyPI
the Docker image is too large, make it smaller
open a pull request with a good description
fix the typo in the README
split this long function into smaller ones
what is left on the list?
use a dataclass here instead of a dict
remove the debug prints before you finish
rebase onto main and resolve the conflicts
add a dark theme to the documentation site
make the benchmark print a table
I get a segfault when I import numpy on Python 3.13
please keep the public API unchanged
continue
is there anything else that should be tested?""".splitlines()
RELATED = {
    "how do we parse a cookie from the WSGI environ?": "cookie",
    "is there a helper that returns a secure version of a filename?": "secure version",
    "how is a password hash checked?": "password",
    "what decides whether a sandboxed attribute is safe to access?": "attribute",
    "where are the proxy environment variables read, and when do we bypass proxies?": "prox",
}


def fill(repo):
    for name, version in [("werkzeug", "1.0.1"), ("jinja2", "2.11.3"), ("requests", "2.31.0"), ("click", "8.0.0")]:
        shutil.copytree(releases.sources("py", name, version), repo.root, dirs_exist_ok=True)
    repo.commit()
    files, facts = repo.run("git", "ls-files").splitlines(), []
    for file in files:
        for node in ast.walk(ast.parse((repo.root / file).read_text())):
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and (text := ast.get_docstring(node)):
                sentence = " ".join(text.split()).split(". ")[0][:400]
                facts.append((f"{node.name}: {sentence}", f"{file}:{node.lineno}-{node.end_lineno}"))
    for body, place in facts[:: -1][:1000]:
        repo.padlog("fact", "--session", "earlier", "--cite", place, text=body)
    return files


def tool_call(repo, dice, file):
    kind = dice.choices(["Read", "Edit", "cat", "other"], [4, 2, 2, 2])[0]
    if kind == "Edit":
        path = repo.root / file
        path.write_text(path.read_text().replace("return ", "return not ", 1))
    if kind in ("Read", "Edit"):
        return {"tool_name": kind, "tool_input": {"file_path": file}}
    return {"tool_name": "Bash", "tool_input": {"command": f"cat {file}" if kind == "cat" else "pytest -q"}}


with tempfile.TemporaryDirectory() as home:
    repo, dice = Repository(home), random.Random(1)
    files = dice.sample(fill(repo), 40)

    def hook(event, **payload):
        reply = repo.run(os.environ["PADLOG"], "hook", "claude", text=json.dumps({"hook_event_name": event, "session_id": "day", **payload}))
        return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""

    said, answers = [hook("SessionStart")], {}
    for prompt in dice.sample(UNRELATED + list(RELATED), 30):
        answers[prompt] = hook("UserPromptSubmit", prompt=prompt)
        said += [answers[prompt]] + [hook("PostToolUse", **tool_call(repo, dice, dice.choice(files))) for _ in range(10)]
    items = re.findall(r"fact #(\d+)[^\[,]*(\[stale)?", "".join(said))
    public = [question for question, _ in questions.pairs("Debian")]
    strays = {prompt: hook("SessionStart") and hook("UserPromptSubmit", prompt=prompt) for prompt in public}

false = {prompt: text for prompt, text in {**answers, **strays}.items() if text and prompt not in RELATED}
print(f"Said in {sum(map(bool, said))} of {len(said)} hooks: {len(items)} items, {len(''.join(said))} characters, at most {max(map(len, said))} at once")
print(f"Said twice: {len(items) - len(set(items))}")
print(f"Unrelated prompts that got anything: {sum(prompt in false for prompt in UNRELATED)} of {len(UNRELATED)}")
print(f"The same for the Debian FAQ's questions: {sum(prompt in false for prompt in public)} of {len(public)}")
print(f"Related prompts that got their answer: {sum(word in answers[prompt] for prompt, word in RELATED.items())} of {len(RELATED)}")
if "-v" in sys.argv:
    print(*false.items(), *((prompt, answers[prompt]) for prompt in RELATED), sep="\n")
sys.exit(len(items) > len(set(items)) or len(false) > 0.05 * (len(UNRELATED) + len(public)))
