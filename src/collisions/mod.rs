//! Whether the work in this worktree would merge with each other line of work, and with the base.

mod collision;
mod elsewhere;
mod last_seen;
mod pairs;
mod side_view;
mod taken;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::last_seen::remember;
use self::pairs::{compare_all, warn_of_gaps};
use crate::bounds::{Listing, left_out};
use crate::branches::{Base, Line, Reach};
use crate::error::{Code, Error, Result, advice, command, option};
use crate::git::deadline;
use crate::model::pattern::Pattern;
use crate::model::text::counted;
use crate::workspace::Workspace;

pub use self::collision::{Collision, CollisionKind};
pub use self::elsewhere::{Unmerged, look_elsewhere, unmerged_elsewhere};
pub use self::last_seen::last_collisions;
pub use self::side_view::{SideView, Worker};
pub use self::taken::set_taken_files_aside;

const MOST_LISTED: usize = 100;
const MOST_WITH_HUNKS: usize = 12;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CollisionsRequest {
    pub paths: Vec<String>,
    /// Compares every pair of worktrees.
    pub all: bool,
    pub base: Option<String>,
    /// Compares with this branch or commit alone.
    pub with: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Collisions {
    #[serde(flatten)]
    pub found: Listing<Collision>,
    /// The names of the other sides that were compared, and how many were not.
    pub compared: Vec<String>,
    pub passed_over: usize,
    /// A conflict with a branch that has no worktree makes the answer "no" too.
    #[serde(skip)]
    pub counts_branches: bool,
}

impl Collisions {
    pub fn has_conflict(&self) -> bool {
        let counts = |one: &Collision| {
            one.kind == CollisionKind::Conflict || (self.counts_branches && one.is_conflict())
        };
        self.found.items.iter().any(counts)
    }
}

pub fn find(ws: &Workspace, request: &CollisionsRequest) -> Result<Collisions> {
    let base = ws.branches().base(request.base.as_deref())?;
    let names_a_branch = |word: &String| {
        let is_branch = ws.branches().line_named(&base, word).is_some();
        let is_path = ws.checkout.absolute(word.as_ref()).exists();
        if is_branch && is_path {
            ws.warn(advice![
                format!("{word} is taken for a path; to compare with that branch, name it with "),
                option("with")
            ]);
        }
        is_branch && !is_path
    };
    let (mut with, paths): (Vec<_>, Vec<_>) =
        request.paths.iter().cloned().partition(names_a_branch);
    with.extend(request.with.clone());
    if let [one, other, ..] = &with[..] {
        let message = format!("both {one} and {other} are branches");
        return Err(Error::new(
            Code::BadInput,
            message,
            "name one to compare with, or none for all",
        ));
    }
    let request = CollisionsRequest {
        paths: Vec::new(),
        with: with.pop(),
        all: request.all,
        base: request.base.clone(),
    };
    collisions_in(ws, &ws.asked_patterns(&paths)?, &request)
}

/// With no `paths`, in all.
pub fn collisions_in(
    ws: &Workspace,
    paths: &[Pattern],
    request: &CollisionsRequest,
) -> Result<Collisions> {
    let branches = ws.branches();
    let base = branches.base(request.base.as_deref())?;
    let with = request.with.as_deref().map(|name| line_named(ws, &base, name)).transpose()?;
    let mut survey = branches.survey(&base, Reach::unmerged(ws.now()), with.clone())?;
    set_taken_files_aside(ws, &mut survey);
    if let Some(with) = &with {
        survey.sides.retain(|side| side.is_own() || side.line.branch == with.branch);
        survey.unknown.retain(|(line, _)| line.is_own() || line.branch == with.branch);
        if let Some(merged) = survey.sides.iter().skip(1).find_map(|side| side.standing.merged()) {
            ws.hint(format!(
                "the base has the commits of {} already, by {:.10}",
                with.name(),
                merged.commit.to_string()
            ));
        }
    }
    let mut all = compare_all(ws, &survey, request.all, with.is_some());
    all.passed_over += warn_of_gaps(ws, &survey);
    all.counts_branches = with.is_some();
    if request.base.is_none() && with.is_none() {
        let is_own_known = survey.sides.iter().any(|side| side.is_own() && side.gap.is_none());
        remember(ws, &all.found.items, |_| is_own_known);
    }
    let is_wanted = ws.touching(paths);
    let is_elsewhere = |one: &mut Collision| !paths.is_empty() && !is_in(one, &is_wanted);
    let elsewhere = all.found.items.extract_if(.., is_elsewhere);
    if let count @ 1.. = elsewhere.filter(Collision::is_conflict).count() {
        let conflicts = counted(count, "conflict");
        ws.warn(advice![
            format!("other paths have {conflicts}; see "),
            command("collisions", "collisions")
        ]);
    }
    Ok(Collisions { found: bounded(ws, all.found.items, paths.is_empty()), ..all })
}

/// The conflicts in `files`, for which git looks only where those very files have changed.
/// Also returns the conflicts that were known in them and are gone.
pub fn conflicts_in_files(ws: &Workspace, files: &[Pattern]) -> Result<[Vec<Collision>; 2]> {
    let branches = ws.branches();
    let mut survey = branches.survey_of(&branches.base(None)?, Reach::unmerged(ws.now()), files)?;
    set_taken_files_aside(ws, &mut survey);
    let mut all = compare_all(ws, &survey, false, false);
    let is_wanted = ws.touching(files);
    all.found.items.retain(|one| one.is_conflict() && is_in(one, &is_wanted));
    deadline::check()?;
    let is_whole = all.passed_over == 0 && survey.sides.iter().all(|side| side.gap.is_none());
    let gone = remember(ws, &all.found.items, |known| is_whole && is_in(known, &is_wanted));
    Ok([all.found.items, gone])
}

fn is_in(collision: &Collision, is_wanted: impl Fn(&Pattern) -> bool) -> bool {
    let mut names = collision.own_path.iter().chain([&collision.path]);
    collision.path == "." || names.any(|path| is_wanted(&Pattern::file(path)))
}

fn line_named(ws: &Workspace, base: &Base, name: &str) -> Result<Line> {
    let commit = || {
        Some(Line {
            branch: Some(name.to_owned()),
            head: Some(ws.checkout.commit_named(name)?),
            ..Line::default()
        })
    };
    ws.branches().line_named(base, name).or_else(commit).ok_or_else(|| {
        let hint = advice!["see the branches with ", command("board --all", "board(all: true)")];
        Error::new(Code::BadBase, format!("{name} is no branch or commit"), hint)
    })
}

fn bounded(ws: &Workspace, found: Vec<Collision>, is_of_all_paths: bool) -> Listing<Collision> {
    let mut listing = Listing::first(found, MOST_LISTED);
    let mut hunks = 0;
    for one in listing.items.iter_mut().skip(MOST_WITH_HUNKS) {
        hunks += usize::from(one.hunk.take().is_some());
        one.own_hunk = None;
    }
    if listing.omitted + hunks > 0 {
        let what = format!("{} and {}", counted(listing.omitted, "file"), counted(hunks, "hunk"));
        let paths = if is_of_all_paths { "a path" } else { "fewer paths" };
        ws.hint(left_out(what, format!("name {paths} to see them")));
    }
    listing
}
