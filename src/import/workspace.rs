//! The template `workspace_audit`: areas such that each tracked file is in exactly one.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::records::invalid;
use crate::error::Result;
use crate::model::audit::{Area, FileRange, MOST_AREAS};
use crate::model::pattern::{self, Glob, ancestors};
use crate::model::words::fold;

/// More source files than this make an area too large for one worker's turn.
const MOST_SOURCES: usize = 20;

const MANIFESTS: &str = "Cargo.toml package.json go.mod pyproject.toml setup.py pom.xml build.gradle \
    build.gradle.kts Gemfile composer.json mix.exs Package.swift pubspec.yaml";
/// Nobody reads these, so they do not count towards an area's size.
const UNREAD_EXTENSIONS: &str = "png jpg jpeg gif webp ico svg bmp mp3 mp4 wav ogg webm mov ttf otf \
    woff woff2 eot zip gz xz tar jar bin wasm so a o exe dll lock snap";

type Parts<'f> = BTreeMap<&'f str, Vec<&'f str>>;

/// `files` are the tracked ones, sorted. `cargo_toml` is the root's, if it has one.
pub fn areas(files: &[String], cargo_toml: Option<&str>) -> Result<Vec<Area>> {
    let holding = |is_manifest: &dyn Fn(&str) -> bool| -> BTreeSet<&str> {
        let split = files.iter().map(|file| file.rsplit_once('/').unwrap_or(("", file)));
        split.filter(|(_, name)| is_manifest(name)).map(|(directory, _)| directory).collect()
    };
    let members = cargo_toml
        .map(|manifest| cargo_members(manifest, holding(&|name| name == "Cargo.toml")))
        .transpose()?;
    let mut units = members.flatten().unwrap_or_else(|| holding(&is_manifest));
    if units.is_empty() {
        units = files.iter().filter_map(|file| Some(file.split_once('/')?.0)).collect();
    }
    let mut most = MOST_SOURCES;
    loop {
        let owned = by_unit(files, &units);
        let mut parts = Parts::new();
        for (unit, files) in &owned {
            split(unit, files.clone(), most, &mut parts);
        }
        let areas = areas_of(&parts, most);
        // Half the limit, which leaves room to add areas.
        if areas.len() <= MOST_AREAS / 2 {
            return Ok(areas);
        }
        most *= 2;
        units.retain(|unit| owned.get(unit).is_some_and(|files| deserves_an_area(files, most)));
    }
}

fn by_unit<'f>(files: &'f [String], units: &BTreeSet<&str>) -> Parts<'f> {
    let mut owned = Parts::new();
    for file in files {
        let unit = ancestors(file).find(|directory| units.contains(directory));
        owned.entry(unit.unwrap_or_default()).or_default().push(file);
    }
    owned
}

fn areas_of(parts: &Parts<'_>, most: usize) -> Vec<Area> {
    let mut inner = Parts::new();
    for directory in parts.keys() {
        if let Some(outer) = ancestors(directory).find(|outer| parts.contains_key(outer)) {
            inner.entry(outer).or_default().push(directory);
        }
    }
    let mut ids = Ids::default();
    let mut areas = Vec::new();
    for (directory, files) in parts {
        let path = if directory.is_empty() { pattern::ROOT } else { directory };
        for range in slices(files, most) {
            let exclude = inner.get(directory).into_iter().flatten();
            let exclude =
                exclude.filter(|inner| range.as_ref().is_none_or(|range| reaches(range, inner)));
            areas.push(Area {
                id: ids.next_for(directory),
                path: path.to_owned(),
                exclude: exclude.map(|inner| (*inner).to_owned()).collect(),
                range,
                ..Area::default()
            });
        }
    }
    areas
}

/// Whether a file below `directory` could lie in `range`.
fn reaches(FileRange { from, before }: &FileRange, directory: &str) -> bool {
    from.as_deref().is_none_or(|from| from < directory || from.starts_with(directory))
        && before.as_deref().is_none_or(|before| directory < before)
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
    let members = list("members");
    let exclude = list("exclude");
    let is_matched = |member: &str, directory: &str| {
        Glob::parse(member).is_ok_and(|glob| glob.matches(directory))
    };
    // As in Cargo, a member that is named outright is never excluded.
    crates.retain(|directory| {
        members.contains(directory)
            || (members.iter().any(|member| is_matched(member, directory))
                && !exclude.iter().any(|excluded| pattern::contains(excluded, directory)))
    });
    Ok(Some(crates))
}

fn is_manifest(name: &str) -> bool {
    MANIFESTS.split_whitespace().any(|known| known == name)
}

/// The files that a reviewer reads: code and documents alike.
fn sources<'f>(files: &[&'f str]) -> Vec<&'f str> {
    let unread: Vec<_> = UNREAD_EXTENSIONS.split_whitespace().collect();
    let is_source = |file: &&str| {
        let name = file.rsplit('/').next().unwrap_or(file);
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        !is_manifest(name) && !unread.iter().any(|known| known.eq_ignore_ascii_case(extension))
    };
    files.iter().copied().filter(is_source).collect()
}

/// A subdirectory with few files stays with its parent.
fn deserves_an_area(files: &[&str], most: usize) -> bool {
    sources(files).len() >= most / 5
}

/// Gives the larger subdirectories of a large `directory` parts of their own.
fn split<'f>(directory: &'f str, mut files: Vec<&'f str>, most: usize, parts: &mut Parts<'f>) {
    if sources(&files).len() > most {
        let start = if directory.is_empty() { 0 } else { directory.len() + 1 };
        let child = |file: &'f str| file[start..].find('/').map(|end| &file[..start + end]);
        let mut rest = Vec::new();
        for group in files.chunk_by(|one, other| child(one) == child(other)) {
            match child(group[0]).filter(|_| deserves_an_area(group, most)) {
                Some(child) => split(child, group.to_vec(), most, parts),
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
fn slices(files: &[&str], most: usize) -> Vec<Option<FileRange>> {
    let sources = sources(files);
    let count = sources.len().div_ceil(most);
    if count <= 1 {
        return vec![None];
    }
    let edge = |slice: usize| {
        (1..count).contains(&slice).then(|| sources[slice * sources.len() / count].to_owned())
    };
    (0..count).map(|slice| Some(FileRange { from: edge(slice), before: edge(slice + 1) })).collect()
}

#[derive(Default)]
struct Ids {
    taken: HashSet<String>,
    uses: HashMap<String, usize>,
}

impl Ids {
    fn next_for(&mut self, directory: &str) -> String {
        let folded = fold(directory);
        let words: Vec<_> =
            folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let stem = if words.is_empty() {
            "workspace".to_owned()
        } else {
            words.join("-").chars().take(120).collect()
        };
        let uses = self.uses.entry(stem.clone()).or_default();
        loop {
            *uses += 1;
            let id = if *uses == 1 { stem.clone() } else { format!("{stem}-{uses}") };
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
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

    #[test]
    fn a_huge_repository_gets_larger_areas() {
        let packages = (0..6_000).map(|n| format!("p{n:04}/package.json"));
        let code = (0..6_000).map(|n| format!("p{n:04}/index.js"));
        let files = Vec::from_iter(BTreeSet::from_iter(packages.chain(code)));
        let areas = areas(&files, None).unwrap();
        assert_eq!(areas.len(), 150);
        assert_eq!(areas.iter().flat_map(|area| area.files_among(&files)).count(), files.len());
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
