//! Four workers go through a plan, while a person merges and edits it and the workers are killed.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::sandbox::{BINARY, Dice, Sandbox, setting};

const ITEMS: usize = 30;
const WORKERS: usize = 4;

struct Worker {
    /// Its session. A successor has another.
    name: String,
    branch: String,
    item: Option<usize>,
    /// How many of its item's two commits are made.
    commits: usize,
}

struct Day {
    main: Sandbox,
    dice: Dice,
    minute: i64,
    prerequisites: Vec<Vec<usize>>,
    workers: Vec<Worker>,
    /// How often each item has been begun.
    begun: BTreeMap<usize, usize>,
    serial: usize,
}

fn file(item: usize, part: usize) -> String {
    format!("src/{item}-{part}.txt")
}

impl Day {
    fn new(case: u64) -> Self {
        let mut dice = Dice::new(case);
        let main = Sandbox::new().session("pat");
        let mut earlier =
            |item: usize| Vec::from_iter((0..dice.below(3).min(item)).map(|_| dice.below(item)));
        let prerequisites: Vec<_> = (0..ITEMS).map(&mut earlier).collect();
        let line = |(item, after): (usize, &Vec<usize>)| {
            let after: Vec<_> = after.iter().map(|one| format!("T{one}")).collect();
            let clause = if after.is_empty() {
                String::new()
            } else {
                format!(" (after {})", after.join(", "))
            };
            format!("- [ ] T{item} Write `{}`{clause}\n", file(item, 0))
        };
        main.pipe(
            "pad create Plan",
            prerequisites.iter().enumerate().map(line).collect::<String>(),
        )
        .ok();
        let worker = |n| {
            let name = format!("w{n}");
            main.worktree(&name);
            Worker { branch: name.clone(), name, item: None, commits: 0 }
        };
        let workers = (0..WORKERS).map(worker).collect();
        Self { main, dice, minute: 0, prerequisites, workers, begun: BTreeMap::new(), serial: 0 }
    }

    fn person(&self) -> Sandbox {
        self.main.minute(self.minute)
    }

    fn place(&self, n: usize) -> Sandbox {
        self.person().at(format!("../w{n}")).session(&self.workers[n].name)
    }

    fn fresh(&mut self, n: usize) -> String {
        self.serial += 1;
        format!("w{n}-{}", self.serial)
    }

    fn work(&mut self, n: usize) {
        let place = self.place(n);
        let Worker { item, commits, .. } = self.workers[n];
        match item {
            None => self.take(n),
            Some(item) if commits < 2 => {
                place.commit(&file(item, commits), &format!("Part {commits} of item {item}\n"));
                self.workers[n].commits += 1;
            }
            Some(_) => {
                place.ok("done");
                self.workers[n].item = None;
            }
        }
    }

    fn take(&mut self, n: usize) {
        let place = self.place(n);
        if self.dice.below(4) == 0 {
            let mut cut = place.command(BINARY, &["next"]).spawn().unwrap();
            std::thread::sleep(std::time::Duration::from_millis(self.dice.below(25) as u64));
            let _ = cut.kill().and_then(|()| cut.wait());
        }
        let answer = place.run("next --json");
        let item = &serde_json::from_str::<Value>(&answer.stdout).expect(&answer.stderr)["item"];
        let Some(name) = item["name"].as_str() else {
            place.git(&["merge", "-q", "-m", "Catch up", "main"]);
            return;
        };
        let item: usize = name[1..].parse().unwrap();
        for prerequisite in &self.prerequisites[item] {
            assert!(
                place.dir.join(file(*prerequisite, 1)).exists(),
                "{name} lacks T{prerequisite}"
            );
        }
        *self.begun.entry(item).or_default() += 1;
        self.workers[n].item = Some(item);
        self.workers[n].commits = 0;
    }

    fn merge(&mut self, n: usize) {
        let (main, place) = (self.person(), self.place(n));
        let branch = self.workers[n].branch.clone();
        if main.git(&["diff", "--name-only", "--diff-filter=A", "main", &branch]).is_empty() {
            return;
        }
        match self.dice.below(3) {
            0 => drop(main.git(&["merge", "-q", "--no-ff", "-m", "Merged", &branch])),
            1 => {
                main.git(&["merge", "-q", "--squash", &branch]);
                main.git(&["commit", "-q", "-m", "Squashed"]);
            }
            _ => {
                place.git(&["rebase", "-q", "main"]);
                main.git(&["merge", "-q", "--ff-only", &branch]);
            }
        }
        if self.workers[n].item.is_none() && self.dice.below(2) == 0 {
            self.start_branch(n);
        }
    }

    fn start_branch(&mut self, n: usize) {
        let branch = self.fresh(n);
        self.place(n).git(&["switch", "-q", "-c", &branch, "main"]);
        let old = std::mem::replace(&mut self.workers[n].branch, branch);
        self.main.git(&["branch", "-q", "-D", &old]);
    }

    /// Time passes in which only the others show signs of life.
    fn kill(&mut self, n: usize) {
        for _ in 0..2 {
            self.minute += 10;
            (0..WORKERS)
                .filter(|other| *other != n)
                .for_each(|other| drop(self.place(other).ok("pad list")));
        }
        let Worker { item, commits, .. } = self.workers[n];
        let is_whole = item.is_some() && commits == 2;
        // With half of it merged, nobody could tell that there was more to come.
        if item.is_some_and(|item| !is_whole && self.main.dir.join(file(item, 0)).exists()) {
            self.place(n).ok("pad list");
            return;
        }
        let successor = self.fresh(n);
        let gone = std::mem::replace(&mut self.workers[n].name, successor);
        if is_whole && self.dice.below(2) == 0 {
            self.merge(n);
            self.start_branch(n);
            self.workers[n].item = None;
        } else if let Some(item) = item {
            self.place(n).ok(&format!("takeover {gone}"));
            let now = &self.person().json(&format!("next --list --item T{item}"))[0];
            assert!(now["by"] == self.workers[n].name || now["state"] == "merged", "{now}");
        }
    }

    /// The person moves a line and adds to its text.
    fn edit(&mut self) {
        let person = self.person();
        let revision = &person.json("pad read 1")["revision"];
        let mut lines: Vec<_> = person.body(1).lines().map(str::to_owned).collect();
        let line = lines.remove(self.dice.below(ITEMS));
        lines.insert(self.dice.below(ITEMS), format!("{line} soon"));
        person.pipe(&format!("pad replace 1 --revision {revision}"), lines.join("\n")).ok();
    }

    fn unmerged(&self) -> Vec<Value> {
        let items = self.person().json("next --list");
        items.as_array().unwrap().iter().filter(|item| item["state"] != "merged").cloned().collect()
    }
}

#[test]
fn each_item_is_done_once_and_only_on_its_prerequisites_code() {
    for case in 0..setting("PADLOG_TEST_CASES", 2) {
        let mut day = Day::new(case);
        for step in 0.. {
            let n = day.dice.below(WORKERS);
            match day.dice.below(20) {
                0 => day.kill(n),
                1 => day.edit(),
                2..6 => day.merge(n),
                _ => day.work(n),
            }
            if step % 20 == 0 && day.unmerged().is_empty() {
                break;
            }
            assert!(step < 1_000, "case {case}: {:#?}\n{}", day.unmerged(), day.main.body(1));
        }
        assert_eq!(Vec::from_iter(day.begun.values().copied()), [1; ITEMS], "case {case}");
        assert!((0..ITEMS).all(|item| day.main.dir.join(file(item, 1)).exists()), "case {case}");
        day.main.assert_sound();
    }
}
