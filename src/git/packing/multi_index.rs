//! Mending a multi-pack-index that lists a pack which is gone, as padlog 0.2.0 could leave one.
//! `git fsck` fails beside it, and git will not replace it by itself.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use gix::odb::pack::multi_index;

use super::{Packer, packs};
use crate::error::{Code, Error, Result};
use crate::git::disk::{self, unless_missing};
use crate::git::failure::{At, WAIT_FOR_GIT};

const NAME: &str = "multi-pack-index";
const CHAIN: &str = "multi-pack-index.d/multi-pack-index-chain";

impl Packer<'_> {
    /// The packs that the multi-pack-index lists, and that are gone.
    pub fn lost_packs(&self) -> BTreeSet<PathBuf> {
        let folder = packs::folder(self.git_dir);
        let mut lost = listed_packs(&folder);
        lost.retain(|name| !folder.join(name).exists());
        // A repack replaces the index before it removes a pack, so a second look rules one out.
        &lost & &listed_packs(&folder)
    }

    /// Has git write the index anew. It holds nothing that the packs do not.
    pub fn rebuild_multi_pack_index(&self) -> Result<()> {
        let folder = packs::folder(self.git_dir);
        let mut files = disk::files_below(&folder);
        files.retain(|file| {
            file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(NAME))
        });
        let has_extension = |file: &Path, end: &str| file.extension().is_some_and(|own| own == end);
        if let Some(lock) = files.iter().find(|file| has_extension(file, "lock")) {
            let message = format!("git holds {}", lock.display());
            return Err(Error::new(Code::LockTimeout, message, WAIT_FOR_GIT));
        }
        // These two lead git to the rest, so they go first.
        for file in [folder.join(NAME), folder.join(CHAIN)].iter().chain(&files) {
            unless_missing(fs::remove_file(file)).at(file)?;
        }
        if !self.packs().is_empty() {
            self.git().run(&[NAME, "write", "--no-progress"])?;
        }
        Ok(())
    }
}

fn listed_packs(folder: &Path) -> BTreeSet<PathBuf> {
    let chain = fs::read_to_string(folder.join(CHAIN)).unwrap_or_default();
    let layers = chain.lines().map(|hash| folder.join(format!("{NAME}.d/{NAME}-{hash}.midx")));
    let files = layers.chain([folder.join(NAME)]);
    let indexes = files.filter_map(|file| multi_index::File::at(file, None).ok());
    let names = indexes.flat_map(|index| index.index_names().to_vec());
    names.map(|name| name.with_extension("pack")).collect()
}
