//! The brief as text.

use super::collisions::LastSeen;
use super::{Page, Render, Style};
use crate::error::{advice, command};
use crate::model::text::{counted, shell_word, squeeze};
use crate::views::{AttachedPad, MOST_CHARACTERS, OwnClaim, Resume};

impl Render for Resume {
    fn render(&self, page: &mut Page) {
        if let Some(banner) = &self.stale {
            page.styled(Style::Warning, banner).end();
        }
        page.text(if self.mine { "Your session: " } else { "The work of " })
            .styled(Style::Name, &self.name)
            .end();
        match &self.intent {
            Some(intent) => page.styled(Style::Strong, "Task: ").hanging(intent),
            None if self.story.as_ref().is_some_and(|story| story.task.is_some()) => page,
            None if self.mine => page.advise(&advice![
                "No task is announced; that is ",
                command("task INTENT", "task(intent)"),
                "."
            ]),
            None => page,
        };
        if let Some(basename) = &self.archive {
            page.text(format_args!("The journal was archived as {basename}.")).end();
        }
        // For a newcomer, that is the first thing to know.
        let (first, later) =
            self.unfinished.split_at(if self.has_work() { 0 } else { self.unfinished.len() });
        page.section("Unfinished in this worktree", first);
        let join = command("audit use RUN", "audit_use(run_id)").to(page.voice);
        page.section("Plan", self.plan.as_slice())
            .section("As the hooks saw it", self.story.as_slice())
            .section("The last plan, which is closed", self.closed_plan.as_slice())
            .section("Done since", &self.done_since)
            .section("Blockers", &self.blockers)
            .section("Questions", &self.questions)
            .section("Pings", &self.pings)
            .section(
                "Conflicts, as last seen",
                &Vec::from_iter(self.collisions.iter().map(LastSeen)),
            )
            .section("Claims", &self.claims)
            .section("Pad", self.pad.as_slice())
            .section("Audit", self.audit.as_slice())
            .section("Also in the journal", &self.recent)
            .section("Facts", &self.facts)
            .section("Unfinished in this worktree", later)
            .section("Unfinished in other worktrees", &self.unfinished_elsewhere)
            .section(&format!("Unfinished audits (join one with {join})"), &self.unfinished_audits)
            .section("To take it over", self.takeover.as_slice())
            .section("Or step by step", &self.take_over);
        if self.omitted > 0 {
            let name = shell_word(&self.name);
            let journal = match self.mine {
                true => command("journal read", "journal_read"),
                false => command(
                    format!("journal read --name {name}"),
                    format!("journal_read(name: {name})"),
                ),
            };
            let pad = command("pad read ID", "pad_read");
            let facts = command("facts", "facts");
            let cut = counted(self.omitted, "item");
            page.advise(&advice![
                cut,
                " cut to fit; ",
                journal,
                ", ",
                pad,
                " and ",
                facts,
                " have the rest."
            ]);
        }
        // The api has made room already. Only indenting thousands of short lines could exceed it.
        page.clamp(MOST_CHARACTERS);
    }
}

impl Render for String {
    fn render(&self, page: &mut Page) {
        page.text(self).end();
    }
}

impl Render for OwnClaim {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Strong, &self.pattern);
        if let Some(reason) = &self.reason {
            page.text(": ").text(squeeze(reason));
        }
        page.styled(Style::Warning, if self.lapsed { "  (lapsed; claim it again)" } else { "" })
            .end();
    }
}

impl Render for AttachedPad {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Name, format_args!("#{} ", self.label))
            .styled(Style::Strong, &self.title);
        if self.conflicted {
            page.text(" ").styled(Style::Bad, "[conflicted]");
        }
        page.text(format_args!("  [{}] r{}", self.state, self.revision)).end();
        if !self.outline.is_empty() {
            page.text("Sections: ").text(self.outline.join(" | ")).end();
        }
        page.section(
            &format!("Changed by others since r{} was read", self.read_revision),
            &self
                .changes
                .iter()
                .map(|change| {
                    format!(
                        "r{} {} by {}: {}",
                        change.revision, change.action, change.actor, change.summary
                    )
                    .trim_end_matches([':', ' '])
                    .to_owned()
                })
                .collect::<Vec<_>>(),
        );
        page.diff(&self.diff);
    }
}
