//! `pad edit`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::Mergeable;
use crate::cli::editor::Editor;
use crate::cli::input::{self, Secrets};
use crate::cli::{Call, draft};
use crate::error::{Code, Error, Result};
use crate::model::ids::Revision;
use crate::model::limits;
use crate::model::text::shell_word;
use crate::pads::TextRequest;
use crate::workspace::Notice;

#[derive(clap::Args)]
#[command(after_help = "\
Others can write while the editor is open. If saving fails, the draft is kept and named.

Example:
  EDITOR=\"code --wait\" padlog pad edit 7 --merge")]
pub struct Edit {
    #[command(flatten)]
    pad: super::Which,
    #[command(flatten)]
    target: Mergeable,
    /// Let an emptied draft erase the body
    #[arg(long)]
    allow_empty: bool,
    #[command(flatten)]
    secrets: Secrets,
}

impl Edit {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let mut target = self.target.of(self.pad.id());
        let (_, opened) = call.ask(|api| api.pad_for_editing(&target))?;
        let editor = Editor::from_environment()?;
        let path = draft::create(opened.content.as_bytes()).map_err(|error| {
            Error::new(
                Code::NoDraft,
                format!("cannot make a draft: {error}"),
                "point TMPDIR at a writable directory",
            )
        })?;
        let draft = path.display().to_string();
        if io::stderr().is_terminal() {
            // Named now, because Ctrl-C would leave no chance to.
            call.ui.notify(&Notice::Hint(format!("waiting for the editor to close {draft}")));
        }
        target.revision = Some(Revision::Commit(opened.pad.commit));
        let save = || {
            editor.edit(&path)?;
            let text = input::read_text(call, &path, limits::PAD)?;
            // An untouched draft has nothing to collide with.
            target.merge |= text == opened.content;
            let request = TextRequest {
                target,
                section: None,
                text,
                create: false,
                text_only: false,
                allow_empty: self.allow_empty,
                secrets: self.secrets.policy(),
            };
            call.ask(|api| api.replace_in_pad(&request))
        };
        match save() {
            Ok((api, written)) => {
                let _ = std::fs::remove_file(&path);
                call.ui.show(&api, &written)
            }
            Err(mut error) => {
                if error.code == Code::StaleRevision {
                    let id = opened.pad.label;
                    let seen = opened.pad.revision;
                    error.hint = format!(
                        "merge it in with `padlog pad replace {id} --from {} --revision {seen} --merge`",
                        shell_word(&draft)
                    ).into();
                }
                Err(Error { draft: Some(draft), ..error })
            }
        }
    }
}
