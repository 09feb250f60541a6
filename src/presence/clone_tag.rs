//! What tells this clone's sessions from those of the same name elsewhere.

use std::fs;
use std::io::Write;

use super::Presence;
use crate::error::Result;
use crate::git::failure::At;
use crate::git::lock::Lock;

const FILE: &str = "clone";

impl Presence {
    pub fn clone_tag(&self) -> Option<String> {
        fs::read_to_string(self.folder.join(FILE))
            .ok()
            .filter(|tag| !tag.is_empty() && tag.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }

    /// Plans will name the tag for good, so it is flushed.
    pub fn save_clone_tag(&self, _: &Lock, tag: &str) -> Result<()> {
        let path = self.folder.join(FILE);
        let fill =
            |file: &mut fs::File| file.write_all(tag.as_bytes()).and_then(|()| file.sync_all());
        self.disk.replace(&path, fill).at(&path)
    }
}
