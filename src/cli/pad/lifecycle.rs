//! `pad archive`, `restore`, `trash` and `recover`.

use std::process::ExitCode;

use super::Seen;
use crate::api::pad::TransitionRequest;
use crate::cli::Call;
use crate::cli::input::Secrets;
use crate::error::Result;
use crate::model::pad::Transition;

#[derive(clap::Args)]
pub struct Move {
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
        let Seen { id, revision } = self.seen;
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
