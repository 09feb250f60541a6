//! The order of flushes and renames, from a trace of the system calls.

use std::path::{Path, PathBuf};

use crate::sandbox::{Sandbox, fixture, has_strace};

#[derive(Debug, PartialEq)]
enum Call {
    Flush(PathBuf),
    Write(PathBuf),
    Rename(PathBuf, PathBuf),
    MakeDirectory(PathBuf),
}

fn parse(line: &str) -> Option<Call> {
    let (name, rest) = line.split_once('(').filter(|_| !line.contains(" = -1 "))?;
    let open_file = || Some(PathBuf::from(rest.split_once('<')?.1.split_once('>')?.0));
    let quoted: Vec<_> = rest.split('"').skip(1).step_by(2).map(PathBuf::from).collect();
    Some(match name {
        "fsync" | "fdatasync" => Call::Flush(open_file()?),
        "write" => Call::Write(open_file()?),
        "mkdir" | "mkdirat" => Call::MakeDirectory(quoted[0].clone()),
        _ => Call::Rename(quoted[0].clone(), quoted[1].clone()),
    })
}

/// Replays the trace on a disk that keeps only what was flushed. Returns how many refs moved.
fn check(calls: &[Call]) -> usize {
    let is_in = |path: &Path, folder: &str| path.to_str().unwrap().contains(folder);
    let is_durable_data = |path: &Path| is_in(path, "/objects/") || is_in(path, "/refs/");
    let (mut unflushed_files, mut unflushed_names) = (Vec::<&Path>::new(), Vec::<&Path>::new());
    let (mut objects, mut refs) = (0, 0);
    for call in calls {
        match call {
            Call::Write(file) if is_durable_data(file) => unflushed_files.push(file),
            Call::Write(file) if is_in(file, "pipe:") => {
                assert_eq!(
                    (&unflushed_files, &unflushed_names),
                    (&vec![], &vec![]),
                    "answered too early"
                );
            }
            Call::Flush(path) => {
                unflushed_files.retain(|file| file != path);
                unflushed_names.retain(|name| name.parent() != Some(path));
            }
            Call::MakeDirectory(directory) if is_durable_data(directory) => {
                unflushed_names.push(directory)
            }
            Call::Rename(from, to) if is_durable_data(to) => {
                assert!(
                    !unflushed_files.contains(&&**from),
                    "{to:?} was named before it was flushed"
                );
                if to.extension().is_some_and(|end| end == "lock") {
                    continue;
                } else if is_in(to, "/refs/") {
                    let pending = unflushed_names
                        .iter()
                        .chain(&unflushed_files)
                        .find(|path| is_in(path, "/objects/"));
                    assert_eq!(pending, None, "{to:?} moved before its objects were durable");
                    assert!(objects >= 3);
                    refs += 1;
                } else {
                    objects += 1;
                }
                unflushed_names.push(to);
            }
            _ => {}
        }
    }
    assert_eq!((unflushed_files, unflushed_names), (vec![], vec![]), "exited too early");
    refs
}

fn trace(repo: &Sandbox, command: &str) -> Vec<Call> {
    let calls = "trace=write,fsync,fdatasync,?rename,?renameat,?renameat2,?mkdir,?mkdirat";
    repo.traced(&["-y", "-e", calls], command).ok();
    std::fs::read_to_string(repo.beside("trace")).unwrap().lines().filter_map(parse).collect()
}

#[test]
fn objects_are_durable_before_the_ref_and_the_ref_before_the_answer() {
    if !has_strace() {
        return;
    }
    let repo = Sandbox::new();
    let import = format!("import zagens '{}'", fixture("zagens"));
    for repo in [repo.clone(), repo.with("PADLOG_STORE", repo.beside("store.git"))] {
        for command in [
            "pad create Plan",
            "pad append 1 --text more",
            "fact one",
            "journal add plan one",
            "journal archive",
            "audit init --area a=.",
            "audit append --area a --kind meta --claim one",
            &import,
        ] {
            assert_eq!(check(&trace(&repo, command)), 1, "{command}");
        }
    }
}

#[test]
fn the_check_fails_without_any_one_flush() {
    if !has_strace() {
        return;
    }
    let repo = Sandbox::with_plan();
    let mut calls = trace(&repo, "pad append 1 --text more");
    for place in 0..calls.len() {
        if matches!(calls[place], Call::Flush(_)) {
            let flush = calls.remove(place);
            assert!(std::panic::catch_unwind(|| check(&calls)).is_err(), "{flush:?} is not needed");
            calls.insert(place, flush);
        }
    }
}
