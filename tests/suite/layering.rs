//! What each module may not know, as `docs/architecture.md` states it.

use std::fs;
use std::path::Path;

/// A module may import only from those before it.
const LAYERS: [&str; 17] = [
    "error",
    "model",
    "markdown",
    "git",
    "import",
    "presence",
    "checkout",
    "store",
    "api",
    "render",
    "operations",
    "host",
    "setup",
    "hooks",
    "mcp",
    "web",
    "cli",
];
/// These do I/O for the api, and only it may use them.
const ROOMS: [&str; 4] = ["git", "presence", "checkout", "store"];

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
    found.retain(|(module, ..)| !["lib", "main"].contains(&&**module));
    found.retain(|(_, path, _)| path != "operations/ui_types.rs");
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
                !ROOMS.contains(&imported) || ROOMS.contains(&&*module) || module == "api",
                "{path} goes around the api"
            );
            assert!(imported != "presence" || ["presence", "api"].contains(&&*module), "{path}");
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
        let is_room = ROOMS.contains(&&*module);
        forbid(!is_room || module == "presence", &["gix::"]);
        forbid(module != "git", &["gix_fs::", "fd_lock::"]);
        forbid(module == "checkout" || module == "presence", &["refs/padlog", "PREFIX"]);
        forbid(module == "git", &["model::pad", "model::fact", "model::audit", "model::journal"]);
        forbid(true, &["Deref for", ".message.contains(", ".message.split"]);
        forbid(module != "mcp", &["rmcp::"]);
        forbid(module != "web", &["axum::"]);
        forbid(module != "mcp" && module != "web", &["tokio::"]);
        forbid(path != "markdown/front_matter.rs", &["serde_yaml::"]);
        forbid(!is_room && rank(&module) <= rank("operations"), &["std::fs", "std::process"]);
        forbid(
            rank(&module) <= rank("operations"),
            &["std::env", "println!", "io::stdout", "io::stderr", "clap::"],
        );
    }
}

#[test]
fn no_two_files_import_each_other() {
    let all = sources();
    let imports = |text: &str, name: &str| {
        let uses = text.split("use super::").skip(1).map(|rest| rest.split(';').next().unwrap());
        let mut words = uses.flat_map(|names| names.split(['{', '}', ',', ' ', '\n']));
        words.any(|word| word.split("::").next() == Some(name))
            || text.contains(&format!("super::{name}::"))
    };
    for (_, path, text) in &all {
        for (_, other, other_text) in &all {
            let [path, other] = [path, other].map(Path::new);
            let [name, other_name] =
                [path, other].map(|path| path.file_stem().unwrap().to_str().unwrap());
            let is_circle = imports(text, other_name) && imports(other_text, name);
            assert!(
                path == other || path.parent() != other.parent() || !is_circle,
                "{path:?} and {other:?}"
            );
        }
    }
}
