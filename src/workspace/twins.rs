//! Ids that two clones both minted. A bare one means the item that this clone knew first.

use std::fmt::Display;

use super::Workspace;
use crate::error::Result;
use crate::model::{ids, text};

const SHOWN: usize = 10;

/// An item's key, and words to know it by.
pub type Twin<'t> = (String, &'t str);

impl Workspace {
    /// Takes the one of `twins` at the place `first`, or refuses if none was known first.
    pub fn choose_twin(
        &self,
        noun: &str,
        id: impl Display,
        mut twins: Vec<Twin<'_>>,
        first: Option<usize>,
    ) -> Result<usize> {
        let Some(place) = first else { return Err(ids::ambiguous(id, noun, twins.into_iter())) };
        let (own, _) = twins.remove(place);
        self.warn_of_twins(noun, id, &own, &twins);
        Ok(place)
    }

    /// Says that a bare id was taken for the key `own`, if it has `twins`.
    pub fn warn_of_twins(&self, noun: &str, id: impl Display, own: &str, twins: &[Twin<'_>]) {
        let named = |(key, about): &Twin<'_>| format!("{key} \"{}\"", text::abbreviate(about, 40));
        let mut others: Vec<_> = twins.iter().take(SHOWN).map(named).collect();
        if twins.len() > SHOWN {
            others.push(format!("{} more", twins.len() - SHOWN));
        }
        if !others.is_empty() {
            self.warn(format!(
                "{noun} {id} here is {own}, which this clone knew first; elsewhere it may be {}",
                others.join(", ")
            ));
        }
    }
}
