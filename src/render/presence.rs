//! Sessions, claims, activity and the status as text.

use super::{Page, Render, Style};
use crate::collisions::Collision;
use crate::model::activity::Kind;
use crate::model::text::{counted, squeeze};
use crate::sessions::{ActivityView, ClaimView, Conflict, Released, SessionView};
use crate::views::{Clearance, PadInUse, Reason, Status};
use crate::work::{Finished, LineState};

impl Render for SessionView {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Name, &self.name).text(if self.parent.is_some() {
            ", a sub-agent"
        } else {
            ""
        });
        page.text(super::story::task(self.intent.as_ref(), self.asked.as_ref(), usize::MAX));
        let place = if self.same_worktree { "this worktree" } else { &self.worktree };
        let branch = self.branch.as_deref().unwrap_or("no branch");
        page.styled(Style::Quiet, format_args!("  ({branch}, {place}) "))
            .ago(self.last_seen_at)
            .end();
    }
}

/// `by bob in ../other: the reason`.
fn holder(claim: &ClaimView, page: &mut Page) {
    page.text("by ").styled(Style::Name, if claim.mine { "you" } else { &claim.by });
    if !claim.same_worktree {
        page.text(" in ").text(&claim.worktree);
    }
    if let Some(pad) = claim.scratchpad_id {
        page.text(format_args!(" for #{pad}"));
    }
    if let Some(reason) = &claim.reason {
        page.text(": ").text(squeeze(reason));
    }
    page.end();
}

impl Render for ClaimView {
    fn render(&self, page: &mut Page) {
        holder(self, page.styled(Style::Strong, &self.pattern).text("  "));
    }
}

impl Render for Conflict {
    fn render(&self, page: &mut Page) {
        let (style, label) =
            if self.blocking { (Style::Bad, "overlap: ") } else { (Style::Warning, "warning: ") };
        page.styled(style, label)
            .text(&self.path)
            .text(" is in ")
            .styled(Style::Strong, &self.claim.pattern);
        holder(&self.claim, page.text(", claimed "));
    }
}

impl Render for Clearance {
    fn render(&self, page: &mut Page) {
        if !self.claims.is_empty() {
            page.styled(Style::Good, "claimed ")
                .list(self.claims.iter().map(|claim| &claim.pattern))
                .end();
        } else if self.conflicts.is_empty()
            && self.clear
            && !self.collisions.iter().flatten().any(Collision::is_conflict)
        {
            page.styled(Style::Good, "clear")
                .text(format_args!(": {} checked", counted(self.checked, "path")));
            if let Some(count @ 1..) = self.passed_over {
                page.text(format_args!("; {} not compared", counted(count, "worktree")));
            }
            page.end();
        }
        self.conflicts.iter().for_each(|conflict| conflict.render(page));
        self.unmerged.iter().for_each(|one| one.render(page));
        for edit in &self.edits {
            page.styled(Style::Warning, "warning: ").styled(Style::Name, &edit.by);
            page.text(format_args!(" edited {} here ", edit.target.as_deref().unwrap_or_default()))
                .ago(edit.created_at)
                .end();
        }
        self.collisions.iter().flatten().for_each(|one| one.render(page));
        let [facts, findings] = match self.is_preflight {
            true => [
                "This changes the evidence of these facts",
                "This changes the evidence of these findings",
            ],
            false => ["Facts", "Findings"],
        };
        page.section(facts, &self.facts).section(findings, &self.findings);
    }
}

impl Render for crate::audits::FindingView {
    fn render(&self, page: &mut Page) {
        page.text(format_args!("{}: ", self.run_id));
        self.note.render(page);
    }
}

impl Render for Released {
    fn render(&self, page: &mut Page) {
        match &self.released[..] {
            [] => page.text("you had no claims"),
            patterns => page.styled(Style::Good, "released ").list(patterns),
        }
        .end();
    }
}

impl Render for Finished {
    fn render(&self, page: &mut Page) {
        let ticked = self.item.as_ref().map(|item| format!("ticked {}", item.name));
        let released = (!self.released.is_empty())
            .then(|| format!("released {}", counted(self.released.len(), "claim")));
        let left = self.detached.iter().map(|pad| format!("left pad #{pad}"));
        let archived =
            self.basename.iter().map(|basename| format!("archived the journal as {basename}"));
        let parts: Vec<_> =
            ticked.into_iter().chain(released).chain(left).chain(archived).collect();
        page.styled(Style::Name, &self.name)
            .text(" signed off")
            .text(if parts.is_empty() { "" } else { ": " })
            .list(parts)
            .end();
        page.section("Pings that you had not read", &self.pings);
        match &self.kept_in {
            Some(place) => page.section(&format!("Decisions, kept {place}"), &self.decisions),
            None => page.section("Decisions, which go when the archive does", &self.decisions),
        };
    }
}

impl Render for ActivityView {
    fn render(&self, page: &mut Page) {
        page.ago(self.created_at).text("  ").styled(Style::Name, &self.by).text("  ").text(
            match self.kind {
                Kind::Done if self.blocker.is_some() => "stopped",
                Kind::Done => "signed off",
                kind => kind.as_str(),
            },
        );
        if let Some(target) = &self.target {
            page.text(" ").styled(Style::Strong, target);
        }
        if !self.summary.is_empty() {
            page.text(": ").text(&self.summary);
        }
        if let Some(blocker) = &self.blocker {
            page.styled(Style::Warning, " [blocker] ").text(blocker);
        }
        page.end();
    }
}

impl Render for PadInUse {
    fn render(&self, page: &mut Page) {
        super::pad::heading(&self.pad, page);
        if !self.attached.is_empty() {
            page.text("  attached: ").list(&self.attached);
        }
        page.end();
    }
}

impl Render for Status {
    fn render(&self, page: &mut Page) {
        page.text("Your session: ").styled(Style::Name, &self.name);
        match self.session.as_ref().and_then(|session| session.intent.as_ref()) {
            Some(intent) => page.text(format_args!(" ({})", squeeze(intent))),
            None => page.text(" (no task)"),
        }
        .end();
        if self.sessions.is_empty() {
            page.text("No other session is live.").end();
        }
        self.sync.iter().for_each(|sync| sync.render(page));
        let unanswered: Vec<_> = self
            .pings
            .iter()
            .filter(|ping| !ping.answered)
            .map(|ping| ping.entry.clone())
            .collect();
        // Stalled work is told once, where its takeover is.
        let mut branches = self.branches.clone();
        branches.retain(|line| {
            line.state != LineState::Stalled
                || self.unfinished.iter().all(|left| left.branch.as_ref() != Some(&line.branch))
        });
        page.section("Pings for you", &unanswered)
            .section("Sessions", &self.sessions)
            .section("Branches", &branches)
            .section("Unfinished work", &self.unfinished)
            .section(
                "Collisions, as last seen",
                &self.collisions.iter().map(super::collisions::LastSeen).collect::<Vec<_>>(),
            )
            .section("Claims", &self.claims)
            .section("Pads", &self.scratchpads)
            .section("Audit", self.audit.as_slice())
            .section("Pinned facts", &self.facts)
            .section("Recent activity", &self.activity);
    }
}

impl Render for crate::views::Waited {
    fn render(&self, page: &mut Page) {
        match self.reason {
            Reason::Ping => page.section("Pings for you", &self.pings),
            Reason::Free => page.styled(Style::Good, "free").end(),
            Reason::Timeout => {
                page.styled(Style::Warning, "timed out").end().nested(&self.conflicts)
            }
        };
    }
}
