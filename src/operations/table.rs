//! Every operation, with its tool and its route. The tools named `scratchpad_` have the names and
//! arguments of Zagens.

use super::{Operation, reads, report, writes};
use crate::api::Api;

pub fn all() -> Vec<Operation> {
    [sessions(), pads(), facts(), journals(), audits()].into_iter().flatten().collect()
}

fn sessions() -> Vec<Operation> {
    vec![
        reads(Api::status)
            .tool("status", "Who is working where. Call it first.")
            .route_with("status", &["full", "own_activity"])
            .done(),
        reads(Api::board)
            .tool("board", "Each branch's state, and what to merge.")
            .route("board")
            .done(),
        reads(Api::resume).tool("resume", "Your task, plan and claims, or a peer's.").done(),
        reads(Api::search)
            .tool("search", "Search all notes, in your own words.")
            .route("search")
            .done(),
        reads(Api::about)
            .tool("about", "What to know before you touch these paths.")
            .route("about")
            .done(),
        writes(Api::announce_task).tool("task", "Announce your task.").done(),
        writes(Api::next_item)
            .tool("next", "Take the next ready item of a pad's task list. done ticks it.")
            .route("next")
            .done(),
        reads(Api::plan).route("plan").done(),
        writes(Api::claim).tool("claim", "Advisory claim on paths or globs.").done(),
        writes(Api::release).tool("release", "Give up these claims, or all.").done(),
        reads(Api::check).tool("check", "Others' claims on these paths.").done(),
        writes(Api::done).tool("done", "End your task. keep saves decisions.").done(),
        reads(Api::collisions)
            .tool("collisions", "Whether your work merges with other worktrees'.")
            .route("collisions")
            .done(),
        writes(Api::offer_work)
            .tool("handoff", "Offer your task, and save uncommitted work.")
            .done(),
        writes(Api::take_over_from)
            .tool("takeover", "Take another session's task, claims and plan.")
            .done(),
        writes(Api::sync_configured)
            .tool("sync", "Exchange pads and facts with the team's remote.")
            .done(),
        reads(Api::known_sessions).route("sessions").done(),
        reads(Api::activity).route("activity").done(),
        writes(Api::dismiss).route("dismiss").done(),
        reads(Api::attention).route("attention").done(),
        reads(Api::worktrees).route("worktrees").done(),
    ]
}

fn pads() -> Vec<Operation> {
    vec![
        reads(Api::list_pads).tool("pad_list", "List pads.").route("pads").done(),
        reads(Api::read_pad)
            .tool("pad_read", "Read a pad. Prefer headings, then one section.")
            .route("pad")
            .done(),
        writes(Api::create_pad)
            .tool("pad_create", "Start a shared Markdown pad.")
            .route("pads")
            .done(),
        writes(Api::use_pad).tool("pad_use", "Attach to a pad, before claiming.").done(),
        writes(Api::append_to_pad).tool("pad_append", "Add text to a pad or section.").done(),
        writes(Api::replace_in_pad)
            .tool("pad_edit", "Replace a section, or with none the body. Needs revision.")
            .route("pad/replace")
            .keeping_empty(&["section"])
            .done(),
        writes(Api::patch_pad)
            .tool("pad_patch", "Replace one exact, unique passage.")
            .route("pad/patch")
            .done(),
        writes(Api::tick_in_pad)
            .tool("pad_check", "Tick a task-list item by its text.")
            .route("pad/check")
            .done(),
        writes(Api::move_pad)
            .tool("pad_move", "Change a pad's state. trash needs reason and revision.")
            .route("pad/move")
            .done(),
        reads(Api::pad_history)
            .tool("pad_history", "A pad's revisions.")
            .route("pad/history")
            .done(),
        reads(Api::diff_pad).route("pad/diff").keeping_empty(&["from"]).done(),
        writes(Api::rename_pad).route("pad/rename").done(),
        writes(Api::revert_pad).route("pad/revert").done(),
    ]
}

fn facts() -> Vec<Operation> {
    vec![
        writes(Api::add_fact)
            .tool("fact", "Record lasting, verified knowledge.")
            .route("facts")
            .done(),
        reads(Api::facts)
            .tool("facts", "List facts, checked against the code.")
            .route("facts")
            .done(),
        reads(Api::show_fact)
            .tool("fact_show", "A fact's cited code and diff.")
            .route("fact")
            .done(),
        writes(Api::confirm_fact)
            .tool("fact_confirm", "A stale fact still holds.")
            .route("fact/confirm")
            .done(),
        writes(Api::forget_fact).tool("forget", "Retire a fact.").route("fact/forget").done(),
        reads(Api::excerpt).route("source").done(),
    ]
}

fn journals() -> Vec<Operation> {
    vec![
        writes(Api::add_entry).tool("journal_add", "Note to self that survives compaction.").done(),
        reads(Api::read_journal)
            .tool("journal_read", "Your journal or a peer's.")
            .route_with("journal", &["all"])
            .done(),
        writes(Api::ping).tool("ping", "Message a peer.").route("ping").done(),
        writes(Api::reply).route("reply").done(),
        reads(Api::list_journals).route("journals").done(),
    ]
}

fn audits() -> Vec<Operation> {
    vec![
        writes(Api::init_run)
            .tool("scratchpad_init", "Start an audit run from areas or a template.")
            .route("audits")
            .done(),
        reads(Api::run_status).tool("scratchpad_status", "Audit progress.").route("audit").done(),
        writes(Api::append_notes)
            .tool("scratchpad_append", "Add an audit note. HIGH and BLOCKER need file and line.")
            .done(),
        writes(Api::set_area)
            .tool(
                "scratchpad_set_area",
                "done needs a note and no open HIGH finding; deferred a reason.",
            )
            .done(),
        writes(Api::verify_note)
            .tool("scratchpad_verify_note", "Verify a finding against the code.")
            .done(),
        reads(Api::list_notes)
            .tool("scratchpad_list_notes", "The notes of an audit area.")
            .route("audit/notes")
            .done(),
        writes(Api::use_run).tool("audit_use", "Join an audit run.").done(),
        writes(Api::next_area).tool("audit_next", "Lease the next audit area.").done(),
        reads(Api::area_files)
            .tool("audit_files", "The files of an audit area.")
            .route("audit/files")
            .done(),
        writes(Api::refresh_run).tool("audit_refresh", "Reopen what has changed.").done(),
        reads(report::document)
            .tool("audit_report", "Verified findings and coverage.")
            .route("audit/report")
            .done(),
        reads(Api::list_runs).route("audits").done(),
        reads(Api::checklist).route("audit/checklist").done(),
        reads(Api::run_history).route("audit/history").done(),
        reads(Api::handoffs).route("audit/handoffs").done(),
    ]
}
