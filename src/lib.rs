//! Shared working memory for the coding agents and people in one git repository.
//!
//! The stable interface is the command line and its JSON. The library offers only
//! [`run`], which is the whole `padlog` program.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod advisor;
mod api;
mod audits;
mod bounds;
mod branches;
mod cache;
mod checkout;
mod citations;
mod cli;
mod collisions;
mod doctor;
mod error;
mod evidence;
mod facts;
mod git;
mod hooks;
mod host;
mod import;
mod journals;
mod markdown;
mod mcp;
mod model;
mod operations;
mod pads;
mod plans;
mod presence;
mod render;
mod search;
mod sessions;
mod setup;
mod store;
mod stories;
mod transfer;
mod views;
mod web;
mod work;
mod workspace;

pub use cli::run;

/// Property tests draw the same cases on every run, unless `PROPTEST_RNG_SEED` says otherwise.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};

    let config = Config { failure_persistence: None, ..Config::default() };
    match config.rng_seed {
        RngSeed::Random => Config { rng_seed: RngSeed::Fixed(1), ..config },
        RngSeed::Fixed(_) => config,
    }
}
