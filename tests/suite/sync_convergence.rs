//! Three clones edit at random while offline, and sync in random order.

use serde_json::Value;

use crate::sandbox::{Dice, Sandbox, assert_has, column, setting};

const SECTIONS: [&str; 3] = ["Goal", "Decisions", "Log"];

/// What was acknowledged.
#[derive(Default)]
struct Ledger {
    /// A pad's key and a commit that must stay in its history.
    commits: Vec<(String, String)>,
    /// A pad's key and a line that was appended to the section that nobody rewrites.
    lines: Vec<(String, String)>,
    facts: Vec<String>,
    notes: Vec<String>,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn edit(clone: &Sandbox, word: &str, dice: &mut Dice, ledger: &mut Ledger) {
    let pads = clone.json("pad list --state all");
    let pad = &pads[dice.below(pads.as_array().unwrap().len())];
    let (key, revision) = (text(&pad["key"]), &pad["revision"]);
    let (section, area) = (SECTIONS[dice.below(2)], ["a", "b"][dice.below(2)]);
    let command = match dice.below(14) {
        0 => format!("pad create {word} --text '# Goal\n# Decisions\n# Log\n'"),
        1 | 2 => {
            ledger.facts.push(word.to_owned());
            return drop(clone.ok(&format!("fact {word}")));
        }
        3 => {
            let facts = clone.json("facts --all");
            let fact = &facts[dice.below(facts.as_array().unwrap().len())];
            let rest = if fact["retired"] == true { "--undo" } else { word };
            return drop(clone.ok(&format!("forget {} {rest}", fact["key"])));
        }
        4 | 5 => {
            ledger.notes.push(word.to_owned());
            return drop(
                clone.ok(&format!("audit append --run r --area {area} --kind meta --claim {word}")),
            );
        }
        6 => {
            let status = ["pending", "in_progress", "done", "deferred"][dice.below(4)];
            return drop(
                clone.ok(&format!("audit set-area --run r {area} {status} --reason {word}")),
            );
        }
        _ if pad["state"] != "active" => format!("pad restore {key}"),
        7 => format!("pad archive {key}"),
        8 => format!("pad rename {key} {word}"),
        9 | 10 => format!("pad edit-section {key} {section} --text {word} --revision {revision}"),
        _ => {
            ledger.lines.push((key.clone(), format!("{word}\n")));
            format!("pad append {key} --section Log --text {word}")
        }
    };
    let written = clone.json(&command);
    ledger.commits.push((text(&written["key"]), text(&written["commit"])));
}

/// All that is shared, by the names that mean the same in every clone.
fn content(clone: &Sandbox) -> Vec<String> {
    let keys = column(&clone.json("pad list --state all"), "key");
    let pad = |key| {
        let pad = clone.json(&format!("pad read {key} --full"));
        ["key", "commit", "title", "state", "conflicted", "content"]
            .map(|field| pad[field].to_string())
            .concat()
    };
    let mut all: Vec<_> = keys.as_array().unwrap().iter().map(pad).collect();
    all.sort();
    all.extend([clone.refs("facts"), clone.refs("audits")]);
    all
}

#[test]
fn three_clones_converge_and_lose_nothing() {
    for case in 0..setting("PADLOG_TEST_CASES", 3) {
        let (mut dice, mut ledger) = (Dice::new(case), Ledger::default());
        let clones = Sandbox::clones(["anna", "bob", "carl"]);
        clones[0].ok("pad create Shared --text '# Goal\n# Decisions\n# Log\n'");
        clones[0].ok("audit init --run r --area a=README.md --area b=README.md");
        for area in ["a", "b"] {
            clones[0].ok(&format!("audit append --area {area} --kind cleared --claim fine"));
        }
        for clone in &clones {
            clone.ok("fact first");
            clone.ok("sync origin");
        }
        for step in 0..60 {
            let clone = clones[dice.below(3)].minute(dice.below(1_000) as i64);
            match dice.below(10) {
                0 | 1 => drop(clone.ok("sync origin")),
                2 => drop(clone.ok("sync origin --pull-only")),
                _ => edit(&clone, &format!("w{step}w"), &mut dice, &mut ledger),
            }
        }
        let first = dice.below(3);
        for turn in 0..5 {
            clones[(first + turn) % 3].ok("sync origin");
        }

        let (remote, expected) = (clones[0].origin().refs(""), content(&clones[0]));
        for clone in &clones {
            assert_has(&clone.ok("sync origin"), &["nothing new"]);
            assert_eq!(content(clone), expected, "case {case}");
            clone.assert_sound();
        }
        let clone = &clones[first];
        assert_eq!(clone.origin().refs(""), remote);
        for (key, commit) in &ledger.commits {
            assert_has(
                &clone.json(&format!("pad history {key} --limit 1000")).to_string(),
                &[commit],
            );
        }
        for (key, line) in &ledger.lines {
            let body = clone.ok(&format!("pad read {key} --raw"));
            assert_eq!(body.matches(line).count(), 1, "case {case}: {line} in\n{body}");
        }
        for (words, listing) in [
            (&ledger.facts, "facts --all --full"),
            (&ledger.notes, "audit list-notes --run r --limit 1000"),
        ] {
            let listed = clone.json(listing).to_string();
            for word in words {
                assert_eq!(listed.matches(word).count(), 1, "case {case}: {word} in {listed}");
            }
        }
    }
}
