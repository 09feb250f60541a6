//! A pad and its lifecycle.

use jiff::Timestamp;

use super::keyword::keywords;

keywords! {
    State, "state" {
        Active = "active",
        Archived = "archived",
        Trash = "trash" | "trashed",
    }
}

keywords! {
    /// Which pads a listing shows.
    #[derive(Default)]
    StateFilter, "state" {
        #[default]
        Active = "active",
        Archived = "archived",
        Trash = "trash" | "trashed",
        All = "all",
    }
}

impl StateFilter {
    pub fn admits(self, state: State) -> bool {
        match self {
            Self::Active => state == State::Active,
            Self::Archived => state == State::Archived,
            Self::Trash => state == State::Trash,
            Self::All => true,
        }
    }
}

keywords! {
    Transition, "action" {
        Archive = "archive",
        Restore = "restore",
        Trash = "trash",
        Recover = "recover",
    }
}

/// All of a pad but its body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub uid: String,
    pub title: String,
    pub state: State,
    /// While in the trash, the state that `recover` returns to.
    pub previous_state: Option<State>,
    pub created_at: Timestamp,
    /// A sync left both sides of a collision in the body, and its markers are still there.
    pub conflicted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pad {
    pub header: Header,
    pub body: String,
}

impl Header {
    /// The header after `transition`, or `None` if the present state does not allow it.
    pub fn after(&self, transition: Transition) -> Option<Self> {
        let (state, previous_state) = match (transition, self.state) {
            (Transition::Archive, State::Active) => (State::Archived, None),
            (Transition::Restore, State::Archived) => (State::Active, None),
            (Transition::Trash, from @ (State::Active | State::Archived)) => {
                (State::Trash, Some(from))
            }
            (Transition::Recover, State::Trash) => {
                (self.previous_state.unwrap_or(State::Active), None)
            }
            _ => return None,
        };
        Some(Self { state, previous_state, ..self.clone() })
    }
}
