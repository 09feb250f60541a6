"""The questions and answers of public FAQs, from Debian's documentation packages."""

import gzip
import os
import re
import subprocess
from pathlib import Path

RST_HEADING = r"(?m)^(\S.*)\n[-=~^]{4,}\n"
# Each has a package, its files, and what a question looks like there.
FAQS = {
    "Perl": ("perl-doc", "usr/share/perl/*/pod/perlfaq[1-9].pod", r"(?m)^=head[12] (.+)\n"),
    "Python": ("python3.11-doc", "usr/share/doc/*/html/_sources/faq/*.txt", RST_HEADING),
    "Debian": ("debian-faq", "usr/share/doc/debian/FAQ/*.en.txt.gz", r"(?m)^\d+(?:\.\d+)+\.\s((?:.+\n)+)\n"),
    "SQLAlchemy": ("python-sqlalchemy-doc", "usr/share/doc/*/rst/faq/*.rst", RST_HEADING),
}


def pairs(faq):
    """Each question with its answer, cut to what a fact holds."""
    package, files, heading = FAQS[faq]
    root = Path(os.environ["QUALITY_DIR"], "faqs", package)
    if not (root / "usr").exists():
        root.mkdir(parents=True, exist_ok=True)
        subprocess.run(f"apt-get -qq download {package} && dpkg -x *.deb .", shell=True, cwd=root, check=True)
    for path in sorted({path.resolve() for path in root.glob(files)}):
        data = path.read_bytes()
        parts = re.split(heading, (gzip.decompress(data) if path.suffix == ".gz" else data).decode())
        for question, answer in zip(parts[1::2], parts[2::2]):
            # Index entries and link targets repeat a question's own words.
            answer = re.sub(r"X<[^>\n]*>|(?m:^\.\. _.*:$)", "", answer).strip()
            if "?" in question and len(answer) > 20:
                yield " ".join(question.split()), answer[:3900]
