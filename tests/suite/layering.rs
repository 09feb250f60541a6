//! What each module may not know, as `docs/architecture.md` states it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// A module may import only from those before it.
const LAYERS: &str = "error model markdown bounds git import cache presence checkout \
    search evidence branches store workspace stories citations sessions journals plans pads facts audits \
    transfer doctor collisions work views advisor api \
    render operations host setup hooks mcp web cli";
/// These do the I/O, and no front end may use them.
const ROOMS: [&str; 6] = ["git", "cache", "presence", "checkout", "search", "store"];
/// These know no session and no document.
const ENGINES: [&str; 3] = ["search", "evidence", "branches"];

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
    found.retain(|(_, path, _)| {
        !["operations/ui_types.rs", "operations/reference.rs"].contains(&&**path)
    });
    assert!(found.len() > rank("cli"));
    found
}

fn rank(module: &str) -> usize {
    LAYERS
        .split(' ')
        .position(|layer| layer == module)
        .unwrap_or_else(|| panic!("{module:?} has no layer"))
}

/// The names that follow `root` in `text`: `a` and `b` for `crate::a::X` and `crate::{b, …}`.
fn names_after<'t>(root: &str, text: &'t str) -> Vec<&'t str> {
    let name = |path: &'t str| path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    let mut names = Vec::new();
    for rest in text.split(root).skip(1) {
        match rest.strip_prefix('{') {
            Some(group) => {
                names.extend(group.split('}').next().unwrap().split(',').filter_map(name))
            }
            None => names.extend(name(rest)),
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn imports_run_one_way() {
    for (module, path, text) in sources() {
        let depth = path.trim_end_matches("/mod.rs").split('/').count();
        assert!(!text.contains(&"super::".repeat(depth)), "{path} leaves its module by super");
        for imported in names_after("crate::", &text) {
            assert!(rank(imported) <= rank(&module), "{path} imports {imported}");
            let is_front_end = rank(&module) > rank("api");
            let is_io = ROOMS.contains(&imported) && imported != "search";
            assert!(!(is_front_end && is_io), "{path} goes around the api");
            let is_sessionless =
                ENGINES.contains(&&*module) || ["checkout", "store"].contains(&&*module);
            assert!(!(is_sessionless && imported == "presence"), "{path} knows sessions");
        }
    }
}

#[test]
fn no_type_is_extended_from_another_module() {
    for (module, path, text) in sources() {
        for (name, home) in [
            ("Api", "api"),
            ("Workspace", "workspace"),
            ("Store", "store"),
            ("Checkout", "checkout"),
        ] {
            assert!(
                module == home || !text.contains(&format!("impl {name} ")),
                "{path} extends {name}"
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
        let is_room = ROOMS.contains(&&*module);
        forbid(rank(&module) > rank("api"), &["Workspace"]);
        forbid(
            rank(&module) > rank("model") && rank(&module) <= rank("api"),
            &["Harness::", "Clock::"],
        );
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
fn no_files_import_each_other_in_a_circle() {
    let mut imports = BTreeMap::new();
    for (_, path, text) in sources() {
        let file = path.trim_end_matches(".rs").trim_end_matches("/mod").to_owned();
        let Some((folder, _)) = file.rsplit_once('/') else { continue };
        let whole = format!("crate::{}::", folder.replace('/', "::"));
        let names = names_after("super::", &text).into_iter().chain(names_after(&whole, &text));
        let siblings = names.map(|name| format!("{folder}/{name}")).filter(|other| *other != file);
        imports.insert(file.clone(), siblings.collect::<Vec<_>>());
    }
    // Only a circle, and what leads into one, is never free of imports.
    loop {
        let is_free =
            |siblings: &Vec<String>| !siblings.iter().any(|one| imports.contains_key(one));
        let Some(free) = imports.iter().find(|(_, siblings)| is_free(siblings)) else { break };
        imports.remove(&free.0.clone());
    }
    assert!(imports.is_empty(), "{imports:#?}");
}
