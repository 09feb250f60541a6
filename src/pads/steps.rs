//! The next steps that hints about a pad name.

use std::fmt::Display;

use crate::error::{Advice, command};

pub fn read(id: impl Display, at: Option<impl Display>) -> Advice {
    match at {
        Some(at) => {
            command(format!("pad read {id} --at {at}"), format!("pad_read(id: {id}, at: {at})"))
        }
        None => read_newest(id),
    }
}

pub fn read_newest(id: impl Display) -> Advice {
    command(format!("pad read {id}"), format!("pad_read(id: {id})"))
}

pub fn history(id: impl Display) -> Advice {
    command(format!("pad history {id}"), format!("pad_history(id: {id})"))
}

/// `range` is what follows the id on the command line.
pub fn diff(id: impl Display, range: &str) -> Advice {
    command(
        format!("pad diff {id} {range}"),
        format!("pad_history(id: {id}, patch: true, full: true)"),
    )
}
