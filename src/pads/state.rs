//! Refusals that come from a pad's state.

use crate::error::{Code, Error, Result, advice, command};
use crate::model::pad::State;
use crate::store::pads::StoredPad;

pub fn require_active(tip: &StoredPad) -> Result<()> {
    match tip.pad.header.state {
        State::Active => Ok(()),
        _ => Err(wrong_state(tip, "only active pads can be written")),
    }
}

pub fn wrong_state(tip: &StoredPad, consequence: &str) -> Error {
    let id = &tip.id;
    let moving = |action| {
        command(format!("pad {action} {id}"), format!("pad_move(id: {id}, action: {action})"))
    };
    let (state, hint) = match tip.pad.header.state {
        State::Active => ("active", advice!["it is writable as it is"]),
        State::Archived => ("archived", advice!["make it active with ", moving("restore")]),
        State::Trash => ("in the trash", advice!["get it back with ", moving("recover")]),
    };
    Error::new(Code::WrongState, format!("pad {id} is {state}, and {consequence}"), hint)
}
