//! `fact`, `facts` and `forget`.

use std::process::ExitCode;

use super::input::{Secrets, Words};
use super::{Call, positive, prose};
use crate::error::{Code, Error, Result};
use crate::facts::{ConfirmRequest, FactRequest, FactsRequest, ForgetRequest, ShowRequest};
use crate::model::ids::ItemId;
use crate::model::limits;
use crate::workspace::Notice;

/// These would otherwise become a permanent fact, or the start of one.
const GUESSED_SUBCOMMANDS: [&str; 7] = ["add", "list", "ls", "show", "search", "rm", "help"];

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padlog fact \"AuthService validates callbacks\" --path 'src/auth/**' --cite src/auth/mod.rs:40-52
  padlog fact \"Callback validation moved to OAuthService\" --update 12
  padlog fact \"Tokens last an hour\" --cite src/auth/mod.rs --quote 'TOKEN_TTL ='
  padlog fact --show 12
  padlog fact --confirm 12 14")]
pub struct Fact {
    #[command(flatten)]
    words: Words,
    /// The file, directory or glob that it is about
    #[arg(long, value_name = "GLOB")]
    path: Option<String>,
    /// A tag; repeat it or use commas for more
    #[arg(long = "tag", value_name = "T", allow_hyphen_values = true, alias = "tags")]
    tags: Vec<String>,
    /// Show it in every status
    #[arg(long, overrides_with = "no_pin")]
    pin: bool,
    /// Do not inherit the pin in an update
    #[arg(long)]
    no_pin: bool,
    /// Pin it to these lines by their content; repeat it for more
    #[arg(long, value_name = "FILE[:FROM[-TO]]")]
    cite: Vec<String>,
    /// Find the lines of the cited file by their text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, requires = "cite")]
    quote: Option<String>,
    /// Print this fact with its history, the code as cited, and what has changed
    #[arg(long, value_name = "ID", conflicts_with_all = ["first", "from", "text", "path", "tags", "pin", "no_pin", "update", "cite", "confirm"])]
    show: Option<ItemId>,
    /// Supersede this fact, inheriting its path, tags and pin
    #[arg(long, value_name = "ID")]
    update: Option<ItemId>,
    /// Inherit nothing in an update
    #[arg(long, requires = "update")]
    no_inherit: bool,
    /// Say that these facts still hold, and pin their evidence where it is now
    #[arg(long, value_name = "ID", num_args = 1.., conflicts_with_all = ["first", "from", "text", "path", "tags", "pin", "no_pin", "update"])]
    confirm: Vec<ItemId>,
    #[command(flatten)]
    secrets: Secrets,
}

impl Fact {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self {
            words,
            path,
            tags,
            pin,
            no_pin,
            cite,
            quote,
            show,
            update,
            no_inherit,
            confirm,
            secrets,
        } = self;
        if let Some(id) = show {
            return call.answer(|api| api.show_fact(&ShowRequest { id }));
        }
        if confirm.len() > 1 && !cite.is_empty() {
            return Err(Error::new(
                Code::Usage,
                "--cite is for one fact",
                "confirm the facts one by one",
            ));
        }
        if !confirm.is_empty() {
            let request = |id| ConfirmRequest { id, cite: cite.clone(), quote: quote.clone() };
            return call.answer_each(confirm, |api, id| api.confirm_fact(&request(id)));
        }
        if let Some(word) = words.first().filter(|word| GUESSED_SUBCOMMANDS.contains(word)) {
            let hint = "record one with `padlog fact \"TEXT\"`, list them with `padlog facts`, see one with `padlog fact --show ID`, or retire one with `padlog forget`";
            return Err(Error::new(Code::Usage, format!("`fact` has no subcommand {word}"), hint));
        }
        let pin = (pin || no_pin).then_some(pin);
        let secrets = secrets.policy();
        let request = FactRequest {
            body: String::new(),
            path,
            tags,
            pin,
            cite,
            quote,
            update,
            keep_citations: Vec::new(),
            no_inherit,
            secrets,
        };
        words.into_input().answer(call, limits::FACT, |api, body| {
            api.add_fact(&FactRequest { body, ..request.clone() })
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  padlog facts oauth --path src/auth\n  padlog facts --stale")]
pub struct Facts {
    /// Words to look for in the text, tags and paths
    query: Vec<String>,
    /// Only facts that overlap this path or glob, and pinned ones that have no path
    #[arg(long, value_name = "GLOB")]
    path: Option<String>,
    /// Only facts with this tag
    #[arg(long = "tag", value_name = "T", allow_hyphen_values = true)]
    tags: Vec<String>,
    /// Include forgotten and superseded facts
    #[arg(long)]
    all: bool,
    /// Only facts whose cited code has changed or is missing, each with a short diff
    #[arg(long)]
    stale: bool,
    /// The same, and exit 1 if there is one
    #[arg(long)]
    check: bool,
    /// Show at most N [default: 20, or 100 with a filter]
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<usize>,
    /// Show all that match
    #[arg(long)]
    full: bool,
}

impl Facts {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let Self { query, path, tags, all, stale, check, limit, full } = self;
        let query = prose::optional(&query);
        let stale = stale || check;
        if query.as_deref().is_some_and(|word| ["list", "ls", "all"].contains(&word)) {
            call.ui.notify(&Notice::Hint(
                "that is taken as a word to look for; `padlog facts` alone lists the facts".into(),
            ));
        }
        let request = FactsRequest { query, path, tags, all, stale, limit, full };
        let (api, facts) = call.ask(|api| api.facts(&request))?;
        call.ui.show(&api, &facts)?;
        Ok(ExitCode::from(u8::from(check && !facts.items.is_empty())))
    }
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  padlog forget 17 \"the old provider was removed\"\n  padlog forget --undo 17"
)]
pub struct Forget {
    /// The fact's id or key
    id: ItemId,
    /// Why it no longer holds
    #[arg(required_unless_present = "undo", allow_hyphen_values = true, value_parser = prose::word)]
    reason: Option<String>,
    #[arg(hide = true)]
    more: Vec<String>,
    /// Bring a forgotten fact back
    #[arg(long, conflicts_with = "reason")]
    undo: bool,
    #[command(flatten)]
    secrets: Secrets,
}

impl Forget {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        call.answer(|api| match self.reason {
            Some(first) => {
                let reason = prose::join(first, &self.more);
                let secrets = self.secrets.policy();
                api.forget_fact(&ForgetRequest { id: self.id, reason, secrets })
            }
            None => api.restore_fact(&self.id),
        })
    }
}
