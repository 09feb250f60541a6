//! The tools for an agent's day. A tool takes the api's own request where the call has one.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::Tool;
use crate::api::journal::{ReadJournalRequest, Whose};
use crate::api::pad::ListRequest;
use crate::api::session::Ending;
use crate::model::ids::ItemId;
use crate::model::journal::Category;
use crate::model::secrets::SecretPolicy;
use crate::model::wire;

/// The arguments of a call that takes plain values.
macro_rules! arguments {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Deserialize, JsonSchema)]
        struct $name { $($(#[$meta])* $field: $kind),* }
    )*};
}
pub(super) use arguments;

arguments! {
    Nothing {}
    Id { id: ItemId }
    Peer { name: Option<String> }
    Task { intent: String, name: Option<String> }
    Paths { #[serde(deserialize_with = "wire::list")] paths: Vec<String> }
    Release { #[serde(default, deserialize_with = "wire::list")] patterns: Vec<String> }
    FindPads { query: Option<String>, #[serde(flatten)] list: ListRequest }
    Forget { id: ItemId, reason: String }
    Confirm {
        id: ItemId,
        #[serde(default, deserialize_with = "wire::list")] cite: Vec<String>,
    }
    AddEntry { category: Category, text: String, #[serde(flatten)] secrets: SecretPolicy }
    ReadJournal { name: Option<String>, archive: Option<String>, limit: Option<usize>, #[serde(default)] all: bool }
    Ping { name: String, text: String }
}

fn whose(name: Option<String>) -> Whose {
    name.map_or(Whose::Mine, Whose::Name)
}

pub fn all() -> Vec<Tool> {
    vec![
        Tool::reading(
            "status",
            "Who is working where: sessions, claims, pads, pinned facts. Call it first.",
            |api, request| api.status(&request),
        ),
        Tool::reading(
            "resume",
            "Your task, plan, claims, pad and facts, or a peer's.",
            |api, Peer { name }| api.resume(&whose(name)),
        ),
        Tool::writing("task", "Announce what you are working on.", |api, Task { intent, name }| {
            api.announce_task(&intent, name.as_deref())
        }),
        Tool::writing(
            "claim",
            "Advisory claim on paths or globs. Reports overlaps and facts.",
            |api, request| api.claim(&request),
        ),
        Tool::writing("release", "Give up these claims, or all.", |api, Release { patterns }| {
            api.release(&patterns)
        }),
        Tool::reading(
            "check",
            "Others' claims on these paths, and facts about them.",
            |api, Paths { paths }| api.check(&paths, false),
        ),
        Tool::writing(
            "done",
            "Release claims, leave your pad, archive your journal.",
            |api, Nothing {}| api.finish(Ending::Done),
        ),
        Tool::reading(
            "pad_list",
            "List pads, or find those with every word of query.",
            |api, FindPads { query, list }| match query {
                Some(query) => api.find_pads(&query, &list).map(|found| json!(found)),
                None => api.list_pads(&list).map(|pads| json!(pads)),
            },
        ),
        Tool::reading(
            "pad_read",
            "Read a pad. Prefer headings, then one section.",
            |api, request| api.read_pad(&request),
        ),
        Tool::writing(
            "pad_create",
            "Start a Markdown pad for a shared workstream.",
            |api, request| api.create_pad(&request),
        ),
        Tool::writing("pad_use", "Attach to a pad, before claiming.", |api, Id { id }| {
            api.use_pad(&id)
        }),
        Tool::writing(
            "pad_append",
            "Add text to a pad or section. Needs no revision.",
            |api, request| api.append_to_pad(&request),
        ),
        Tool::writing(
            "pad_edit",
            "Replace a section, or with none the body. Needs the revision you read.",
            |api, request| api.replace_in_pad(&request),
        ),
        Tool::writing(
            "pad_move",
            "Change a pad's state. trash needs reason and revision.",
            |api, request| api.move_pad(&request),
        ),
        Tool::reading("pad_history", "A pad's revisions, newest first.", |api, request| {
            api.pad_history(&request)
        }),
        Tool::writing("fact", "Record lasting, verified repository knowledge.", |api, request| {
            api.add_fact(&request)
        }),
        Tool::reading(
            "facts",
            "Search facts, each checked against this checkout.",
            |api, request| api.facts(&request),
        ),
        Tool::writing(
            "fact_confirm",
            "A stale fact still holds: pin its evidence anew.",
            |api, Confirm { id, cite }| api.confirm_fact(&id, &cite),
        ),
        Tool::writing(
            "forget",
            "Retire a fact. It can be restored.",
            |api, Forget { id, reason }| api.forget_fact(&id, &reason, SecretPolicy::default()),
        ),
        Tool::writing(
            "journal_add",
            "Note to self that survives compaction. done closes earlier plans.",
            |api, AddEntry { category, text, secrets }| api.add_entry(category, &text, secrets),
        ),
        Tool::reading(
            "journal_read",
            "Your journal or a peer's, newest first.",
            |api, ReadJournal { name, archive, limit, all }| {
                api.read_journal(&ReadJournalRequest { whose: whose(name), archive, limit, all })
            },
        ),
        Tool::writing(
            "ping",
            "Leave a handoff in a peer's journal.",
            |api, Ping { name, text }| api.ping(&name, &text, SecretPolicy::default()),
        ),
    ]
}
