//! A whole audit: four workers, a death, a code change, and the report.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column, in_parallel};

/// A workspace with a root package, three members of which one is large, and an excluded crate.
fn workspace() -> Sandbox {
    let repo = Sandbox::new();
    for member in ["core", "net", "big", "old"] {
        repo.write(&format!("crates/{member}/Cargo.toml"), "[package]\n");
        repo.write(&format!("crates/{member}/src/lib.rs"), "// top\nlet x = input[index];\n");
    }
    for n in 0..30 {
        repo.write(&format!("crates/big/src/flat{n}.rs"), "");
        repo.write(&format!("crates/big/src/deep/part{}.rs", n % 6), "");
    }
    repo.write("src/main.rs", "");
    repo.commit(
        "Cargo.toml",
        "[package]\n[workspace]\nmembers = [\"crates/*\"]\nexclude = [\"crates/old\"]\n",
    );
    repo
}

/// Takes areas until none is left. `core` and `net` each get a verified finding.
const WORKER: &str = r#"
while area=$(padlog audit next --worker "$WORKER" --json | sed -n 's/^{"area_id":"\([^"]*\)".*/\1/p'); [ -n "$area" ]; do
    echo "$area"
    [ "$WORKER" != doomed ] || read -r never
    case $area in
    crates-core | crates-net)
        padlog audit append --area "$area" --severity high --status verified --quote 'input[index]' \
            --file "crates/${area#crates-}/src/lib.rs" --line 2 --claim "<b>Unchecked</b> index in $area" --evidence '```' >&2 ;;
    *) padlog audit append --area "$area" --kind cleared --claim fine >&2 ;;
    esac
    padlog audit set-area "$area" done >&2
done"#;

#[test]
fn an_audit_survives_a_dead_worker_and_a_code_change() {
    let repo = workspace().minute(0);
    let started = repo.json("audit init --template workspace_audit --scope 'input handling'");
    let all = [
        "workspace",
        "crates-big",
        "crates-big-src",
        "crates-big-src-2",
        "crates-big-src-deep",
        "crates-core",
        "crates-net",
    ];
    assert_eq!(
        (column(&started["areas"], "id"), &started["uncovered_total"]),
        (json!(all), &json!(0))
    );

    let mut doomed = repo.with("WORKER", "doomed").command("sh", &["-ec", WORKER]).spawn().unwrap();
    let mut first = [0; 10];
    std::io::Read::read_exact(doomed.stdout.as_mut().unwrap(), &mut first).unwrap();
    let finished =
        in_parallel(3, |n| repo.with("WORKER", format!("worker-{n}")).shell(WORKER).ok()).concat();
    doomed.kill().unwrap();
    doomed.wait().unwrap();
    assert_eq!((&first, finished.lines().count()), (b"workspace\n", 6));
    assert_has(&repo.fails(5, "audit report"), &["still open: workspace"]);
    let repo = repo.minute(31).with("WORKER", "successor");
    assert_eq!(repo.shell(WORKER).ok(), "workspace\n");
    assert_eq!(repo.json("audit refresh")["reopened_areas"], json!([]));

    // A moved line, a changed line, a new file, and line ends that change nothing.
    repo.commit("crates/core/src/lib.rs", "// new\n// top\nlet x = input[index];\n");
    repo.write("crates/net/src/lib.rs", "// top\nlet x = input.get(index);\n");
    repo.write("crates/big/src/zebra.rs", "");
    repo.write("crates/old/Cargo.toml", "[package]\r\n");
    assert_has(
        &repo.ok("audit report"),
        &["1 verified finding. Left out: 0 unverified, and 1 stale", "Changed since their review"],
    );
    let refreshed = repo.json("audit refresh");
    assert_eq!(
        column(&refreshed["reopened_areas"], "area_id"),
        json!(["crates-big-src-2", "crates-core", "crates-net"])
    );
    assert_eq!(refreshed["reopened_areas"][0]["files"], json!(["crates/big/src/zebra.rs"]));
    assert_eq!(column(&refreshed["reopened_findings"], "area_id"), json!(["crates-net"]));
    assert_eq!(repo.json("audit status")["warnings"], json!([]));

    let reopened = &refreshed["reopened_findings"][0]["supersedes"];
    repo.fails(5, &format!("audit verify-note {reopened}"));
    repo.fails(5, "audit set-area crates-net done");
    repo.ok(&format!("audit append --kind cleared --supersedes {reopened} --claim fixed"));
    repo.ok("audit append --area _global --severity low --claim 'a mere hunch'");
    repo.ok("audit set-area crates-net done");
    repo.ok("audit set-area crates-core done");
    repo.ok("audit set-area crates-big-src-2 deferred --reason 'being rewritten'");

    let report = repo.ok("audit report");
    assert_has(
        &report,
        &[
            "# Audit report: anna\n",
            "### HIGH",
            r"\<b>Unchecked",
            "`crates/core/src/lib.rs:3`",
            "1 unverified, and 0 stale",
            "6 of 7 areas done",
            "being rewritten",
        ],
    );
    assert!(!report.contains("hunch") && !report.contains("crates-net"), "{report}");
    let sarif: Value = serde_json::from_str(&repo.ok("audit report --format sarif")).unwrap();
    let (run, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    assert_eq!(
        (&sarif["version"], &result["ruleId"]),
        (&json!("2.1.0"), &run["tool"]["driver"]["rules"][0]["id"])
    );
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "crates/core/src/lib.rs"}, "region": {"startLine": 3, "startColumn": 1, "endLine": 3, "endColumn": 22}})
    );
    repo.assert_sound();
}
