//! One working day in two worktrees, in the spellings that Weaver and Harnery users know.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, column};

#[test]
fn a_workstream_from_start_to_archive() {
    let one = Sandbox::new().without("PADLOG_SESSION").with("WEAVER_SESSION", "Foo");
    let two = one.worktree("second").with("WEAVER_SESSION", "Bar").with("EDITOR", "true");
    let before = one.users_state();
    two.write("findings.md", "The provider rejects plain redirects.\n");
    let steps = [
        (&one, "padlog status"),
        (&one, "padlog task 'implement OAuth callback validation'"),
        (&one, "padlog scratchpad list"),
        (
            &one,
            "padlog scratchpad create 'OAuth rollout' --from - <<'END'\n# Goal\n\nShip it.\n\n# Decisions\n\n# Findings\nEND",
        ),
        (&one, "padlog scratchpad use 1"),
        (&one, "padlog claim 'src/auth/**' --reason 'callback and token validation'"),
        (&two, "padlog scratchpad read 1 --headings"),
        (&two, "padlog scratchpad read 1 --section Decisions"),
        (&two, "padlog scratchpad read 1 --tail 40"),
        (&two, "padlog scratchpad read 1 --full"),
        (&two, "padlog scratchpad read 1 --json"),
        (&two, "padlog scratchpad find 'PKCE callback' --state active --json"),
        (&two, "padlog scratchpad list --state all --limit 100"),
        (
            &one,
            "echo 'Use PKCE.' | padlog scratchpad edit-section 1 Decisions --from - --revision 1",
        ),
        (&two, "padlog scratchpad edit-section 1 Findings --from findings.md --revision 2"),
        (&one, "echo More. | padlog scratchpad append 1 --from - --revision 3"),
        (&two, "padlog scratchpad rename 1 'OAuth callback rollout' --revision 4"),
        (&two, "padlog scratchpad history 1 --limit 30 --json"),
        (&two, "padlog scratchpad history 1 --full"),
        (&two, "padlog scratchpad edit 1 --revision 5"),
        (&one, "padlog fact 'AuthService owns OAuth callback validation' --path 'src/auth/**'"),
        (&two, "padlog facts oauth --json"),
        (&two, "padlog fact 'Callback validation moved to OAuthService' --update 1"),
        (&one, "padlog forget 2 'the old provider was removed'"),
        (&one, "padlog scratch add plan 'refactor the retry loop'"),
        (&two, "padlog scratch add blocker 'waiting on the config change'"),
        (&one, "padlog scratch read"),
        (&two, "padlog scratch read --name Foo"),
        (&two, "padlog scratch list"),
        (&two, "padlog agents ping Foo 'over to you'"),
        (&two, "padlog scratch lint --all; padlog scratch lint --owner foo"),
        (&two, "! padlog scratchpad archive 1 --revision 5"),
        (&one, "padlog done"),
        (&two, "padlog scratch read --archive $(padlog scratch list --archives | cut -d' ' -f1)"),
        (&two, "padlog scratch recovery-cue --max-age-hours 1"),
        (&two, "padlog scratchpad archive 1 --revision 5"),
        (&two, "padlog scratchpad restore 1 --revision 6"),
        (&two, "padlog scratchpad trash 1 --reason 'duplicate of #7' --revision 7"),
        (&two, "padlog scratchpad recover 1 --revision 8"),
        (&two, "padlog scratch archive --owner bar; padlog scratch clear --yes"),
        (&two, "padlog scratch janitor --days 7 --quiet"),
    ];
    for (place, step) in steps {
        place.shell(step).ok();
    }
    assert_eq!(
        one.body(1),
        "# Goal\n\nShip it.\n\n# Decisions\n\nUse PKCE.\n\n# Findings\nThe provider rejects plain redirects.\nMore.\n"
    );
    assert_eq!(column(&two.json("scratch list --archives"), "name"), json!(["Bar", "Foo"]));
    assert_eq!(two.json("status")["claims"], json!([]));
    assert_has(&two.ok("resume --name foo"), &["refactor the retry loop", "from Bar: over to you"]);
    assert_eq!(one.users_state(), before);
    one.assert_sound();
}
