//! Audits of checkouts that are not plain files: submodules, sparse checkouts and links.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

fn finish(repo: &Sandbox, areas: &[&str]) {
    for area in areas {
        repo.ok(&format!("audit append --area {area} --kind cleared --claim read"));
        repo.ok(&format!("audit set-area {area} done"));
    }
}

fn reopened(repo: &Sandbox) -> Value {
    column(&repo.json("audit refresh")["reopened_areas"], "area_id")
}

#[test]
fn refresh_sees_a_submodule_change() {
    let repo = Sandbox::new();
    repo.git(&["clone", "-q", ".", "../library"]);
    repo.git(&["submodule", "add", "-q", "../library", "vendor/library"]);
    repo.git(&["commit", "-q", "-m", "library"]);
    repo.ok("audit init --area vendor=vendor --area inner=vendor/library/README.md");
    let library = repo.at("vendor/library");
    for change in [&|| drop(library.write("README.md", "edited\n")), &|| library.commit("new", "")]
        as [&dyn Fn(); 2]
    {
        finish(&repo, &["vendor", "inner"]);
        assert_eq!(reopened(&repo), json!([]));
        change();
        assert_eq!(reopened(&repo), json!(["vendor", "inner"]));
    }
    repo.git(&["commit", "-q", "-am", "newer library"]);
    finish(&repo, &["vendor", "inner"]);
    repo.git(&["submodule", "deinit", "-q", "vendor/library"]);
    assert_eq!(reopened(&repo), json!([]));
}

#[test]
fn a_sparse_checkout_changes_nothing_outside_its_cone() {
    let repo = Sandbox::new();
    repo.commit("src/a.rs", "a\n");
    repo.commit("docs/b.md", "b\n");
    repo.ok("fact cited --cite docs/b.md:1");
    repo.ok("audit init --area src=src --area docs=docs");
    repo.ok(
        "audit append --area docs --severity low --file docs/b.md:1 --claim x --status verified",
    );
    finish(&repo, &["src", "docs"]);
    repo.git(&["switch", "-q", "-c", "later"]);
    repo.commit("docs/b.md", "changed\n");
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["sparse-checkout", "set", "src"]);
    let refreshed = repo.json("audit refresh");
    assert_eq!([&refreshed["reopened_areas"], &refreshed["reopened_findings"]], [&json!([]); 2]);
    assert_eq!(repo.json("facts")[0]["freshness"], "current");

    repo.git(&["switch", "-q", "later"]);
    assert_eq!(reopened(&repo), json!(["docs"]));
    assert_eq!(repo.json("facts")[0]["freshness"], "changed");
}

#[test]
fn a_large_tree_of_documents_is_split_as_code_is() {
    let repo = Sandbox::new();
    (0..100).for_each(|n| drop(repo.write(&format!("docs/part{}/{n}.md", n % 2), "")));
    repo.git(&["add", "-A"]);
    let status = repo.json("audit init --template workspace_audit");
    assert_eq!((&status["areas_total"], &status["uncovered_total"]), (&json!(7), &json!(0)));
}

#[test]
fn sarif_has_what_code_scanning_needs() {
    let repo = Sandbox::new();
    repo.commit("src/a.rs", "a\n");
    repo.write("link.rs", "a\n");
    repo.ok("audit init --run 'spring/1'");
    repo.ok("audit append --area workspace --severity low --file link.rs:1 --claim 'uses {0}' --status verified");
    repo.shell("ln -sf src/a.rs link.rs").ok();
    let sarif: Value =
        serde_json::from_str(&repo.ok("audit report --partial --format sarif")).unwrap();
    let (run, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    assert_eq!(run["columnKind"], "utf16CodeUnits");
    assert_eq!(run["automationDetails"]["id"], "padlog-audit/spring%2F1/");
    assert_eq!(result["message"]["text"], "uses {{0}}");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "src/a.rs");
}
