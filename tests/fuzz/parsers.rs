//! padlog's own parsers under libFuzzer. They are private, so their sources are compiled in.
//!
//! The first byte picks a parser, and NUL divides the rest into its arguments.

#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../../src/error/mod.rs"]
mod error;
#[path = "../../src/import/mod.rs"]
mod import;
#[path = "../../src/store/journals/format.rs"]
mod journal;
#[path = "../../src/markdown/mod.rs"]
mod markdown;
#[path = "../../src/model/mod.rs"]
mod model;
#[path = "../../src/hooks/payload.rs"]
mod payload;
#[path = "../../src/hooks/tools.rs"]
mod tools;

use markdown::selector::Sections;
use markdown::splice::{self, Operation};
use markdown::{front_matter, merge};
use model::identity::Harness;
use model::pattern::{Case, Pattern, Scope};
use model::secrets::SecretPolicy;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((choice, data)) = data.split_first() else { return };
    let mut parts = data.split(|byte| *byte == 0).map(model::text::decode);
    let [a, b, c] = [(); 3].map(|()| parts.next().and_then(Result::ok).unwrap_or_default());
    match choice % 10 {
        0 => reads_back(journal::read(&a).0),
        1 => {
            let sections = Sections::of(&a);
            for (place, selector) in sections.selectors.iter().enumerate().take(20) {
                assert_eq!(sections.select(selector).ok(), Some(place), "{selector:?}");
            }
            for operation in [Operation::Replace, Operation::Append] {
                _ = splice::write_section(&a, &b, operation, &c, true);
            }
            assert!(splice::append(&a, &c).starts_with(&a));
        }
        2 => {
            if let Some((yaml, _)) = front_matter::split(&a) {
                _ = front_matter::update(yaml, &serde_json::json!({ "title": b }));
                _ = front_matter::merge(yaml, [&b, &c]);
            }
        }
        3 => {
            if let Ok((journal, _)) = import::harnery::read(&a, "owner", SecretPolicy::default()) {
                reads_back(journal);
            }
            _ = import::harnery::split_name(&b);
        }
        4 => {
            let secrets = SecretPolicy::default();
            let read = import::zagens::inventory(&a, "run", secrets);
            let mut run = read.map(|(run, _)| run).unwrap_or_default();
            let lines = (1..).zip(model::text::decode_lines(b.as_bytes()));
            for note in import::zagens::notes(lines, &mut run, secrets).0 {
                let stored = serde_json::to_string(&note).unwrap();
                serde_json::from_str::<model::audit::Note>(&stored).unwrap();
            }
            let stored = serde_json::to_string(&run).unwrap();
            serde_json::from_str::<model::audit::Inventory>(&stored).unwrap();
        }
        5 => _ = import::notes::read(&a),
        6 => _ = (import::areas::read(&a), import::checklist::read(&a)),
        7 => _ = [Harness::Claude, Harness::Codex].map(|one| payload::Payload::parse(one, &a)),
        8 => {
            let (merged, _) = merge::merge_or_mark(&a, &b, &c, ["one", "other"]);
            let has = |text: &str, line: &str| text.lines().any(|own| own == line);
            for line in b.lines().chain(c.lines()).filter(|line| !line.trim().is_empty()) {
                assert!(has(&a, line) || has(&merged, line), "{line:?} is lost");
            }
        }
        _ => {
            if let [Ok(one), Ok(other)] = [a, b].map(|text| Pattern::new(text, None, false)) {
                let [one, other] = [&one, &other].map(|side| Scope::new(side, Case::Sensitive));
                _ = one.overlap(&other);
            }
        }
    }
});

fn reads_back(journal: model::journal::Journal) {
    assert_eq!(journal::read(&journal::write(&journal)).0.entries, journal.entries);
}
