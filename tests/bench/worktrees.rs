//! The rows for ten other worktrees, each with uncommitted work.

use crate::table::Table;
use crate::workspace::{CAT_FILE, Workspace, source};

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
    let collisions = Box::new(|_| {
        repo.command("sh", &["-c", &format!("{} collisions; [ $? = 1 ]", crate::workspace::BINARY)])
    });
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
