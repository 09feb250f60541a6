//! Starting, joining and listing runs.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RunStatus;
use crate::api::turn::Turn;
use crate::api::{Api, Listing};
use crate::error::{Code, Error, Result, advice, option};
use crate::import::areas::AreaDraft;
use crate::import::workspace;
use crate::model::activity::Kind;
use crate::model::audit::{Area, AreaStatus, Inventory};
use crate::model::keyword::keywords;
use crate::model::secrets::SecretPolicy;
use crate::model::session::Session;
use crate::model::words::fold;
use crate::model::{ids, limits, pattern, text};
use crate::store::audits::Run;
use crate::store::{Snapshot, random_id};

use super::steps;
use crate::api::bounds::Bounds;

const DEFAULT_LIMIT: usize = 30;
const EARLIER_RUNS_KEPT: usize = 100;

keywords! {
    Template, "template" {
        WorkspaceAudit = "workspace_audit",
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct InitRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
    pub scope: Option<String>,
    pub areas: Vec<AreaDraft>,
    pub template: Option<Template>,
    /// The id of the session to bind, if that is not the caller's. It stays as live or as gone as it was.
    pub session: Option<String>,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct JoinRequest {
    #[serde(rename = "run_id")]
    pub run: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RunsRequest {
    pub limit: Option<usize>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RunHistoryRequest {
    #[serde(rename = "run_id")]
    pub run: Option<String>,
    pub since: Option<String>,
    pub limit: Option<usize>,
}

/// What the inventory alone says of a run.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RunSummary {
    pub run_id: String,
    pub key: String,
    /// What to call it: its id, or for a twin its key.
    pub label: String,
    pub uid: String,
    pub scope: Option<String>,
    pub areas_total: usize,
    pub areas_done: usize,
    pub areas_in_progress: usize,
    pub areas_deferred: usize,
    pub areas_pending: usize,
    /// Done, in progress or deferred.
    pub areas_accounted: usize,
    pub resume_area_id: Option<String>,
    /// Every area is accounted, which does not mean finished.
    pub inventory_complete: bool,
    /// Every area is done or deferred.
    pub report_ready: bool,
    /// It is the caller's run now.
    pub bound: bool,
    /// The caller started it or was bound to it, and has moved on.
    pub previous: bool,
    pub revision: u64,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub completed_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RunRevision {
    pub revision: u64,
    pub commit: String,
    pub action: String,
    pub summary: String,
    pub actor: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
}

impl Api {
    /// Starts a run and binds the caller to it.
    pub fn init_run(&self, request: &InitRequest) -> Result<RunStatus> {
        let for_session = request.session.as_deref().filter(|id| *id != self.identity.id);
        let asked_id = request
            .run
            .as_deref()
            .map(|id| text::required("run id", id, limits::NAME))
            .transpose()?;
        let scope = request
            .scope
            .as_deref()
            .map(|scope| text::required("scope", scope, limits::REASON))
            .transpose()?;
        request.secrets.check("run id", asked_id.as_deref().unwrap_or_default(), "")?;
        request.secrets.check("scope", scope.as_deref().unwrap_or_default(), "")?;
        let mut areas =
            if request.template.is_some() { self.workspace_areas()? } else { Vec::new() };
        self.extend_areas(&mut areas, &request.areas, request.secrets)?;
        if areas.is_empty() {
            areas.push(Area {
                id: "workspace".into(),
                path: pattern::ROOT.into(),
                ..Area::default()
            });
        }
        let run = self.act(|turn| {
            let unknown = |id| {
                Error::new(
                    Code::SessionNotFound,
                    format!("there is no session {id}"),
                    "choose one that `padlog status` lists",
                )
            };
            let mut other = for_session
                .map(|id| turn.presence.session(id).ok_or_else(|| unknown(id)))
                .transpose()?;
            let owner = other.as_ref().unwrap_or(&turn.session);
            let run_id = unused_id(turn, owner, asked_id.as_deref())?;
            let change = turn.change("init", &text::counted(areas.len(), "area"));
            let (session, created_at) = (owner.id.clone(), change.time);
            let inventory = Inventory {
                run_id,
                uid: random_id()?,
                created_at,
                session,
                scope: scope.clone(),
                areas: areas.clone(),
                ..Inventory::default()
            };
            let run = turn.transaction.create_run(inventory, &change)?;
            bind(other.as_mut().unwrap_or(&mut turn.session), &run);
            other.iter().try_for_each(|session| turn.save_session(session))?;
            turn.log(Kind::Audit, None, &format!("started {}", run.inventory.run_id));
            Ok(run)
        })?;
        self.bound_status(&run)
    }

    pub fn use_run(&self, request: &JoinRequest) -> Result<RunStatus> {
        let run = self.run(Some(&request.run))?;
        self.act(|turn| {
            bind(&mut turn.session, &run);
            turn.log(Kind::Audit, None, &format!("joined {}", run.inventory.run_id));
            Ok(())
        })?;
        self.bound_status(&run)
    }

    /// Most recently changed first.
    pub fn list_runs(&self, RunsRequest { limit }: &RunsRequest) -> Result<Listing<RunSummary>> {
        let mut runs = self.all_runs()?;
        let total = runs.len();
        if total == 0 {
            self.hint(advice!["there are no audit runs; ", steps::start()]);
        }
        runs.truncate(limit.unwrap_or(DEFAULT_LIMIT));
        Ok(self.listing(runs, total, "run"))
    }

    /// Newest first.
    pub fn run_history(&self, request: &RunHistoryRequest) -> Result<Listing<RunRevision>> {
        let RunHistoryRequest { run, since, limit } = request;
        let tip = self.run(run.as_deref())?.snapshot;
        let revision =
            |Snapshot { revision, commit, action, summary, actor, time, .. }| RunRevision {
                revision,
                commit: commit.to_string(),
                action,
                summary,
                actor,
                created_at: time,
            };
        let (revisions, total) = self.revisions(&tip, since.as_deref())?;
        let shown: Vec<_> = revisions
            .take(limit.unwrap_or(DEFAULT_LIMIT))
            .map(|found| found.map(revision))
            .collect::<Result<_>>()?;
        Ok(self.listing(shown, total, "older revision"))
    }

    /// The run that `session` is bound to, for a status or a brief.
    pub(in crate::api) fn run_of(&self, session: Option<&Session>) -> Option<RunSummary> {
        let id = session?.run.as_ref()?;
        self.or_warn(self.store.run(id)).map(|run| self.run_summary(&run))
    }

    pub(in crate::api) fn unfinished_runs(&self) -> Vec<RunSummary> {
        self.or_warn(self.all_runs()).into_iter().filter(|run| !run.report_ready).collect()
    }

    pub(super) fn run_summary(&self, run: &Run) -> RunSummary {
        let (inventory, key) = (&run.inventory, run.key());
        let (total, pending) = (inventory.areas.len(), inventory.count(AreaStatus::Pending));
        let session = self.session.as_ref();
        let bound = session.is_some_and(|session| session.run.as_ref() == Some(&key));
        RunSummary {
            run_id: inventory.run_id.clone(),
            label: run.label(),
            uid: inventory.uid.clone(),
            scope: inventory.scope.clone(),
            areas_total: total,
            areas_done: inventory.count(AreaStatus::Done),
            areas_in_progress: inventory.count(AreaStatus::InProgress),
            areas_deferred: inventory.count(AreaStatus::Deferred),
            areas_pending: pending,
            areas_accounted: total - pending,
            resume_area_id: inventory.resume_area().map(|area| area.id.clone()),
            inventory_complete: total > 0 && pending == 0,
            report_ready: inventory.is_report_ready(),
            bound,
            previous: !bound
                && (inventory.session == self.identity.id
                    || session.is_some_and(|session| session.earlier_runs.contains(&key))),
            revision: run.snapshot.revision,
            created_at: inventory.created_at,
            updated_at: run.snapshot.time,
            completed_at: inventory.completed_at,
            key,
        }
    }

    fn all_runs(&self) -> Result<Vec<RunSummary>> {
        let readable = self.store.runs()?.into_iter().filter_map(|run| self.or_warn(run.map(Some)));
        let mut runs: Vec<_> = readable.map(|run| self.run_summary(&run)).collect();
        let twins = ids::twins(runs.iter().map(|run| &*run.run_id));
        let is_twin: Vec<_> = runs.iter().map(|run| twins.contains(&*run.run_id)).collect();
        for (run, _) in runs.iter_mut().zip(is_twin).filter(|(_, is_twin)| *is_twin) {
            run.label.clone_from(&run.key);
        }
        runs.sort_by_key(|run| std::cmp::Reverse(run.updated_at));
        Ok(runs)
    }

    fn bound_status(&self, run: &Run) -> Result<RunStatus> {
        let mut status = self.status_of(run, Bounds::Kept)?;
        (status.run.bound, status.run.previous) = (true, false);
        Ok(status)
    }

    fn workspace_areas(&self) -> Result<Vec<Area>> {
        let files = self.checkout.tracked_files()?;
        let manifest = self
            .checkout
            .read_file("Cargo.toml")
            .ok()
            .map(|bytes| text::decode(&bytes))
            .transpose()?;
        if files.is_empty() {
            self.warn("git tracks no files here, so there is nothing to divide into areas");
        }
        workspace::areas(&files, manifest.as_deref())
    }
}

fn unused_id(
    turn: &Turn<'_>,
    Session { id, name, .. }: &Session,
    asked: Option<&str>,
) -> Result<String> {
    let stem = asked.unwrap_or(if fold(name) == *id { name } else { id });
    let mut candidate = stem.to_owned();
    for number in 2_u64.. {
        match turn.store.run(&candidate) {
            Ok(None) => break,
            Err(error) if error.code != Code::AmbiguousId => return Err(error),
            _ => {}
        }
        if asked.is_some() {
            let hint = advice![
                "join it with ",
                steps::join(stem),
                ", or choose another ",
                option("run_id")
            ];
            return Err(Error::new(
                Code::RunExists,
                format!("the run {stem} exists already"),
                hint,
            ));
        }
        candidate = format!("{stem}-{number}");
    }
    Ok(candidate)
}

pub(super) fn bind(session: &mut Session, run: &Run) {
    if let Some(earlier) = session.run.replace(run.key()) {
        session.earlier_runs.retain(|known| *known != earlier);
        session.earlier_runs.insert(0, earlier);
        session.earlier_runs.truncate(EARLIER_RUNS_KEPT);
    }
}
