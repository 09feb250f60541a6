"""Stores each answer of some FAQs as a fact, asks each question, and looks in the first five hits."""

import re
import sqlite3
import sys
import tempfile

import questions
from repository import Repository

STOP_WORDS = set("""a about an and are as at be by can do does for from get how i if in is it my of on or should
    that the there this to use what when where which who why will with you""".split())


def by_padlog(pairs):
    with tempfile.TemporaryDirectory() as home:
        repo = Repository(home)
        for _, answer in pairs:
            repo.padlog("fact", "--allow-secret", text=answer)
        for question, _ in pairs:
            yield [hit["id"] for hit in repo.padlog("search", "--limit", "5", "--", question)]


def by_fts5(pairs):
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table answers using fts5(text, tokenize='porter unicode61')")
    database.executemany("insert into answers values (?)", [(answer,) for _, answer in pairs])
    for question, _ in pairs:
        words = re.findall(r"[^\W_]+", question.lower())
        query = " OR ".join(f'"{word}"' for word in [word for word in words if word not in STOP_WORDS] or words)
        yield [row for (row,) in database.execute("select rowid from answers(?) order by rank limit 5", [query])]


def row(label, pairs):
    found = [sum(n in hits for n, hits in enumerate(search(pairs), 1)) for search in (by_padlog, by_fts5)]
    print(f"| {label} | {len(pairs)} |", *(f"{count} ({count / len(pairs):.1%}) |" for count in found), flush=True)
    return found[0] >= found[1]


if __name__ == "__main__":
    print("| FAQ | Questions | padlog | FTS5 with Porter and stop words |\n|---|--:|--:|--:|")
    sets = [["Perl", "Python"], ["Debian"], ["SQLAlchemy"]]
    rows = [row(" and ".join(faqs), [pair for faq in faqs for pair in questions.pairs(faq)]) for faqs in sets]
    sys.exit(0 if all(rows) else 1)
