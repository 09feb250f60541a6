"""Released packages, from the registries that pip, cargo and npm are set up for."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path


def output(directory, *words):
    return subprocess.run(words, cwd=directory, check=True, stdout=subprocess.PIPE, text=True).stdout


def from_pypi(name, version, scratch):
    output(scratch, "pip", "install", "-q", "--disable-pip-version-check", "--no-deps", "--no-compile", "--target", "out", f"{name}=={version}")
    return scratch / "out"


def from_crates(name, version, scratch):
    manifest = f'[package]\nname = "x"\n[lib]\npath = "x.rs"\n[dependencies]\n{name} = "={version}"\n'
    (scratch / "Cargo.toml").write_text(manifest)
    packages = json.loads(output(scratch, "cargo", "metadata", "-q", "--format-version", "1"))["packages"]
    wanted = next(package for package in packages if (package["name"], package["version"]) == (name, version))
    return Path(wanted["manifest_path"]).parent


def from_npm(name, version, scratch):
    shutil.unpack_archive(scratch / output(scratch, "npm", "pack", "--silent", f"{name}@{version}").strip(), scratch)
    return scratch / "package"


REGISTRIES = {"py": from_pypi, "rs": from_crates, "js": from_npm, "ts": from_npm}


def sources(extension, name, version):
    """A directory with the package's files of that type, without its built ones."""
    kept = Path(os.environ["QUALITY_DIR"], "releases", f"{extension}-{name}-{version}")
    if not kept.exists():
        with tempfile.TemporaryDirectory() as scratch:
            root = REGISTRIES[extension](name, version, Path(scratch))
            for file in root.rglob(f"*.{extension}"):
                path = file.relative_to(root)
                if "dist" not in path.parts and not path.name.endswith((".min.js", ".d.ts")):
                    (kept / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, kept / path)
    return kept
