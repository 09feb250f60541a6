//! `doctor` and `gc`.

use std::process::ExitCode;

use super::{Call, progress};
use crate::api::Packing;
use crate::doctor::Diagnosis;
use crate::error::Result;
use crate::setup::{self, Scope};

#[derive(clap::Args)]
#[command(after_help = "\
It reads every revision of everything, and exits 1 if a problem remains.

Examples:
  padlog doctor
  padlog doctor --fix")]
pub struct Doctor {
    /// Remove what killed commands left, and roll broken refs back to their last whole revision, or
    /// delete those that have none
    #[arg(long)]
    fix: bool,
}

impl Doctor {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        progress::answer(call, |api, progress| {
            let mut findings = api.doctor(self.fix, progress);
            let project = Scope { root: api.root().to_owned(), is_global: false };
            findings.extend(setup::inspect(
                api,
                &Vec::from_iter([project].into_iter().chain(Scope::home())),
            ));
            Ok(Diagnosis::from(findings))
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Objects are packed in the background as they are written, unless padlog.autoPack is false.

Example:
  padlog gc")]
pub struct Gc {
    /// Leave the refs as they are, as the background run does
    #[arg(long)]
    objects_only: bool,
}

impl Gc {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        progress::answer(call, |api, progress| {
            progress("packing", 0, 0);
            api.pack(if self.objects_only { Packing::Objects } else { Packing::ObjectsAndRefs })
        })
    }
}
