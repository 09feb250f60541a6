//! The settings by which a plain `git fetch` or `git push` would move certain refs.

use gix::refspec::match_group::Item;
use gix::refspec::parse::Operation;
use gix::refspec::{MatchGroup, parse};

use super::Checkout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// A fetch would overwrite them.
    Fetch,
    /// A push would publish them.
    Push,
}

#[derive(Debug)]
pub struct Exposure {
    pub key: String,
    pub value: String,
    pub direction: Direction,
}

impl Checkout {
    /// The settings that reach any of `refs`, which are whole names.
    pub fn exposures(&self, refs: &[String]) -> Vec<Exposure> {
        let config = self.repository.config_snapshot();
        let mut exposures = Vec::new();
        for remote in self.remote_names() {
            let key = format!("remote.{remote}.mirror");
            if config.boolean(&key) == Some(true) {
                exposures.push(Exposure { key, value: "true".into(), direction: Direction::Push });
            }
            for (name, direction) in [("fetch", Direction::Fetch), ("push", Direction::Push)] {
                let key = format!("remote.{remote}.{name}");
                let specs = config.plumbing().strings(&key).unwrap_or_default();
                let specs: Vec<_> = specs.iter().map(ToString::to_string).collect();
                for place in reaching(&specs, direction, refs) {
                    let key = key.clone();
                    let value = specs[place].clone();
                    exposures.push(Exposure { key, value, direction });
                }
            }
        }
        exposures
    }
}

/// The places of those `specs` whose local side matches one of `refs` that no other excludes.
fn reaching(specs: &[String], direction: Direction, refs: &[String]) -> Vec<usize> {
    // gix matches only as for a fetch. A push is the same with our side as the source.
    let parsed = specs.iter().enumerate().filter_map(|(place, spec)| {
        Some((place, parse(spec.as_str().into(), Operation::Fetch).ok()?))
    });
    let (places, parsed): (Vec<_>, Vec<_>) = parsed.unzip();
    let items = refs.iter().map(|name| Item {
        full_ref_name: name.as_str().into(),
        target: None,
        object: None,
    });
    let group = MatchGroup::from_fetch_specs(parsed);
    let mut matched: Vec<_> = match direction {
        Direction::Fetch => {
            group.match_rhs(items).mappings.iter().map(|one| one.spec_index).collect()
        }
        Direction::Push => {
            group.match_lhs(items).mappings.iter().map(|one| one.spec_index).collect()
        }
    };
    matched.sort_unstable();
    matched.dedup();
    matched.into_iter().map(|index| places[index]).collect()
}
