//! Which files HEAD has. Asking this costs far less than asking the file system.

use crate::cache::Cache;
use crate::checkout::Checkout;

/// The checksums of the paths, sorted.
pub struct FileSet(Vec<[u8; 4]>);

impl FileSet {
    pub fn committed(checkout: &Checkout, cache: &Cache) -> Self {
        let derive = |commit| {
            let mut files: Vec<_> =
                checkout.files_of(commit)?.iter().map(|path| checksum(path)).collect();
            files.sort_unstable();
            Ok(files.into_flattened())
        };
        let worktree = crc32fast::hash(checkout.root.as_os_str().as_encoded_bytes());
        let mut files = Vec::new();
        let head = checkout.head().commit;
        let failures =
            cache.by_object(&format!("files-{worktree:x}"), head.as_slice(), derive, |_, bytes| {
                files = bytes.as_chunks().0.to_vec();
            });
        failures.into_iter().for_each(|(_, failure)| checkout.report(failure));
        Self(files)
    }

    pub fn has(&self, path: &str) -> bool {
        let wanted = u32::from_be_bytes(checksum(path));
        self.0.binary_search_by_key(&wanted, |bytes| u32::from_be_bytes(*bytes)).is_ok()
    }
}

fn checksum(path: &str) -> [u8; 4] {
    crc32fast::hash(path.as_bytes()).to_be_bytes()
}
