//! What `deinit` cannot tell from the files alone: that an empty file, directory or JSON
//! container was the user's before `init` filled it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::digest::sha256;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub files: BTreeMap<PathBuf, Patch>,
    pub directories: BTreeSet<PathBuf>,
}

/// Turns a file with our parts taken out back into the user's original.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    applies_to: String,
    start: usize,
    end: usize,
    text: String,
}

impl Patch {
    pub fn between(stripped: &str, original: &str) -> Self {
        let same = |pairs: &mut dyn Iterator<Item = (char, char)>| {
            pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
        };
        let start = same(&mut stripped.chars().zip(original.chars()));
        let tail = same(&mut stripped[start..].chars().rev().zip(original[start..].chars().rev()));
        Self {
            applies_to: sha256(stripped.as_bytes()),
            start,
            end: stripped.len() - tail,
            text: original[start..original.len() - tail].to_owned(),
        }
    }

    /// `None` if the user has changed the file since.
    pub fn apply(&self, stripped: &str) -> Option<String> {
        let stripped = Some(stripped).filter(|text| sha256(text.as_bytes()) == self.applies_to)?;
        Some([stripped.get(..self.start)?, &self.text, stripped.get(self.end..)?].concat())
    }
}

/// Losing a receipt costs at most an empty container, so neither of these fails.
impl Receipt {
    pub fn load(path: &Path) -> Self {
        serde_json::from_slice(&fs::read(path).unwrap_or_default()).unwrap_or_default()
    }

    pub fn save(&self, path: &Path) {
        if *self != Self::default() {
            let _ = super::file::write(path, &serde_json::to_string(self).unwrap_or_default());
        } else if fs::remove_file(path).is_ok() {
            let _ = path.ancestors().skip(1).take(3).try_for_each(fs::remove_dir);
        }
    }
}
