//! The README and `docs/`: their shell examples run, and their links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::{PLAN, Sandbox, assert_has};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<PathBuf> {
    let docs =
        fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.is_file()).chain([Path::new(ROOT).join("README.md")]).collect()
}

/// The repository that the examples speak of.
fn scene(page: &Path) -> Sandbox {
    let [repo] = Sandbox::clones(["anna"]);
    let lines = "let byte = buffer[index];\n".repeat(100);
    for file in ["src/auth/mod.rs", "src/oauth.rs", "crates/core/src/parse.rs"] {
        repo.write(file, &lines);
    }
    repo.write("plan.md", PLAN);
    repo.write("crates/core/Cargo.toml", "");
    repo.commit("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\n");
    if page.ends_with("README.md") {
        return repo;
    }
    repo.shell(
        "mkdir -p ~/.local/share/bash-completion/completions
         for n in 1 2 3 4 5 6 7; do padlog pad create Pad; done
         for n in 2 3 4 5 6 7 8 9; do padlog pad append 7 --text $n; done
         for n in $(seq 17); do padlog fact Fact --cite src/oauth.rs:1; done
         padlog --session Anna journal add plan retry",
    )
    .ok();
    repo.session("dev")
}

#[test]
fn every_shell_example_runs() {
    let mut count = 0;
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
        // `.ci/run` covers cargo, and the server does not return.
        let lines: Vec<_> =
            blocks.flat_map(str::lines).filter(|line| !line.starts_with("cargo ")).collect();
        let (servers, script): (Vec<_>, Vec<_>) =
            lines.into_iter().partition(|line| line.starts_with("padlog ui"));
        if script.is_empty() && servers.is_empty() {
            continue;
        }
        let repo = scene(&page);
        let outcome = repo.shell(&format!("set -x\n{}", script.join("\n")));
        assert_eq!(outcome.code, 0, "{}:\n{}", page.display(), outcome.stderr);
        for _ in servers {
            assert_has(&repo.follow(&["ui", "--no-open"]).line(), &["http://127.0.0.1:"]);
        }
        count += script.len();
    }
    assert!(count > 50);
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|c| c.is_alphanumeric() || *c == '-').collect()
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_section = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == section)
            };
            assert!(
                target.exists() && (section.is_empty() || has_section()),
                "{link} in {}",
                page.display()
            );
        }
    }
}
