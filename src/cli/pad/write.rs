//! `pad create`, `append`, `edit-section`, `replace` and `rename`.

use std::process::ExitCode;

use super::{Mergeable, Named, Which};
use crate::api::Api;
use crate::cli::input::{Secrets, TextInput};
use crate::cli::{Call, prose};
use crate::error::Result;
use crate::model::ids::ItemId;
use crate::model::limits;
use crate::pads::{CreateRequest, RenameRequest, TextRequest, Written};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  padlog pad create \"OAuth rollout\" --from plan.md
  printf '# Goal\\n\\n# Decisions\\n' | padlog pad create \"OAuth rollout\"")]
pub struct Create {
    /// One line of at most 200 characters
    #[arg(allow_hyphen_values = true, value_parser = prose::word)]
    title: String,
    #[command(flatten)]
    input: TextInput,
    #[command(flatten)]
    secrets: Secrets,
}

impl Create {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let create = |api: &Api, text| {
            api.create_pad(&CreateRequest {
                title: self.title.clone(),
                text,
                secrets: self.secrets.policy(),
            })
        };
        self.input.or_empty().answer(call, limits::PAD, create)
    }
}

#[derive(clap::Args)]
struct NewText {
    #[command(flatten)]
    target: Mergeable,
    #[command(flatten)]
    input: TextInput,
    #[command(flatten)]
    secrets: Secrets,
}

/// The parts of a [`TextRequest`] that differ between commands.
#[derive(Default)]
struct Place {
    id: Option<ItemId>,
    section: Option<String>,
    create: bool,
    allow_empty: bool,
}

impl NewText {
    fn write(
        self,
        call: &Call,
        place: Place,
        write: fn(&Api, &TextRequest) -> Result<Written>,
    ) -> Result<ExitCode> {
        let Place { id, section, create, allow_empty } = place;
        let target = self.target.of(id);
        let secrets = self.secrets.policy();
        self.input.answer(call, limits::PAD, |api, text| {
            let target = target.clone();
            let section = section.clone();
            write(
                api,
                &TextRequest {
                    target,
                    section,
                    text,
                    create,
                    allow_empty,
                    text_only: false,
                    secrets,
                },
            )
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
An append overwrites nothing, so it needs no --revision.

Examples:
  padlog pad append 7 --section Findings --text \"- Tokens last one hour.\"
  padlog pad append 7 --section \"API > Risks\" --create --from risks.md")]
pub struct Append {
    #[command(flatten)]
    pad: Which,
    #[command(flatten)]
    new: NewText,
    /// Add to the end of this section
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    section: Option<String>,
    /// Add the section if it is missing
    #[arg(long, requires = "section")]
    create: bool,
}

impl Append {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        self.new.write(
            call,
            Place {
                id: self.pad.id(),
                section: self.section,
                create: self.create,
                allow_empty: false,
            },
            Api::append_to_pad,
        )
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Needs --revision. The heading stays; its subsections are replaced too.

Examples:
  padlog pad edit-section 7 Decisions --text \"Use PKCE.\" --revision 12
  padlog pad edit-section 7 Findings --from findings.md --revision 12 --merge")]
pub struct EditSection {
    #[command(flatten)]
    pad: Named,
    #[command(flatten)]
    new: NewText,
    /// The heading's text, or a selector from `pad read --headings`
    #[arg(allow_hyphen_values = true, value_parser = prose::word, required_unless_present = "named_section")]
    section: Option<String>,
    /// The same, spelled as `append` and `read` take it
    #[arg(
        long = "section",
        value_name = "S",
        allow_hyphen_values = true,
        conflicts_with = "section"
    )]
    named_section: Option<String>,
    /// Add the section if it is missing
    #[arg(long)]
    create: bool,
    /// Let empty input erase the section's content
    #[arg(long)]
    allow_empty: bool,
}

impl EditSection {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let place = Place {
            id: self.pad.id.0,
            section: self.section.or(self.named_section),
            create: self.create,
            allow_empty: self.allow_empty,
        };
        self.new.write(call, place, Api::replace_in_pad)
    }
}

#[derive(clap::Args)]
#[command(
    after_help = "Needs --revision.\n\nExample:\n  padlog pad replace 7 --from plan.md --revision 12"
)]
pub struct Replace {
    #[command(flatten)]
    pad: Which,
    #[command(flatten)]
    new: NewText,
    /// Let empty input erase the body
    #[arg(long)]
    allow_empty: bool,
}

impl Replace {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        self.new.write(
            call,
            Place { id: self.pad.id(), allow_empty: self.allow_empty, ..Place::default() },
            Api::replace_in_pad,
        )
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  padlog pad rename 7 \"OAuth callback rollout\"")]
pub struct Rename {
    #[command(flatten)]
    pad: Named,
    #[command(flatten)]
    target: Mergeable,
    /// The new title
    #[arg(allow_hyphen_values = true, value_parser = prose::word)]
    title: String,
    #[command(flatten)]
    secrets: Secrets,
}

impl Rename {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let target = self.target.of(self.pad.id.0);
        let secrets = self.secrets.policy();
        call.answer(|api| api.rename_pad(&RenameRequest { target, title: self.title, secrets }))
    }
}
