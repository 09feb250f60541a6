//! The everyday rows beside an earlier release, whose binary `PADLOG_PREVIOUS` names.

use serde_json::json;

use crate::table::Table;
use crate::team::busy;
use crate::workspace::{Workspace, source};

const BASELINE: &str = "The earlier release";

pub fn everyday(table: &Table) {
    let Ok(binary) = std::env::var("PADLOG_PREVIOUS") else {
        return eprintln!(
            "skipped: set PADLOG_PREVIOUS to the absolute path of an earlier release"
        );
    };
    // Each has a store of its own, as one release would discard the other's caches.
    let (current, previous) = (busy(Workspace::new()), busy(Workspace::of(&binary)));
    for (work, line) in [
        ("`pad read`", "pad read 1"),
        ("`check`", "check src/m50/f50.rs"),
        ("`search`", "search why does module 50 give the error to its caller"),
        ("`about`", "about src/m50/f50.rs"),
        ("`status`", "status"),
        ("`resume`", "resume"),
        ("`audit status`", "audit status"),
        ("`pad append`", "pad append 50 --text line-{}"),
        ("`journal add`", "journal add note line-{} --session agent-1"),
    ] {
        table.compare((work, current.job(line)), (BASELINE, previous.job(line)), 1.1);
    }
    let tool = |name: &str| json!({"tool_name": name, "tool_input": {"file_path": source(50)}});
    let prompt = json!({"prompt": "rename the flag and update the changelog"});
    for (work, event, payload, target) in [
        ("A read hook", "PostToolUse", tool("Read"), 1.1),
        ("An edit hook", "PostToolUse", tool("Edit"), 1.2),
        ("A prompt hook", "UserPromptSubmit", prompt, 1.2),
    ] {
        let ours = current.hook(event, payload.clone());
        table.compare((work, ours), (BASELINE, previous.hook(event, payload)), target);
    }
}
