//! Input at and past each limit, endless or deeply nested, with little memory and processor time.

use serde_json::json;

use crate::sandbox::{Outcome, Sandbox, assert_has};

/// Runs a shell command that may have 512 MB of data and, for an unoptimised build, 30 seconds.
fn capped(repo: &Sandbox, command: &str) -> Outcome {
    // macOS does not enforce a limit on memory.
    let memory = if cfg!(target_os = "linux") { "ulimit -d 524288" } else { ":" };
    let outcome = repo.shell(&format!("{memory}; ulimit -t 30; {command}"));
    let shown = outcome.stderr.chars().take(400).collect::<String>();
    assert!((0..=6).contains(&outcome.code), "`{command}` ended with {}: {shown}", outcome.code);
    outcome
}

fn with_file(repo: &Sandbox, command: &str, content: &str) -> Outcome {
    repo.write("../input", content);
    capped(repo, &format!("padlog {command}"))
}

#[test]
fn each_limit_admits_its_size_and_refuses_one_more() {
    let repo = Sandbox::with_everything();
    let text = |size: usize| "x".repeat(size);
    let wide = |size: usize| "é".repeat(size);
    let areas = |count: usize| (0..count).map(|n| format!("a{n}=.\n")).collect::<String>();
    let items = |count: usize| (0..count).map(|n| format!("item {n}\n")).collect::<String>();
    let tags = |count: usize| (0..count).map(|n| format!("t{n},")).collect::<String>();
    let citations = |count: usize| "--cite README.md ".repeat(count);
    let claims = |count: usize| (0..count).map(|n| format!("f{n} ")).collect::<String>();
    let cases = [
        ("pad create T --from ../input", &text as &dyn Fn(usize) -> String, 1_000_000, "1,000,000"),
        ("pad create \"$(cat ../input)\"", &wide, 200, "200"),
        ("fact --from ../input", &wide, 4_000, "4,000"),
        ("fact x --tag $(cat ../input)", &tags, 50, "50"),
        ("fact x $(cat ../input)", &citations, 50, "50"),
        ("forget 1 $(cat ../input)", &wide, 4_000, "4,000"),
        ("task $(cat ../input)", &wide, 4_000, "4,000"),
        ("--session $(cat ../input) journal add note x", &wide, 200, "200"),
        ("check $(cat ../input)", &text, 1_024, "1,024"),
        ("--session many claim $(cat ../input)", &claims, 1_000, "1,000"),
        ("journal add note --from ../input", &text, 50_000, "50,000"),
        ("audit handoff t --role review --from ../input", &text, 65_536, "65,536"),
        ("audit checklist write --from ../input", &items, 500, "500"),
        ("audit init --areas ../input", &areas, 10_000, "10,000"),
    ];
    for (command, input, most, named) in cases {
        assert_has(&with_file(&repo, command, &input(most + 1)).fails(2), &[named]);
        with_file(&repo, command, &input(most)).ok();
    }
    let note = |size| json!({"area_id": "a1", "kind": "meta", "claim": text(size)}).to_string();
    with_file(&repo, "audit append --from ../input", &note(65_000)).ok();
    assert_has(
        &with_file(&repo, "audit append --from ../input", &note(65_537)).fails(2),
        &["65,536"],
    );
    repo.ok("doctor");
}

#[test]
fn endless_input_is_refused() {
    let repo = Sandbox::with_everything();
    for command in [
        "pad create T",
        "pad append 1",
        "pad replace 1 --revision 1",
        "fact",
        "journal add note",
        "ping anna",
        "audit append",
        "audit checklist write",
        "audit handoff t --role review",
        "audit init --areas /dev/stdin",
        "journal lint /dev/stdin",
        "pad append 1 --from /dev/zero",
    ] {
        assert_has(&capped(&repo, &format!("yes | padlog {command}")).fails(2), &["at most"]);
    }
    for command in [
        "import weaver /dev/zero",
        "import backup /dev/zero",
        "import harnery /dev/zero",
        "import zagens /dev/zero",
        "fact x --cite /dev/zero",
    ] {
        assert_ne!(capped(&repo, &format!("padlog {command}")).code, 0);
    }
    assert_eq!(capped(&repo, "yes | padlog hook gemini").ok(), "{}\n");
}

#[test]
fn pathological_markdown_is_stored_and_worked_on() {
    work_on_pathological_markdown(100_000);
}

#[test]
#[ignore = "takes over a minute in an unoptimised build"]
fn pathological_markdown_near_the_limit() {
    work_on_pathological_markdown(990_000);
}

fn work_on_pathological_markdown(size: usize) {
    let repo = Sandbox::new();
    let stairs: String =
        (0..size.isqrt()).map(|depth| format!("{}- x\n", " ".repeat(depth))).collect();
    let bodies =
        [">", "- ", "[", "*a", "[a](", "<a ", "`a``", "#\n", "# a\n", "a\n=\n", "\n", "---\n"]
            .map(|unit| unit.repeat(size / unit.len()));
    for (place, body) in bodies.iter().chain([&stairs]).enumerate() {
        let id = place + 1;
        with_file(&repo, "pad create T --from ../input", &format!("{body}\n\n# End\nlast\n")).ok();
        for command in [
            format!("append {id} --section End --text more"),
            format!("edit-section {id} End --text other --revision 1 --merge"),
            format!("diff {id} r0"),
        ] {
            let outcome = capped(&repo, &format!("padlog pad {command}"));
            assert!(outcome.code == 0, "{:?}: {outcome:?}", &body[..9]);
        }
        assert!(repo.body(id as u32).ends_with("# End\nother\nmore\n"));
    }
}

#[test]
fn nested_and_swollen_json_is_refused() {
    let repo = Sandbox::with_everything();
    let deep =
        |open: &str, close: &str| format!("{}1{}", open.repeat(500_000), close.repeat(500_000));
    let inputs = [
        deep("[", "]"),
        deep("{\"a\":", "}"),
        format!(r#"{{"area_id":"a","kind":"meta","claim":"x","more":{}}}"#, deep("[", "]")),
        format!(
            r#"{{"area_id":"a","kind":"meta","claim":"x","more":[{}0]}}"#,
            "0,".repeat(3_900_000)
        ),
        format!(r#"{{"areas":[],"items":[{}{{}}]}}"#, "{},".repeat(2_500_000)),
        "{}\n".repeat(2_500_000),
    ];
    for input in inputs {
        for command in ["audit append", "audit init --areas ../input", "audit checklist write"] {
            with_file(&repo, &format!("{command} <../input"), &input).fails(2);
        }
        let payload = format!(
            r#"{{"hook_event_name":"AfterTool","session_id":"s","tool_response":[{}]}}"#,
            [input.trim().replace('\n', ",").as_str(); 4].join(",")
        );
        assert_eq!(with_file(&repo, "hook gemini <../input", &payload).ok(), "{}\n");
        repo.write("../run/inventory.json", &input);
        assert_has(&capped(&repo, "padlog import zagens ../run").no(), &["inventory.json"]);
        repo.write("../run/inventory.json", r#"{"areas":[]}"#);
        repo.write("../run/notes.jsonl", &input);
        assert_has(&capped(&repo, "padlog import zagens ../run").no(), &["notes.jsonl"]);
    }
}

#[test]
fn nested_and_self_multiplying_yaml_costs_only_its_pad() {
    let repo = Sandbox::with_plan();
    let stored = repo.git(&["show", "refs/padlog/pads/1:pad.md"]);
    let laughs: String = (1..12)
        .map(|n| format!("k{n}: &k{n} [{}]\n", format!("*k{},", n - 1).repeat(10)))
        .collect();
    for yaml in [
        format!("k: {}\n", "[".repeat(7_000)),
        format!("k: {}\n", "[".repeat(900_000)),
        format!("k0: &k0 x\n{laughs}"),
    ] {
        repo.write("../pad.md", stored.replacen("---\n", &format!("---\n{yaml}"), 1));
        let tree = repo.shell(r#"printf '100644 blob %s\tpad.md\n' "$(git hash-object -w ../pad.md)" | git mktree"#).ok();
        let commit = repo.git(&["commit-tree", tree.trim(), "-m", "by hand"]);
        repo.git(&["update-ref", "refs/padlog/pads/2", commit.trim()]);
        assert_has(&capped(&repo, "padlog pad rename 2 New").fails(6), &["front matter"]);
        assert_has(&capped(&repo, "padlog status").ok(), &["OAuth rollout"]);
    }
}

#[test]
fn nested_globs_are_compared_or_refused() {
    let repo = Sandbox::new();
    for (n, glob) in [
        "*a".repeat(510),
        "**/a/".repeat(200),
        "?*".repeat(510),
        "{*,".repeat(200) + "*" + &"}".repeat(200),
        "[".repeat(1_000) + "*",
        "{".repeat(1_000),
    ]
    .iter()
    .enumerate()
    {
        with_file(&repo, &format!("--session s{n} claim \"$(cat ../input)\""), glob);
        assert_has(&with_file(&repo, "check \"$(cat ../input)\"", glob).no(), &[&format!("s{n}")]);
    }
    assert_has(
        &with_file(&repo, "claim \"$(cat ../input)\"", &"{a,b}".repeat(200)).fails(2),
        &["4096"],
    );
}
