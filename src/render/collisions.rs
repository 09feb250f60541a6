//! Collisions as text.

use super::{Page, Render, Style};
use crate::collisions::{Collision, CollisionKind, Collisions, SideView, Unmerged};
use crate::model::text::counted;

/// `fare-cap in ../other (bob: cap the fare, #3)`.
pub(super) fn described(side: &SideView) -> String {
    let worker = |worker: &crate::collisions::Worker| {
        let task = super::story::task(worker.intent.as_ref(), worker.asked.as_ref(), usize::MAX);
        let pad = worker.scratchpad_id.map(|pad| format!(", pad #{pad}")).unwrap_or_default();
        format!("{}{}{task}{pad}", if worker.live { "" } else { "last " }, worker.name)
    };
    let mut text = side.branch.clone().unwrap_or_else(|| "a detached HEAD".into());
    text.extend(side.worktree.as_ref().map(|path| format!(" in {path}")));
    if !side.sessions.is_empty() {
        text += &format!(" ({})", side.sessions.iter().map(worker).collect::<Vec<_>>().join("; "));
    }
    text
}

impl Render for Collision {
    fn render(&self, page: &mut Page) {
        let from = self
            .seen_from
            .as_ref()
            .map(|side| format!(" of {}", described(side)))
            .unwrap_or_default();
        if self.kind == CollisionKind::SameFile {
            let other = self
                .other
                .branch
                .as_ref()
                .or(self.other.worktree.as_ref())
                .map_or("", String::as_str);
            page.styled(
                Style::Quiet,
                format_args!("merges: {}{from}, which {other} has changed too", self.path),
            )
            .end();
            return;
        }
        let label =
            if self.kind == CollisionKind::Conflict { "conflict: " } else { "branch conflict: " };
        page.styled(Style::Bad, label).styled(Style::Strong, self.place());
        page.text(format_args!("{from} with {}", described(&self.other))).end();
        if self.lines.is_empty() {
            page.text("  ").text(&self.cause).end();
        }
        for line in self.hunk.iter().flat_map(|hunk| hunk.lines()) {
            page.text("  ").diff(line);
        }
    }
}

impl Render for Collisions {
    fn render(&self, page: &mut Page) {
        self.found.render(page);
        let skipped = if self.passed_over > 0 {
            format!("; {} not compared", self.passed_over)
        } else {
            String::new()
        };
        match &self.compared[..] {
            _ if self.found.items.iter().any(Collision::is_conflict) => return,
            [] => page.text("nothing was compared"),
            names => {
                page.styled(Style::Good, "no conflict").text(" with ").list(names).text(skipped)
            }
        }
        .end();
    }
}

/// One that was seen earlier, in a line.
pub(super) struct LastSeen<'c>(pub &'c Collision);

impl Render for LastSeen<'_> {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Strong, self.0.place())
            .text(format_args!(" with {}  ", described(&self.0.other)))
            .ago(self.0.seen_at)
            .end();
    }
}

impl Render for Unmerged {
    fn render(&self, page: &mut Page) {
        let kind = if self.uncommitted { "uncommitted" } else { "unmerged" };
        page.styled(Style::Warning, "warning: ")
            .text(format_args!("{} has {kind} changes in ", described(&self.side)))
            .list(&self.files);
        if self.files_total > self.files.len() {
            page.text(format_args!(
                " and {}",
                counted(self.files_total - self.files.len(), "more file")
            ));
        }
        page.end();
    }
}
