//! What `init` and `deinit` did, and what the user must know next.

use super::targets::Purpose;
use serde::Serialize;

use super::Request;
use crate::model::identity::Harness;
use crate::model::keyword::keywords;
use crate::render::{Page, Render, Style};

keywords! {
    Action, "action" {
        Created = "created",
        Updated = "updated",
        Unchanged = "unchanged",
        Removed = "removed",
        Skipped = "skipped",
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub dry_run: bool,
    pub harnesses: Vec<Harness>,
    pub files: Vec<FileOutcome>,
    /// What the user must know or do.
    pub notes: Vec<String>,
    /// How many refs `--purge` deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub purged: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct FileOutcome {
    pub path: String,
    pub action: Action,
    /// Why it was skipped.
    pub problem: Option<String>,
}

pub fn notes(request: &Request, harnesses: &[Harness], purposes: &[Purpose]) -> Vec<String> {
    let [hooks, wakes, mcp] =
        [Purpose::Hooks, Purpose::Waking, Purpose::Mcp].map(|one| purposes.contains(&one));
    let has = |harness| harnesses.contains(&harness);
    [
        (harnesses.is_empty(), "No agent was found here. Name yours with --harness claude, codex, gemini, cursor, opencode or copilot."),
        (!harnesses.is_empty() && hooks, "The hooks keep prompts, plans, test results and last messages on this machine for 30 days, and other agents may be shown them; `git config padlog.record false` turns that off."),
        (!harnesses.is_empty() && !hooks && !mcp, "Add --hooks for briefs and claim warnings, and --mcp for the tools."),
        (
            has(Harness::Codex),
            "Codex's sandbox makes .git read-only, so `padlog` in its shell can read but not write. The MCP tools (--mcp) run \
             outside the sandbox. Or keep the store in a directory that Codex may write to (`git config padlog.store DIR`), or allow \
             the command with a prefix_rule of your own. padlog changes no sandbox or approval setting.",
        ),
        (
            (has(Harness::Claude) || has(Harness::Gemini)) && hooks && !request.scope.is_global,
            "Claude Code and Gemini CLI run a project's hooks only if they start at its top. If you start them in a subdirectory, add --global.",
        ),
        (wakes, "A ping or a ready item now starts a turn in an idle Claude Code, Codex or OpenCode, which costs tokens. The others cannot be woken. `git config padlog.wake false` turns it off."),
        (has(Harness::Codex) && hooks, "Codex skips new hooks until you trust them in /hooks."),
        (has(Harness::Copilot) && (hooks || mcp) && !request.scope.is_global, "Copilot CLI runs a project's hooks and servers only in a folder that you have trusted."),
        (has(Harness::Cursor) && request.scope.is_global, "Cursor has no global instructions file. Run `padlog init` in each project for those."),
    ]
    .into_iter()
    .filter_map(|(applies, note)| applies.then_some(note)).map(str::to_owned)
    .collect()
}

impl Render for Outcome {
    fn render(&self, page: &mut Page) {
        for FileOutcome { path, action, problem } in &self.files {
            page.styled(
                if problem.is_some() { Style::Bad } else { Style::Good },
                format_args!("{action:9} "),
            )
            .text(path);
            page.text(
                problem
                    .as_ref()
                    .map(|problem| format!(": {problem}; fix that and run this again"))
                    .unwrap_or_default(),
            )
            .end();
        }
        if self.files.is_empty() {
            page.text("No file needed a change.").end();
        }
        for note in self
            .notes
            .iter()
            .map(String::as_str)
            .chain(self.dry_run.then_some("This was a dry run: nothing was written."))
        {
            page.block(note);
        }
    }
}
