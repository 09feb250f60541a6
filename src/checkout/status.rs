//! What `git status` says of a working tree.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use crate::error::Result;
use crate::git::Git;
use crate::model::collision::Change;

pub struct Entry {
    pub path: PathBuf,
    pub change: Change,
    pub is_tracked: bool,
    pub is_unmerged: bool,
    /// The index has a version of its own, which is neither HEAD's nor the one on disk.
    pub is_staged_otherwise: bool,
    pub renamed_from: Option<PathBuf>,
}

/// Lists each changed or untracked file. `options` say what becomes of renames and submodules.
pub fn read(git: Git, options: &[&str]) -> Result<Vec<Entry>> {
    let arguments = [&["status", "--porcelain", "-z", "--untracked-files=all"], options].concat();
    Ok(parse(&git.run_for_bytes(&arguments)?))
}

fn parse(printed: &[u8]) -> Vec<Entry> {
    let path_of = |name: &[u8]| PathBuf::from(OsStr::from_bytes(name));
    let mut fields = printed.split(|byte| *byte == 0);
    let mut entries = Vec::new();
    while let Some((code, name)) = fields.next().and_then(|field| field.split_at_checked(3)) {
        let has = |letter: u8| code.contains(&letter);
        let source = if has(b'R') || has(b'C') { fields.next() } else { None };
        let change = match code {
            // One side of a conflict deleted it, and the other side's file is still there.
            b"UD " | b"DU " => Change::Modified,
            _ if has(b'D') => Change::Deleted,
            _ if has(b'A') || has(b'?') => Change::Added,
            _ => Change::Modified,
        };
        let renamed_from = source.filter(|_| has(b'R')).map(path_of);
        entries.push(Entry {
            path: path_of(name),
            change,
            is_tracked: !has(b'?'),
            is_unmerged: has(b'U') || matches!(code, b"AA " | b"DD "),
            is_staged_otherwise: matches!(code, [b'M' | b'A', b'M' | b'D', _]),
            renamed_from,
        });
    }
    entries
}
