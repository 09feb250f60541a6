"""A temporary repository with its own home, in which padlog runs."""

import json
import os
import subprocess
from pathlib import Path


class Repository:
    def __init__(self, home):
        self.root = Path(home, "repo")
        self.root.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "PADLOG_SESSION": "bench"}
        self.run("git", "init", "-q", "-b", "main")

    def run(self, *words, text=""):
        done = subprocess.run(words, cwd=self.root, env=self.env, input=text, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{words[:4]} failed: {done.stderr}")
        return done.stdout

    def padlog(self, *words, text=""):
        return json.loads(self.run(os.environ["PADLOG"], "--json", *words, text=text))

    def commit(self):
        self.run("git", "add", "-A")
        self.run("git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Release")
