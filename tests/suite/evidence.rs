//! Evidence follows its code, never vouches for other code, and shows what changed.

use expect_test::expect;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column, fixture};

const TOP: &str = "import math\n\n\n";
const FARE: &str = "\
def fare(zones, is_peak):
    price = 150 * zones
    if is_peak:
        price += surcharge('peak hours', zones)
        price = math.ceil(price)
    return price
";
const OTHER: &str = "\n\ndef refund(ticket):\n    return ticket.price - ticket.fee\n";

/// Fact 1 cites `fare`.
fn cited() -> Sandbox {
    let repo = Sandbox::new().minute(0);
    repo.commit("src/fare.py", &format!("{TOP}{FARE}{OTHER}"));
    repo.ok("fact 'Peak fares round up' --cite src/fare.py:4-9");
    repo
}

#[track_caller]
fn standing(repo: &Sandbox) -> String {
    let citation = &repo.json("fact --show 1")["citations"][0];
    let text = |key: &str| citation[key].to_string().replace('"', "");
    format!("{} {}:{}-{}", text("freshness"), text("file"), text("line"), text("line_end"))
}

#[test]
fn it_follows_a_rename_a_move_and_a_formatter_committed_or_not() {
    let formatted = "\
def fare(\n\tzones,\n\tis_peak,\n):\n\tprice = 150 * zones\n\tif (is_peak):
\t\tprice += surcharge(\"peak hours\", zones)\n\t\tprice = math.ceil(price)\n\treturn (price)\n";
    let repo = cited();
    let steps: [(&dyn Fn(), _); 3] = [
        (&|| drop(repo.shell("mkdir lib; mv src/fare.py lib/price.py").ok()), "lib/price.py:4-9"),
        (
            &|| {
                repo.write("lib/price.py", format!("{TOP}{OTHER}"));
                repo.write("lib/peak.py", FARE);
            },
            "lib/peak.py:1-6",
        ),
        (&|| drop(repo.write("lib/peak.py", formatted)), "lib/peak.py:1-9"),
    ];
    for (step, place) in steps {
        step();
        assert_eq!(standing(&repo), format!("current {place}"));
        let file = place.split(':').next().unwrap();
        assert_eq!(column(&repo.json(&format!("check {file}"))["facts"], "id"), json!([1]));
        repo.commit("README.md", place);
        assert_eq!(standing(&repo), format!("current {place}"));
        assert_eq!(column(&repo.json("check lib")["facts"], "id"), json!([1]));
        assert_eq!(column(&repo.json(&format!("facts --path {file}")), "id"), json!([1]));
    }
    let citation = &repo.json("facts")[0]["citations"][0];
    assert_eq!(
        (&citation["moved_from_file"], &citation["reformatted"]),
        (&json!("src/fare.py"), &json!(true))
    );
    assert_eq!(repo.git(&["rev-list", "--count", "refs/padlog/facts"]), "1\n");
}

#[test]
fn it_follows_in_a_fresh_clone_after_a_squash() {
    let [anna] = Sandbox::clones(["anna"]);
    anna.git(&["switch", "-qc", "topic"]);
    anna.commit("src/fare.py", &format!("{TOP}{FARE}{OTHER}"));
    anna.ok("fact 'Peak fares round up' --cite src/fare.py:4-9");
    anna.git(&["mv", "src/fare.py", "price.py"]);
    anna.commit("README.md", "moved");
    anna.git(&["switch", "-q", "main"]);
    anna.git(&["merge", "-q", "--squash", "topic"]);
    anna.commit("README.md", "squashed");
    anna.git(&["push", "-q", "origin", "main"]);
    anna.ok("sync origin");
    anna.at("..").git(&["clone", "-q", "--no-local", "origin.git", "bob"]);
    let bob = anna.at("../bob");
    bob.ok("sync origin");
    assert_eq!(standing(&bob), "current price.py:4-9");
}

#[test]
fn it_never_vouches_for_other_code() {
    for (old, new) in [
        ("        price = math", "    price = math"),
        ("peak hours", "peak  hours"),
        ("+=", "-="),
        ("150", "15"),
        ("    return price\n", "    return price\n    log(price)\n"),
    ] {
        let repo = cited();
        let edited = FARE.replace(old, new);
        repo.write("src/fare.py", format!("{TOP}{edited}{OTHER}"));
        repo.write("src/copy.py", FARE);
        let last = 3 + edited.lines().count();
        assert_eq!(standing(&repo), format!("changed src/fare.py:4-{last}"), "{new}");
    }
    let repo = cited();
    repo.write("src/fare.py", format!("{TOP}{OTHER}"));
    assert_eq!(standing(&repo), "missing src/fare.py:4-9");
    repo.write("src/a.py", FARE.replace("150", "175"));
    assert_eq!(standing(&repo), "changed src/a.py:1-6");
    repo.write("src/a.py", FARE);
    repo.write("src/b.py", FARE);
    assert_has(&standing(&repo), &["changed"]);
}

#[test]
fn a_line_that_means_something_else_where_it_stands_now_has_changed() {
    let check = "    require_role(user, 'admin', strict=True)\n";
    for (file, before, after) in [
        (
            "a.py",
            format!("def delete(user):\n{check}    a()\ndef show(user):\n    b()\n"),
            format!("def delete(user):\n    a()\ndef show(user):\n{check}    b()\n"),
        ),
        (
            "a.c",
            "void f() {\n  check(u, 1);\n}\n".into(),
            "void f() {\n  if (debug)\n  check(u, 1);\n}\n".into(),
        ),
        (
            "a.js",
            "a()\nconst ok = isAdmin(u)\nb()\n".into(),
            "a()\nconst ok = isAdmin(u)\n  || true\nb()\n".into(),
        ),
    ] {
        let repo = Sandbox::new();
        repo.commit(file, &before);
        repo.ok(&format!("fact Checked --cite {file}:2"));
        repo.write(file, after);
        assert_has(&standing(&repo), &["changed"]);
    }
}

#[test]
fn code_that_a_commit_moved_is_found_there_also_in_a_shallow_clone() {
    let repo = cited();
    repo.commit("src/other.py", OTHER);
    repo.write("src/fare.py", TOP);
    repo.commit("src/other.py", &format!("{FARE}{OTHER}"));
    assert_eq!(column(&repo.json("check src/other.py")["facts"], "id"), json!([1]));
    assert_eq!(column(&repo.json("search peak --path src/other.py"), "id"), json!([1]));
    repo.git(&["clone", "-q", "--depth=1", "--no-local", ".", "../shallow"]);
    let shallow = repo.at("../shallow");
    shallow.git(&["fetch", "-q", "origin", "refs/padlog/*:refs/padlog/*"]);
    assert_eq!(standing(&shallow), "current src/other.py:1-6");
    repo.write("src/other.py", FARE.replace("150", "175"));
    assert_eq!(column(&repo.json("preflight src/other.py")["facts"], "id"), json!([1]));
}

#[test]
fn comments_count_only_where_the_citation_starts_with_one() {
    let repo = cited();
    let write = |comment: &str| {
        repo.write("src/fare.py", FARE.replace("    if", &format!("    # {comment}\n    if")))
    };
    write("Rush hour costs more");
    repo.ok("fact Comment --cite src/fare.py:3-4");
    write("Rush hour costs less");
    assert_eq!(column(&repo.json("facts"), "freshness"), json!(["changed", "current"]));
}

#[test]
fn a_change_takes_one_look_and_one_command() {
    let repo = cited();
    repo.ok("facts --check");
    repo.git(&["branch", "earlier"]);
    repo.write("src/fare.py", format!("# Fares\n{TOP}{}{OTHER}", FARE.replace("150", "175")));
    repo.git(&["add", "-A"]);
    assert_eq!(column(&repo.json("preflight")["facts"], "id"), json!([1]));
    repo.commit("README.md", "dearer");
    repo.run("facts --check").is(expect![[r#"
        #1 [stale: changed] Peak fares round up
            src/fare.py:5-10 (changed, moved from line 4); recorded on main
            now at src/fare.py:5-10:
               def fare(zones, is_peak):
              -    price = 150 * zones
              +    price = 175 * zones
                   if is_peak:
                       price += surcharge('peak hours', zones)
        --- stderr
        hint: if one still holds, run `padlog fact --confirm ID`; if not, update or forget it
        --- exit 1
    "#]]);
    repo.run("fact --confirm 1").is(expect![[r#"
        #1 Peak fares round up
            src/fare.py:5-10 (current)
            src/fare.py as cited:
              def fare(zones, is_peak):
                  price = 175 * zones
                  if is_peak:
                      price += surcharge('peak hours', zones)
                      price = math.ceil(price)
                  return price
        --- stderr
        --- exit 0
    "#]]);
    repo.run("fact --show 1").is(expect![[r#"
        #1 Peak fares round up
            src/fare.py:5-10 (current)
            src/fare.py as cited:
              def fare(zones, is_peak):
                  price = 175 * zones
                  if is_peak:
                      price += surcharge('peak hours', zones)
                      price = math.ceil(price)
                  return price
        History:
          2026-03-01 09:00:00Z  anna  add #1 Peak fares round up
          2026-03-01 09:00:00Z  anna  confirm src/fare.py:5-10
        --- stderr
        --- exit 0
    "#]]);
    repo.git(&["switch", "-q", "earlier"]);
    assert_eq!(standing(&repo), "current src/fare.py:4-9");
    repo.write("src/fare.py", TOP);
    assert_has(&repo.fails(2, "fact --confirm 1"), &["--cite"]);
}

#[test]
fn lines_can_be_cited_by_their_text() {
    let repo = cited();
    let fact = repo.json("fact Refunds --cite src/fare.py --quote 'ticket.price  - ticket.fee'");
    assert_eq!(fact["citations"][0]["line"], 13);
    assert_has(&repo.fails(2, "fact x --cite src/fare.py --quote 'price ='"), &["5, 8"]);
    repo.fails(2, "fact x --cite src/fare.py --quote nowhere");
    assert_has(&repo.fails(2, "fact 4"), &["fact --show 4"]);
    assert_has(&repo.run("fact Refunds").stderr, &["fact 2 says exactly the same"]);
}

#[test]
fn the_text_of_an_ignored_file_or_a_credential_is_not_stored() {
    let repo = cited();
    repo.commit(".gitignore", "local.py\n");
    repo.write("local.py", "def private_name():\n    return 'private words'\n");
    repo.write("keys.py", format!("KEY = 'ghp_{}'\n", "a1B2".repeat(9)));
    for file in ["local.py:1-2", "keys.py"] {
        assert_has(&repo.run(&format!("fact About --cite {file}")).stderr, &["only digests"]);
    }
    let log = repo.git(&["log", "-p", "refs/padlog/facts"]);
    assert!(log.contains("surcharge") && !log.contains("private") && !log.contains("a1B2"));
}

#[test]
fn a_citation_of_the_first_release_follows_where_git_has_its_text() {
    let repo = Sandbox::unborn(&[]);
    repo.commit("lib.rs", "one\ntwo\n");
    repo.git(&[
        "fetch",
        "-q",
        &fixture("format-1/store.bundle"),
        "refs/padlog/facts:refs/padlog/facts",
    ]);
    let cited = |repo: &Sandbox| -> Value {
        let facts = column(&repo.json("facts --all"), "citations");
        facts.as_array().unwrap().iter().find_map(|all| all.get(0)).unwrap().clone()
    };
    repo.git(&["mv", "lib.rs", "main.rs"]);
    repo.commit("README.md", "");
    assert_eq!(
        (&cited(&repo)["file"], &cited(&repo)["freshness"]),
        (&json!("main.rs"), &json!("current"))
    );
}

#[test]
fn a_finding_follows_from_the_start_and_the_report_shows_its_code() {
    let repo = cited();
    repo.ok("audit init --run r --area src=src --area top=README.md");
    let append = "audit append --severity high --file src/fare.py";
    assert_eq!(repo.json(&format!("{append} --line 5 --claim Fixed"))["area_id"], "src");
    let wrong = repo.run(&format!("{append} --line 4 --quote math.ceil --claim Rounds"));
    assert_has(&wrong.stderr, &["it is at line 8"]);
    repo.ok(&format!("{append} --line 13 --quote ticket.fee --claim Fee"));
    repo.write("src/fare.py", format!("# Fares\n{TOP}{FARE}{OTHER}"));
    assert_has(
        &repo.ok("audit verify-note note-001 note-003"),
        &["fare.py:6", "150 * zones", "fare.py:14"],
    );
    let report = repo.ok("audit report --partial");
    assert_has(&report, &["price = 150 * zones"]);
    assert_eq!(report.matches("verified without a quote").count(), 1);
    repo.commit("README.md", "");
    repo.write("src/fare.py", format!("# Fares\n{TOP}{}{OTHER}", FARE.replace("150", "175")));
    assert_eq!(column(&repo.json("preflight src")["findings"], "claim"), json!(["Fixed"]));
}

#[test]
fn a_line_that_changes_blocks_is_changed_in_a_language_that_is_not_known() {
    for (file, before, after) in [
        ("c.yml", "prod:\n  tls: true\n  port: 1\ndev:\n", "prod:\n  port: 1\ndev:\n  tls: true\n"),
        (
            "c.toml",
            "[prod]\ntls = true\n[dev]\nport = 2\n",
            "[prod]\n[dev]\ntls = true\nport = 2\n",
        ),
        (
            "c.rb",
            "def drop\n  check\nend\ndef list\nend\n",
            "def drop\nend\ndef list\n  check\nend\n",
        ),
    ] {
        let repo = Sandbox::new();
        repo.commit(file, before);
        repo.ok(&format!("fact 'It is guarded' --cite {file}:2"));
        repo.write(file, format!("# Settings\n\n{before}"));
        assert_has(&standing(&repo), &[&format!("current {file}:4")]);
        repo.write(file, after);
        assert_has(&standing(&repo), &["changed"]);
    }
}

#[test]
fn neither_a_twin_nor_a_backup_stands_in_for_deleted_code() {
    let function = |name| {
        format!(
            "def {name}(request):\n    require_role(request.user, 'admin', strict=True)\n    return {name}\n\n"
        )
    };
    let repo = Sandbox::new();
    repo.commit("d.py", &(function("read") + &function("drop")));
    repo.ok("fact 'Dropping needs an admin' --cite d.py:6");
    for rest in ["def drop(request):\n    return drop\n", ""] {
        repo.write("d.py", function("read") + rest);
        assert_eq!(repo.json("fact --show 1")["citations"][0]["placed"], false);
        assert_ne!(repo.run("fact --confirm 1").code, 0);
    }

    let repo = cited();
    repo.shell("mv src/fare.py src/fare.py.orig").ok();
    assert_eq!(standing(&repo), "missing src/fare.py:4-9");
}

#[test]
fn confirming_one_citation_keeps_the_other_good_ones() {
    let repo = cited();
    repo.commit("limits", "low\nhigh\nother\n");
    repo.ok("fact 'Both matter' --cite src/fare.py:4-9 --cite limits:1");
    let places = || column(&repo.json("fact --show 2")["citations"], "line");
    repo.write("limits", "high\nlower\nother\n");
    repo.ok("fact --confirm 2 --cite limits:2");
    assert_eq!(places(), json!([4, 2]));
    repo.ok("fact --confirm 2 --cite limits:3");
    assert_eq!(places(), json!([4, 2, 3]));
    repo.write("limits", "high\nlower\nchanged\n");
    assert_eq!(repo.json("fact --show 2")["freshness"], "changed");
}

#[test]
fn a_reworded_finding_stays_with_its_code() {
    let repo = cited();
    repo.ok("audit init --run r --area all=.");
    let reword = |old: u32, more: &str| {
        repo.run(&format!(
            "--json audit append --kind finding --supersedes {old} --claim again {more}"
        ))
    };
    let standing = |note: &str| {
        let note: Value = serde_json::from_str(note).unwrap();
        json!([note["file"], note["line"], note["quote"], note["freshness"]])
    };
    repo.ok("audit append --area all --kind finding --severity high --claim first --file src/fare.py:7 --quote surcharge");
    repo.shell("git mv src/fare.py src/price.py").ok();
    repo.write("src/price.py", format!("\n\n{TOP}{FARE}{OTHER}"));
    assert_eq!(standing(&reword(1, "").ok()), json!(["src/price.py", 9, "surcharge", "current"]));

    repo.write("src/price.py", format!("{TOP}{}{OTHER}", FARE.replace("surcharge", "discount")));
    assert_has(&reword(2, "--status verified").fails(5), &["has changed"]);
    assert_eq!(standing(&reword(2, "").ok()), json!(["src/price.py", 7, "surcharge", "changed"]));
    repo.fails(5, "audit verify-note 3");
}

#[test]
fn the_top_of_a_bare_layout_calls_nothing_stale() {
    let top = cited().at("..");
    top.shell(
        "mkdir top; cd top; git clone -q --mirror ../repo .bare; echo 'gitdir: ./.bare' >.git",
    )
    .ok();
    let listed = top.at("top").run("facts");
    assert_has(&listed.stderr, &["no evidence is checked here"]);
    assert!(!listed.ok().contains("stale"));
}

#[test]
fn a_file_that_repeats_itself_is_cited_by_its_text() {
    let repo = Sandbox::new();
    let lines = "    x = x + 1\n".repeat(5_000);
    repo.write("rep.py", format!("def f():\n{lines}"));
    repo.ok("fact r --cite rep.py:1000-3000");
    repo.write("rep.py", format!("import os\ndef f():\n{lines}"));
    assert_eq!(standing(&repo), "current rep.py:1000-3000");
    repo.write("rep.py", format!("def f():\n{}", lines.replace('1', "2")));
    assert!(standing(&repo).starts_with("changed"));
}

#[test]
fn a_reworded_finding_that_repeats_its_line_stays_with_its_code_too() {
    for line in [7, 9] {
        let repo = cited();
        repo.ok("audit init --run r --area all=.");
        repo.ok("audit append --area all --kind finding --claim first --file src/fare.py:7 --quote surcharge");
        repo.write("src/fare.py", format!("\n\n{TOP}{FARE}{OTHER}"));
        let note = repo.json(&format!(
            "audit append --kind finding --supersedes 1 --claim again --line {line}"
        ));
        assert_eq!(json!([note["line"], note["quote"]]), json!([9, "surcharge"]));
    }
}
