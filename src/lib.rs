//! Shared working memory for the coding agents and people in one git repository.
//!
//! The stable interface is the command line and its JSON. The library offers only
//! [`run`], which is the whole `padlog` program.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod api;
mod checkout;
mod cli;
mod error;
mod git;
mod hooks;
mod host;
mod import;
mod markdown;
mod mcp;
mod model;
mod operations;
mod presence;
mod render;
mod setup;
mod store;
mod web;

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
