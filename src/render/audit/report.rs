//! The report as Markdown.

use crate::audits::{Finding, LeftOutFinding, Report};
use crate::markdown::escape::{code, fenced, prose};
use crate::model::text::{abbreviate, counted};
use crate::render::{Page, Render};

impl Render for Report {
    fn render(&self, page: &mut Page) {
        page.block(&markdown(self));
    }
}

/// It says so if the audit is not finished.
pub(super) fn title(report: &Report) -> &'static str {
    if report.partial { "Partial audit report" } else { "Audit report" }
}

pub(super) fn headline(finding: &Finding) -> String {
    abbreviate(finding.title.as_ref().unwrap_or(&finding.claim), 120)
}

fn left_out(LeftOutFinding { label, severity, title, place, stale }: &LeftOutFinding) -> String {
    let severity = severity.map_or("", |severity| severity.as_str());
    let place = place.as_ref().map(|place| format!(" at {}", code(place))).unwrap_or_default();
    let reason = if *stale { "its code has changed" } else { "not verified" };
    format!("{severity} {}{place}, {reason}: {}", code(label), prose(title))
}

pub fn markdown(report: &Report) -> String {
    let run = &report.run;
    let mut blocks = vec![format!("# {}: {}", title(report), prose(&run.run_id))];
    blocks.extend(run.scope.iter().map(|scope| format!("Scope: {}", prose(scope))));

    blocks.push("## Findings".into());
    blocks.push(format!(
        "{}. Left out: {} unverified, and {} stale (verified against code that has changed since).",
        counted(report.findings.len(), "verified finding"),
        report.findings_unverified,
        report.findings_stale
    ));
    if !report.serious_left_out.is_empty() {
        let items: Vec<_> = report.serious_left_out.iter().map(left_out).collect();
        blocks.push(format!("**Serious findings that are left out:**\n\n- {}", items.join("\n- ")));
    }
    for group in report.findings.chunk_by(|one, other| one.severity == other.severity) {
        blocks.push(format!(
            "### {}",
            group[0].severity.map_or("No severity", |severity| severity.as_str())
        ));
        for finding in group {
            let headline = headline(finding);
            blocks.push(format!("#### {}", prose(&headline)));
            let place = finding
                .place
                .as_ref()
                .map(|place| format!("{} · ", code(&place.to_string())))
                .unwrap_or_default();
            blocks.push(format!(
                "{place}area {} · {}{}",
                code(&finding.area_id),
                code(&finding.label),
                if finding.quote.is_none() { " · verified without a quote" } else { "" }
            ));
            blocks.extend((headline != finding.claim).then(|| prose(&finding.claim)));
            let lines = finding.code.clone().or(finding.quote.clone());
            for (label, text) in [("Code:", &lines), ("Evidence:", &finding.evidence)] {
                blocks.extend(
                    text.iter().map(|text| format!("{label}\n\n{}", fenced(text).trim_end())),
                );
            }
        }
    }

    blocks.push("## Coverage".into());
    blocks.push(format!(
        "{} of {} done, {} deferred, {} in progress and {} pending. {} in no area.",
        run.areas_done,
        counted(run.areas_total, "area"),
        run.areas_deferred,
        run.areas_in_progress,
        run.areas_pending,
        counted(report.uncovered_total, "tracked file")
    ));
    let deferred = report.deferred.iter().map(|area| {
        format!(
            "{} ({}): {}",
            code(&area.area_id),
            code(&area.path),
            prose(area.reason.as_deref().unwrap_or("no reason is recorded"))
        )
    });
    let unfinished = |id: &String| match report.abandoned_areas.contains(id) {
        true => format!("{}, abandoned", code(id)),
        false => code(id),
    };
    let unlisted = report.unreviewed_total - report.unreviewed_files.len();
    let rest = (unlisted > 0).then(|| format!("and {unlisted} more"));
    for (heading, items) in [
        ("Deferred", deferred.collect::<Vec<_>>()),
        ("Not reviewed", report.unfinished_areas.iter().map(unfinished).collect()),
        ("Changed since their review", report.changed_areas.iter().map(|id| code(id)).collect()),
        (
            "Files that nobody reviewed",
            report.unreviewed_files.iter().map(|file| code(file)).chain(rest).collect(),
        ),
    ] {
        if !items.is_empty() {
            blocks.push(format!("### {heading}\n\n- {}", items.join("\n- ")));
        }
    }
    blocks.join("\n\n")
}
