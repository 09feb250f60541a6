//! The rows for looking at other worktrees and branches.

use crate::table::Table;
use crate::workspace::{BINARY, CAT_FILE, Job, Workspace, run, source};

pub fn ten_dirty(table: &Table) {
    let repo = Workspace::new();
    repo.add_sources();
    repo.add_pads(1..=1);
    repo.write(".git/info/exclude", "/trees\n");
    let edit = |root: &str, file: usize, text: &str| {
        let path = format!("{root}/{}", source(file));
        repo.write(&path, &(std::fs::read_to_string(repo.path(&path)).unwrap() + text));
    };
    for n in 0..10 {
        let root = format!("trees/{n}");
        repo.git(&["worktree", "add", "-q", &root]);
        (1..=5).for_each(|k| edit(&root, n * 10 + k, "// edited\n"));
    }
    edit(".", 1, "// conflicts with the first\n");
    edit(".", 11, "// and the second\n");
    // Git reads each file that is as new as its index, until that is written again.
    std::thread::sleep(std::time::Duration::from_secs(2));
    let in_each = "for tree in . trees/*; do git -C $tree status --porcelain; done";
    let collisions =
        Box::new(|_| repo.command("sh", &["-c", &format!("{} collisions; [ $? = 1 ]", BINARY)]));
    table.compare(
        ("`collisions`, 10 dirty worktrees, 2 conflicts", collisions),
        ("`git status` in each", Box::new(|_| repo.command("sh", &["-c", in_each]))),
        1.5,
    );
    let edit = serde_json::json!({"tool_name": "Edit", "tool_input": {"file_path": source(500)}});
    table.compare(
        ("An edit hook, 10 worktrees", repo.hook("PostToolUse", edit)),
        (CAT_FILE, repo.cat_file()),
        4.0,
    );
}

/// Ten worktrees that all conflict with the caller's, and thirty other branches.
pub fn board(table: &Table) {
    let repo = Workspace::new();
    repo.add_sources();
    repo.add_pads(1..=1);
    let shell = |script: &str| repo.command("sh", &["-ec", script]);
    let first = source(0);
    let identity = "-c user.name=Dev -c user.email=dev@example.com";
    run(shell(&format!(
        "echo /trees >.git/info/exclude
        for n in $(seq 10); do
            git worktree add -q trees/$n
            for file in trees/$n/{first} $(ls trees/$n/src/m$n/* | head -4); do echo // $n >>$file; done
        done
        echo // own >>{first}; sleep 2"
    )));
    let in_each = || -> (_, Job<'_>) {
        (
            "`git status` in each",
            Box::new(|_| shell("for tree in . trees/*; do git -C $tree status --porcelain; done")),
        )
    };
    let collisions = || shell(&format!("{BINARY} collisions || [ $? = 1 ]"));
    let cold = Box::new(|_| {
        let _ = std::fs::remove_dir_all(repo.path(".git/padlog/cache"));
        collisions()
    });
    table.compare(
        ("`collisions`, 10 dirty worktrees that all conflict, first time", cold),
        in_each(),
        2.5,
    );
    table.compare(("The same, again", Box::new(|_| collisions())), in_each(), 1.2);

    run(shell(&format!(
        "git worktree add -q --detach trees/maker; cd trees/maker
        for n in $(seq 30); do
            git switch -qc branch-$n main
            for file in $(ls src/m$((20 + n % 20))/* | head -3); do echo // $n >>$file; done
            git {identity} commit -qam $n
        done
        cd ../..; git worktree remove trees/maker"
    )));
    table.compare(
        ("`board`, 10 dirty worktrees and 30 other branches", repo.job("board")),
        in_each(),
        1.5,
    );

    run(shell(&format!(
        "git pack-refs --all; cp .git/packed-refs .git/few-refs
        export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
        for n in $(seq 5000); do
            echo create refs/remotes/origin/old-$n $(git {identity} commit-tree -m $n -p main main^{{tree}})
        done | git update-ref --stdin
        git pack-refs --all; cp .git/packed-refs .git/many-refs"
    )));
    let with_refs = |name: &'static str| -> Job<'_> {
        let repo = &repo;
        Box::new(move |n| {
            std::fs::copy(repo.path(name), repo.path(".git/packed-refs")).unwrap();
            // Each side keeps its own caches warm.
            run(repo.job("board")(n));
            repo.job("board")(n)
        })
    };
    table.compare(
        ("`board` beside 5,000 old remote branches", with_refs(".git/many-refs")),
        ("without them", with_refs(".git/few-refs")),
        1.5,
    );
}

/// Each run makes a new edit, so that no merge is remembered.
pub fn large(table: &Table) {
    let repo = Workspace::new();
    for n in 0..50_000 {
        repo.write(&format!("src/m{}/f{n}.rs", n % 500), &format!("fn f{n}() {{}}\n"));
    }
    repo.git(&["add", "src"]);
    repo.commit();
    repo.write(".git/info/exclude", "/trees\n");
    (0..30).for_each(|n| repo.git(&["worktree", "add", "-q", &format!("trees/{n}")]));
    repo.padlog(&["task", "work"]);
    repo.write("trees/7/src/m0/f0.rs", "theirs\n");
    std::thread::sleep(std::time::Duration::from_secs(2));
    repo.git(&["status"]);
    let edit =
        serde_json::json!({"tool_name": "Edit", "tool_input": {"file_path": "src/m0/f0.rs"}});
    let hook = Box::new(|n| {
        repo.write("src/m0/f0.rs", &format!("edit {n}\n"));
        repo.hook("PostToolUse", edit.clone())(n)
    });
    table.compare(
        ("An edit hook, 30 worktrees of 50,000 files, one of which conflicts", hook),
        ("`git status` in one", Box::new(|_| repo.command("git", &["status", "--porcelain"]))),
        2.0,
    );
}
