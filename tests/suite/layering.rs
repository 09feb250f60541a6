//! What each module may not know, as `docs/architecture.md` states it.

use std::fs;
use std::path::Path;

/// A module may import only from those before it.
const LAYERS: [&str; 13] = [
    "error", "model", "markdown", "import", "store", "api", "render", "host", "setup", "hooks",
    "mcp", "web", "cli",
];

/// Each source file's module, path and text, without its tests.
fn sources() -> Vec<(String, String, String)> {
    let root = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
    let mut pending = vec![root.to_owned()];
    let mut found = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() && !path.ends_with("node_modules") {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let name = path.strip_prefix(root).unwrap().to_str().unwrap().to_owned();
            let text = fs::read_to_string(&path).unwrap();
            let text = text.split("#[cfg(test)]\nmod tests").next().unwrap().to_owned();
            found.push((name.split(['/', '.']).next().unwrap().to_owned(), name, text));
        }
    }
    found.retain(|(module, ..)| !["lib", "main", "build"].contains(&&**module));
    assert!(found.len() > LAYERS.len());
    found
}

fn rank(module: &str) -> usize {
    LAYERS
        .iter()
        .position(|layer| *layer == module)
        .unwrap_or_else(|| panic!("{module:?} has no layer"))
}

#[test]
fn imports_run_one_way() {
    for (module, path, text) in sources() {
        for import in text.split("crate::").skip(1) {
            let imported = import.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            assert!(rank(imported) <= rank(&module), "{path} imports {imported}");
            assert!(
                imported != "store" || rank(&module) <= rank("api"),
                "{path} goes around the api"
            );
        }
    }
}

#[test]
fn each_layer_keeps_to_its_own_tools() {
    for (module, path, text) in sources() {
        let forbid = |applies: bool, words: &[&str]| {
            for word in words {
                assert!(!(applies && text.contains(word)), "{path} uses {word}");
            }
        };
        forbid(module != "store", &["gix::", "gix_fs::", "fd_lock::"]);
        forbid(module != "mcp", &["rmcp::"]);
        forbid(module != "web", &["axum::"]);
        forbid(module != "mcp" && module != "web", &["tokio::"]);
        forbid(path != "markdown/front_matter.rs", &["serde_yaml::"]);
        forbid(module != "store" && rank(&module) <= rank("render"), &["std::fs", "std::process"]);
        forbid(
            rank(&module) <= rank("render"),
            &["std::env", "println!", "io::stdout", "io::stderr", "clap::"],
        );
    }
}
