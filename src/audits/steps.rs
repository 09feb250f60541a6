//! The next steps that hints about a run name.

use crate::error::{Advice, advice, command};
use crate::model::text::shell_word;

pub fn start() -> Advice {
    let init = command(
        "audit init --template workspace_audit",
        "scratchpad_init(template: workspace_audit)",
    );
    advice!["start one with ", init]
}

pub fn join(run: &str) -> Advice {
    let run = shell_word(run);
    command(format!("audit use {run}"), format!("audit_use(run_id: {run})"))
}

pub fn defer(area: &str) -> Advice {
    let area = shell_word(area);
    command(
        format!("audit set-area {area} deferred --reason WHY"),
        format!("scratchpad_set_area(area_id: {area}, status: deferred, reason)"),
    )
}

pub fn clear(area: &str) -> Advice {
    let area = shell_word(area);
    command(
        format!("audit append --area {area} --kind cleared --claim TEXT"),
        format!("scratchpad_append(line: {{area_id: {area}, kind: cleared, claim}})"),
    )
}

pub fn verify(note: &str) -> Advice {
    command(format!("audit verify-note {note}"), format!("scratchpad_verify_note(note_id: {note})"))
}

pub fn dismiss(note: &str) -> Advice {
    command(
        format!("audit append --kind cleared --supersedes {note} --claim WHY"),
        format!("scratchpad_append(line: {{kind: cleared, supersedes: {note}, claim}})"),
    )
}
