//! `next`.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::Call;
use crate::error::Result;
use crate::model::duration;
use crate::model::ids::ItemId;
use crate::work::NextRequest;

const PAUSE: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
#[command(after_help = "\
An item is ready once the code of what it comes after is in your checkout. It exits 1 if none is.

Examples:
  padlog next
  padlog next 3 --item F2
  padlog next --list")]
pub struct Next {
    /// The pad with the task list [default: yours, or else the one in use]
    pad: Option<ItemId>,
    /// This item: its id, or a unique part of its text
    #[arg(long, allow_hyphen_values = true)]
    item: Option<String>,
    /// Show every item's state, and take none
    #[arg(long, conflicts_with_all = ["drop", "wait"])]
    list: bool,
    /// Give your item back
    #[arg(long, conflicts_with = "wait")]
    drop: bool,
    /// Take an item as soon as one is ready, for up to this long
    #[arg(long, value_name = "TIME", value_parser = duration::parse, num_args = 0..=1, default_missing_value = "10m")]
    wait: Option<Duration>,
    /// List more than 200 items
    #[arg(long, requires = "list")]
    full: bool,
}

impl Next {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { pad, item, list, drop, wait, full } = self;
        // A program that asks for JSON wants the whole plan.
        let request = NextRequest { pad, item, list, drop, full: full || call.ui.json };
        let started = Instant::now();
        loop {
            let (api, next) = call.ask(|api| api.next_item(&request))?;
            let left = wait.unwrap_or_default().saturating_sub(started.elapsed());
            if left.is_zero() || !next.is_worth_waiting() {
                return call.ui.show(&api, &next);
            }
            std::thread::sleep(left.min(PAUSE));
        }
    }
}
