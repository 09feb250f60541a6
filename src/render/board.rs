//! The board as text.

use super::{Page, Render, Style, story};
use crate::bounds::Listing;
use crate::model::text::{abbreviate, counted, shell_word, squeeze};
use crate::views::TaskSource;
use crate::views::{Board, Detail, Glance, Rival, Row, SaidBy};
use crate::work::{LineState, Member, MemberState};

const MOST_RIVALS: usize = 5;

fn state(state: LineState, page: &mut Page) -> &mut Page {
    let style = match state {
        LineState::Waiting | LineState::Stalled => Style::Warning,
        LineState::Unmerged | LineState::Working => Style::Good,
        LineState::Merged | LineState::Idle => Style::Quiet,
    };
    page.styled(style, format_args!("{state:8}  "))
}

impl Render for Board {
    fn render(&self, page: &mut Page) {
        self.rows.render(page);
        if !self.order.is_empty() {
            let steps: Vec<_> = self.order.iter().map(|revision| shell_word(revision)).collect();
            page.end().styled(Style::Strong, "Merge in this order: ").text(steps.join(", ")).end();
        }
        let mut held =
            self.rows.items.iter().filter_map(|row| Some((row, row.held.as_ref()?))).peekable();
        if self.order.is_empty() && held.peek().is_some() {
            page.end();
        }
        for (row, reason) in held {
            page.styled(Style::Name, row.line.name()).text(" ").text(reason).end();
        }
        self.plans.iter().for_each(|plan| plan.render(page.end()));
        let base = match &self.base[..] {
            [] => "There is no commit yet.".to_owned(),
            [base] => format!("The base is {base}."),
            both => format!("The base is {}, which have diverged.", both.join(" and ")),
        };
        page.end().styled(Style::Quiet, base);
        match self.fetched_at {
            Some(time) => page
                .styled(Style::Quiet, " The last fetch was ")
                .ago(time)
                .styled(Style::Quiet, "."),
            None if self.has_remote => page.styled(Style::Quiet, " No fetch is on record."),
            None => page,
        }
        .end();
    }
}

impl Render for Row {
    fn render(&self, page: &mut Page) {
        state(self.state, page).styled(Style::Name, self.branch.as_deref().unwrap_or("(detached)"));
        let declared = self.task.as_ref().filter(|_| self.task_source != TaskSource::Prompt);
        page.text(story::task(declared, self.task.as_ref(), 120));
        let mut inner = page.blank();
        summary(self, &mut inner);
        super::plan::items_of(self, &mut inner);
        for member in &self.sessions {
            member_of(member, self, &mut inner);
        }
        if self.detail.is_none() {
            self.tests.iter().for_each(|tests| tests.render(&mut inner));
            let is_shown = |words: &&String| {
                self.sessions
                    .iter()
                    .any(|member| member.entry.as_ref().is_some_and(|entry| entry.text == **words))
            };
            if let Some(words) = self.last_words.as_ref().filter(|words| !is_shown(words)) {
                inner.text(format_args!("last words: \"{}\"", abbreviate(words, 200))).end();
            }
        }
        conflicts_and_gaps(self, &mut inner);
        page.end().indented("          ", &inner.into_string());
        self.detail.iter().for_each(|detail| detail.render(page));
    }
}

/// `2 commits ahead, 1 uncommitted file, not pushed, in ../fares, 5m ago`.
fn summary(row: &Row, page: &mut Page) {
    let mut parts = Vec::new();
    match &row.merged {
        Some(merged) if merged.certain => parts.push(format!("merged by {:.10}", merged.commit)),
        Some(merged) => parts.push(format!("probably merged by {:.10}", merged.commit)),
        None if row.ahead > 0 => parts.push(format!("{} ahead", counted(row.ahead, "commit"))),
        None => {}
    }
    parts.extend(
        row.uncommitted.filter(|count| *count > 0).map(|count| counted(count, "uncommitted file")),
    );
    match row.pushed.filter(|_| row.merged.is_none() && !row.line.is_remote) {
        Some(true) if row.ahead > 0 => parts.push("pushed".into()),
        Some(false) if row.ahead > 0 || row.line.upstream.is_some() => {
            parts.push("not pushed".into())
        }
        _ => {}
    }
    parts.extend(row.dismissed.then(|| "dismissed".into()));
    parts.extend(row.worktree.as_ref().map(|path| format!("in {path}")));
    parts.iter().fold(page, |page, part| page.text(part).text(", ")).ago(row.updated_at).end();
}

fn member_of(member: &Member, row: &Row, page: &mut Page) {
    let doing = match member.state {
        MemberState::Waiting => "is waiting",
        MemberState::Working => "is at work",
        MemberState::Stalled => "has left it",
        MemberState::Resting => "is at its prompt",
        MemberState::Done => "has signed off",
        MemberState::Gone => "is gone",
    };
    page.text(format_args!("{} {doing}", member.name));
    if member.intent.as_ref().or(member.asked.as_ref()) != row.task.as_ref()
        || row.sessions.len() > 1
    {
        page.text(story::task(member.intent.as_ref(), member.asked.as_ref(), 120));
    }
    if let Some(entry) = &member.entry {
        let kind = entry.label();
        page.text(format_args!("  [{kind}] ")).text(squeeze(&entry.text));
    }
    page.end();
    if let Some(takeover) = &member.takeover {
        page.text(takeover).end();
    }
}

fn conflicts_and_gaps(row: &Row, page: &mut Page) {
    let Listing { items, omitted } =
        Listing::first(&row.conflicts, if row.detail.is_some() { usize::MAX } else { MOST_RIVALS });
    items.into_iter().for_each(|rival| rival.render(page));
    if omitted > 0 {
        page.text(format_args!("and with {omitted} more")).end();
    }
    for reason in &row.unknown {
        page.text(reason).end();
    }
}

impl Render for Rival {
    fn render(&self, page: &mut Page) {
        page.text(format_args!("conflicts with {} in ", self.name())).list(&self.paths);
        if self.paths_total > self.paths.len() {
            page.text(format_args!(" and {} more", self.paths_total - self.paths.len()));
        }
        page.end();
    }
}

impl Render for Detail {
    fn render(&self, page: &mut Page) {
        let marked = |file: &String| match self.uncommitted_files.contains(file) {
            true => format!("{file} (uncommitted)"),
            false => file.clone(),
        };
        page.section("Tasks", &self.tasks)
            .section("Questions and blockers", &self.questions)
            .section("Decisions", &self.decisions);
        for story in &self.stories {
            page.section(&format!("As the hooks saw {}", story.by), std::slice::from_ref(story));
        }
        page.section("Commits", &self.commits)
            .section("Files", &Vec::from_iter(self.files.iter().map(marked)))
            .section("Facts", &self.facts)
            .section("Findings", &self.findings);
    }
}

impl Render for SaidBy {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Name, &self.by)
            .text(", ")
            .ago(self.created_at)
            .text(": ")
            .hanging(&self.text);
    }
}

impl Render for Glance {
    fn render(&self, page: &mut Page) {
        state(self.state, page).styled(Style::Name, &self.branch);
        if let Some(task) = &self.task {
            page.text(": ").text(task);
        }
        page.end();
    }
}
