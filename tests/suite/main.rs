//! The real binary, with real git as the oracle.

mod audit_checkouts;
mod audit_notes;
mod audit_runs;
mod audit_story;
mod auto_sync;
mod beside_git;
mod board;
mod claims;
mod collisions;
mod concurrency;
mod contract;
mod conventions;
mod diagnostics;
mod doctor;
mod evidence;
mod export;
mod facts;
mod faults;
mod flush_order;
mod format_1;
mod front_ends;
mod fuzz_findings;
mod guesses;
mod handover;
mod hooks;
mod host_repository;
mod identity;
mod imports;
mod journals;
mod kills;
mod late;
mod layering;
mod limits;
mod manual;
mod mcp;
mod mcp_clients;
mod pad_editor;
mod pad_history;
mod pad_reading;
mod pad_writing;
mod paths;
mod plan_simulation;
mod plans;
mod repositories;
mod resume;
mod sandbox;
mod saved_work;
mod search;
mod secrecy;
mod sessions;
mod setup;
mod shared_plan;
mod signals;
mod speaking;
mod storage;
mod stories;
mod sync;
mod sync_convergence;
mod sync_remotes;
mod two_agents;
mod undone;
mod waking;
mod web;
mod wrong_answers;

#[test]
fn every_test_file_is_listed() {
    let listed = include_str!("main.rs");
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite")).unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        assert!(name == "main" || listed.contains(&format!("\nmod {name};")), "{name} never runs");
    }
}
