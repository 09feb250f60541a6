//! `pad archive`, `restore`, `trash` and `recover`.

use std::process::ExitCode;

use super::Seen;
use crate::cli::Call;
use crate::cli::input::Secrets;
use crate::error::Result;
use crate::model::ids::ItemId;
use crate::model::pad::Transition;
use crate::pads::TransitionRequest;

#[derive(clap::Args)]
pub struct Move {
    /// The pad's id or key
    id: ItemId,
    #[command(flatten)]
    seen: Seen,
    /// Why, for the history
    #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
    reason: Option<String>,
    #[command(flatten)]
    secrets: Secrets,
}

impl Move {
    pub fn run(self, call: &Call, transition: Transition) -> Result<ExitCode> {
        let id = self.id;
        let revision = self.seen.revision;
        call.answer(|api| {
            api.move_pad(&TransitionRequest {
                id,
                revision,
                transition,
                reason: self.reason,
                secrets: self.secrets.policy(),
            })
        })
    }
}
