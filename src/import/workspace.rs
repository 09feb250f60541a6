//! The template `workspace_audit`: areas such that each tracked file is in exactly one.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::records::invalid;
use crate::error::Result;
use crate::model::audit::{Area, FileRange};
use crate::model::pattern::{self, Pattern};
use crate::model::words::fold;

/// More source files than this make an area too large for one worker's turn.
const MOST_SOURCES: usize = 20;
/// A subdirectory with fewer stays with its parent.
const FEWEST_SOURCES: usize = 4;

const MANIFESTS: &str = "Cargo.toml package.json go.mod pyproject.toml setup.py pom.xml build.gradle \
    build.gradle.kts Gemfile composer.json mix.exs Package.swift pubspec.yaml";
const SOURCE_EXTENSIONS: &str = "rs c h cc cpp cxx hpp go py js jsx mjs cjs ts tsx vue svelte java kt \
    scala rb php cs swift m mm ex exs erl hs ml lua dart zig sh sql";

/// `files` are the tracked ones, sorted. `cargo_toml` is the root's, if it has one.
pub fn areas(files: &[String], cargo_toml: Option<&str>) -> Result<Vec<Area>> {
    let holding = |is_manifest: &dyn Fn(&str) -> bool| -> BTreeSet<&str> {
        let split = files.iter().map(|file| file.rsplit_once('/').unwrap_or(("", file)));
        split.filter(|(_, name)| is_manifest(name)).map(|(directory, _)| directory).collect()
    };
    let members = cargo_toml
        .map(|manifest| cargo_members(manifest, holding(&|name| name == "Cargo.toml")))
        .transpose()?;
    let mut units = members.flatten().unwrap_or_else(|| {
        holding(&|name| MANIFESTS.split_whitespace().any(|known| known == name))
    });
    if units.is_empty() {
        units = files.iter().filter_map(|file| Some(file.split_once('/')?.0)).collect();
    }
    units.insert("");

    let mut owned: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for file in files {
        let unit = ancestors(file).find(|directory| units.contains(directory));
        owned.entry(unit.unwrap_or_default()).or_default().push(file);
    }
    let mut parts = BTreeMap::new();
    for (unit, files) in owned {
        split(unit, files, &mut parts);
    }

    let mut excluded: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for directory in parts.keys() {
        if let Some(outer) = ancestors(directory).find(|outer| parts.contains_key(outer)) {
            excluded.entry(outer).or_default().push((*directory).to_owned());
        }
    }
    let mut taken = HashSet::new();
    let mut areas = Vec::new();
    for (directory, files) in &parts {
        let path = if directory.is_empty() { pattern::ROOT } else { directory };
        for range in slices(files) {
            let exclude = excluded.get(directory).cloned().unwrap_or_default();
            areas.push(Area {
                id: unused_id(directory, &mut taken),
                path: path.to_owned(),
                exclude,
                range,
                ..Area::default()
            });
        }
    }
    Ok(areas)
}

/// The workspace's members among `crates`, or `None` if the manifest has no workspace.
fn cargo_members<'f>(
    manifest: &str,
    mut crates: BTreeSet<&'f str>,
) -> Result<Option<BTreeSet<&'f str>>> {
    let manifest: toml_edit::DocumentMut =
        manifest.parse().map_err(|error: toml_edit::TomlError| {
            invalid(format!("Cargo.toml is not valid TOML: {}", error.to_string().trim_end()))
        })?;
    let Some(workspace) = manifest.get("workspace") else { return Ok(None) };
    let list = |key: &str| -> Vec<&str> {
        let entries = workspace.get(key).and_then(|list| list.as_array()).into_iter().flatten();
        entries
            .filter_map(|entry| {
                Some(entry.as_str()?.trim_start_matches("./").trim_end_matches('/'))
            })
            .collect()
    };
    let (members, exclude) = (list("members"), list("exclude"));
    let is_matched = |member: &str, directory: &str| {
        Pattern::new(member.to_owned(), None, false).is_ok_and(|glob| glob.matches_glob(directory))
    };
    // As in Cargo, a member that is named outright is never excluded.
    crates.retain(|directory| {
        members.contains(directory)
            || (members.iter().any(|member| is_matched(member, directory))
                && !exclude.iter().any(|excluded| pattern::contains(excluded, directory)))
    });
    Ok(Some(crates))
}

/// The directories above `path`, nearest first, ending with the root as `""`.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain((!path.is_empty()).then_some(""))
}

fn sources<'f>(files: &[&'f str]) -> Vec<&'f str> {
    let is_source = |file: &&str| {
        file.rsplit_once('.').is_some_and(|(_, extension)| {
            SOURCE_EXTENSIONS.split_whitespace().any(|known| known == extension)
        })
    };
    files.iter().copied().filter(is_source).collect()
}

/// Gives the larger subdirectories of a large `directory` parts of their own.
fn split<'f>(
    directory: &'f str,
    mut files: Vec<&'f str>,
    parts: &mut BTreeMap<&'f str, Vec<&'f str>>,
) {
    if sources(&files).len() > MOST_SOURCES {
        let start = if directory.is_empty() { 0 } else { directory.len() + 1 };
        let child = |file: &'f str| file[start..].find('/').map(|end| &file[..start + end]);
        let mut rest = Vec::new();
        for group in files.chunk_by(|one, other| child(one) == child(other)) {
            match child(group[0]).filter(|_| sources(group).len() >= FEWEST_SOURCES) {
                Some(child) => split(child, group.to_vec(), parts),
                None => rest.extend(group),
            }
        }
        files = rest;
    }
    if !files.is_empty() {
        parts.insert(directory, files);
    }
}

/// Even slices of a part that is still too large, or else `[None]`.
fn slices(files: &[&str]) -> Vec<Option<FileRange>> {
    let sources = sources(files);
    let count = sources.len().div_ceil(MOST_SOURCES);
    if count <= 1 {
        return vec![None];
    }
    let edge = |slice: usize| {
        (1..count).contains(&slice).then(|| sources[slice * sources.len() / count].to_owned())
    };
    (0..count).map(|slice| Some(FileRange { from: edge(slice), before: edge(slice + 1) })).collect()
}

fn unused_id(directory: &str, taken: &mut HashSet<String>) -> String {
    let folded = fold(directory);
    let words: Vec<_> =
        folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = if words.is_empty() {
        "workspace".to_owned()
    } else {
        words.join("-").chars().take(120).collect()
    };
    let mut ids = std::iter::once(stem.clone()).chain((2..).map(|n| format!("{stem}-{n}")));
    ids.find(|id| taken.insert(id.clone())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn paths(files: &str, cargo_toml: Option<&str>) -> Vec<String> {
        let files: BTreeSet<_> = files.split(' ').map(str::to_owned).collect();
        areas(&Vec::from_iter(files), cargo_toml)
            .unwrap()
            .into_iter()
            .map(|area| area.path)
            .collect()
    }

    #[test]
    fn units_are_members_then_packages_then_directories() {
        let files = "Cargo.toml src/main.rs crates/a/Cargo.toml crates/a/fuzz/Cargo.toml crates/old/Cargo.toml web/package.json";
        let workspace =
            "[package]\n[workspace]\nmembers = ['crates/*/']\nexclude = ['./crates/old']";
        assert_eq!(paths(files, Some(workspace)), [".", "crates/a"]);
        assert_eq!(
            paths(files, Some("[package]")),
            [".", "crates/a", "crates/a/fuzz", "crates/old", "web"]
        );
        assert_eq!(paths("docs/a.md lib/b/c.py", None), ["docs", "lib"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_file_is_in_exactly_one_small_area(
            files in prop::collection::btree_set("((a|a-b|A|\\[id\\]|b\\*)/){0,3}([a-h]{1,2}\\.(rs|rs|md)|go\\.mod)", 1..150),
        ) {
            let files = Vec::from_iter(files);
            let mut owners = vec![0; files.len()];
            for area in areas(&files, None).unwrap() {
                let own: Vec<_> = area.files_among(&files).inspect(|place| owners[*place] += 1).map(|place| &*files[place]).collect();
                prop_assert!(!own.is_empty() && sources(&own).len() <= MOST_SOURCES, "{:?}", area);
            }
            prop_assert_eq!(owners, vec![1; files.len()]);
        }
    }
}
