//! A run's progress, areas and workers as text.

use crate::audits::{
    AreaChanged, AreaView, Checklist, Leased, Refreshed, RunRevision, RunStatus, RunSummary,
};
use crate::bounds::left_out;
use crate::error::{Advice, advice, command};
use crate::model::text::{abbreviate, counted, squeeze};
use crate::render::{Page, Render, Style};

const AREAS_SHOWN: usize = 40;
const WIDEST_COLUMN: usize = 40;

/// "Accounted" includes areas in progress, so the done count always stands beside it.
fn progress<'p>(run: &RunSummary, page: &'p mut Page) -> &'p mut Page {
    let accounted = run.areas_accounted;
    let total = run.areas_total;
    let rounded = (accounted * 100 + total / 2).checked_div(total).unwrap_or(0);
    let percent = if accounted < total { rounded.min(99) } else { rounded };
    page.text(format_args!(
        "Progress {accounted}/{total} ({percent}%) · done {} · in progress {} · deferred {}",
        run.areas_done, run.areas_in_progress, run.areas_deferred
    ))
}

fn readiness<'p>(run: &RunSummary, page: &'p mut Page) -> &'p mut Page {
    if run.inventory_complete {
        page.text("Inventory complete · ");
    }
    match &run.resume_area_id {
        Some(area) => page
            .styled(Style::Warning, "Report not ready")
            .text(" · Resume area ")
            .styled(Style::Strong, area),
        None => page.styled(Style::Good, "Report ready"),
    }
}

impl Render for RunSummary {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Name, &self.label).text(match (self.bound, self.previous) {
            (true, _) => " (this session's)",
            (_, true) => " (this session's previous audit)",
            _ => "",
        });
        if let Some(scope) = &self.scope {
            page.text(": ").text(abbreviate(scope, 100));
        }
        progress(self, page.text("  ").ago(self.updated_at).end().text("  "));
        readiness(self, page.text(" · ")).end();
    }
}

impl Render for RunStatus {
    fn render(&self, page: &mut Page) {
        page.text("Audit ").styled(Style::Name, &self.run.label);
        if let Some(scope) = &self.run.scope {
            page.text(": ").text(squeeze(scope));
        }
        progress(&self.run, page.end()).end();
        readiness(&self.run, page).end();
        if self.checklist_total > 0 {
            page.text(format_args!(
                "Checklist {}/{}",
                self.checklist_completed, self.checklist_total
            ))
            .end();
        }
        page.text(format_args!(
            "Findings: verified {} · open {} · HIGH {} · MED {} · LOW {} · ✓HIGH {}",
            self.findings_verified,
            self.findings_open,
            self.findings_open_high,
            self.findings_open_medium,
            self.findings_open_low,
            self.findings_verified_high
        ))
        .end();
        if self.findings_stale > 0 {
            let stale = counted(self.findings_stale, "verified finding");
            page.styled(
                Style::Warning,
                format_args!("! The report leaves out {stale}, whose code has changed"),
            )
            .end();
        }
        if self.workers_active > 0 {
            page.text(format_args!("{} active: ", counted(self.workers_active, "sub-agent")))
                .list(&self.workers)
                .end();
        }
        for warning in &self.warnings {
            page.styled(Style::Warning, format_args!("! {}", warning.message)).end();
        }
        table(self, page.end());
        if self.uncovered_total > 0 {
            page.end().section(
                &format!("{} in no area", counted(self.uncovered_total, "tracked file")),
                &self.uncovered_files,
            );
            if self.uncovered_total > self.uncovered_files.len() {
                page.advise(&advice!["  ", lists_all()]);
            }
        }
    }
}

fn table(status: &RunStatus, page: &mut Page) {
    let areas = &status.areas;
    let total = status.run.areas_total;
    let mut shown: Vec<_> = areas.iter().collect();
    if !status.full && shown.len() > AREAS_SHOWN {
        shown.sort_by_key(|area| area.status.is_closed());
        shown.truncate(AREAS_SHOWN);
    }
    let width = |text: fn(&AreaView) -> &str| {
        shown
            .iter()
            .map(|area| text(area).chars().count())
            .max()
            .unwrap_or(0)
            .clamp(4, WIDEST_COLUMN)
    };
    let ids = width(|area| &area.id);
    let paths = width(|area| &area.path);
    page.styled(
        Style::Quiet,
        format_args!("{:11}  {:ids$}  {:paths$}  notes", "status", "area", "path"),
    )
    .end();
    for area in &shown {
        page.text(format_args!(
            "{:11}  {:ids$}  {:paths$}  {:5}",
            area.status, area.id, area.path, area.notes_count
        ));
        if let Some(worker) = &area.worker {
            page.text("  ").styled(Style::Name, worker);
        }
        page.styled(
            Style::Warning,
            match (area.abandoned, area.changed) {
                (true, _) => "  abandoned, and offered again",
                (_, true) => "  changed since its review",
                _ => "",
            },
        )
        .end();
    }
    if shown.len() < total {
        page.advise(&left_out(counted(total - shown.len(), "area"), lists_all()));
    }
}

impl Render for AreaChanged {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Strong, &self.area_id).text(format_args!(" is {}", self.status));
        if let Some(worker) = &self.assigned_to {
            page.text(", assigned to ").styled(Style::Name, worker);
        }
        progress(&self.run, page.end());
        readiness(&self.run, page.text(" · ")).end();
    }
}

impl Render for Leased {
    fn render(&self, page: &mut Page) {
        let Some((id, path)) = self.area_id.as_ref().zip(self.path.as_ref()) else {
            progress(&self.run, page.text("No area is left to take.").end());
            readiness(&self.run, page.text(" · ")).end();
            return;
        };
        page.styled(Style::Strong, id)
            .text(format_args!(" ({path}) is leased to "))
            .styled(Style::Name, &self.worker)
            .end();
        if self.retaken {
            let notes = command("audit list-notes", "scratchpad_list_notes");
            page.advise(&advice![
                "An earlier worker did not finish it; ",
                notes,
                " has what it found."
            ]);
        }
        if let Some(remark) = &self.notes {
            page.hanging(remark);
        }
        page.section(&counted(self.files_total, "file"), &self.files);
    }
}

impl Render for Refreshed {
    fn render(&self, page: &mut Page) {
        if self.reopened_areas.is_empty() && self.reopened_findings.is_empty() {
            page.text("Nothing that was reviewed has changed.").end();
        }
        for area in self.reopened_areas.iter().take(AREAS_SHOWN) {
            let changed = counted(area.files_total, "file");
            page.styled(Style::Strong, &area.area_id)
                .text(format_args!(" is pending again, {changed} changed: "))
                .list(&area.files)
                .end();
        }
        let left_out = self.reopened_areas.len().saturating_sub(AREAS_SHOWN)
            + self.reopened_findings.len().saturating_sub(AREAS_SHOWN);
        if left_out > 0 {
            let more = format!("{left_out} more were reopened than are named here; see ");
            page.advise(&advice![more, command("audit status", "scratchpad_status")]);
        }
        for finding in self.reopened_findings.iter().take(AREAS_SHOWN) {
            page.styled(Style::Name, &finding.supersedes);
            page.text(format_args!(
                " is open again as {}: its evidence in {} is {}",
                finding.id, finding.file, finding.freshness
            ))
            .end();
        }
        progress(&self.run, page);
        readiness(&self.run, page.text(" · ")).end();
    }
}

impl Render for Checklist {
    fn render(&self, page: &mut Page) {
        page.text(format_args!("Checklist {}/{}", self.completed, self.total));
        page.styled(
            Style::Warning,
            if self.mismatch { "  Checklist complete but inventory not accounted" } else { "" },
        )
        .end();
        for (number, item) in (1..).zip(&self.items) {
            page.text(format_args!(
                "{number:3}. [{}] {}",
                if item.done { 'x' } else { ' ' },
                item.text
            ));
            if let Some(area) = item.area_id.as_ref().filter(|area| !item.text.starts_with(*area)) {
                page.styled(Style::Quiet, format_args!("  ({area})"));
            }
            page.end();
        }
    }
}

impl Render for RunRevision {
    fn render(&self, page: &mut Page) {
        page.revision(
            self.revision,
            &self.commit,
            self.created_at,
            &self.actor,
            &self.action,
            &self.summary,
        );
    }
}

fn lists_all() -> Advice {
    advice![command("audit status --full", "scratchpad_status(full: true)"), " lists all"]
}
