//! Starting, joining and listing runs.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::areas::extend_areas;
use super::status::{RunStatus, status_of};
use super::summary::{RunSummary, run_summary};
use super::{named, steps};
use crate::bounds::{Bounds, Listing};
use crate::error::{Code, Error, Result, advice, option};
use crate::import::areas::AreaDraft;
use crate::import::workspace;
use crate::model::activity::Kind;
use crate::model::audit::{Area, Inventory};
use crate::model::keyword::keywords;
use crate::model::secrets::SecretPolicy;
use crate::model::session::Session;
use crate::model::words::fold;
use crate::model::{ids, limits, pattern, text};
use crate::store::audits::Run;
use crate::store::{Snapshot, random_id};
use crate::workspace::{Turn, Workspace};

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

/// Starts a run and binds the caller to it.
pub fn init_run(ws: &Workspace, request: &InitRequest) -> Result<RunStatus> {
    let for_session = request.session.as_deref().filter(|id| *id != ws.identity.id);
    let asked_id =
        request.run.as_deref().map(|id| text::required("run id", id, limits::NAME)).transpose()?;
    let scope = request
        .scope
        .as_deref()
        .map(|scope| text::required("scope", scope, limits::REASON))
        .transpose()?;
    request.secrets.check("run id", asked_id.as_deref().unwrap_or_default(), "")?;
    request.secrets.check("scope", scope.as_deref().unwrap_or_default(), "")?;
    let mut areas = if request.template.is_some() { workspace_areas(ws)? } else { Vec::new() };
    extend_areas(ws, &mut areas, &request.areas, request.secrets)?;
    if areas.is_empty() {
        areas.push(Area { id: "workspace".into(), path: pattern::ROOT.into(), ..Area::default() });
    }
    let run = ws.act(|turn| {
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
        let session = owner.id.clone();
        let created_at = change.time;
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
    bound_status(ws, &run)
}

pub fn use_run(ws: &Workspace, request: &JoinRequest) -> Result<RunStatus> {
    let run = named(ws, Some(&request.run))?;
    ws.act(|turn| {
        bind(&mut turn.session, &run);
        turn.log(Kind::Audit, None, &format!("joined {}", run.inventory.run_id));
        Ok(())
    })?;
    bound_status(ws, &run)
}

/// Most recently changed first.
pub fn list_runs(
    ws: &Workspace,
    RunsRequest { limit }: &RunsRequest,
) -> Result<Listing<RunSummary>> {
    let mut runs = all_runs(ws)?;
    let total = runs.len();
    if total == 0 {
        ws.hint(advice!["there are no audit runs; ", steps::start()]);
    }
    runs.truncate(limit.unwrap_or(DEFAULT_LIMIT));
    Ok(ws.listing(runs, total, "run"))
}

/// Newest first.
pub fn run_history(ws: &Workspace, request: &RunHistoryRequest) -> Result<Listing<RunRevision>> {
    let RunHistoryRequest { run, since, limit } = request;
    let tip = named(ws, run.as_deref())?.snapshot;
    let revision = |Snapshot { revision, commit, action, summary, actor, time, .. }| RunRevision {
        revision,
        commit: commit.to_string(),
        action,
        summary,
        actor,
        created_at: time,
    };
    let (revisions, total) = ws.revisions(&tip, since.as_deref())?;
    let shown: Vec<_> = revisions
        .take(limit.unwrap_or(DEFAULT_LIMIT))
        .map(|found| found.map(revision))
        .collect::<Result<_>>()?;
    Ok(ws.listing(shown, total, "older revision"))
}

/// The run that `session` is bound to, for a status or a brief.
pub fn run_of(ws: &Workspace, session: Option<&Session>) -> Option<RunSummary> {
    let id = session?.run.as_ref()?;
    ws.or_warn(ws.store.run(id)).map(|run| run_summary(ws, &run))
}

pub fn unfinished_runs(ws: &Workspace) -> Vec<RunSummary> {
    ws.or_warn(all_runs(ws)).into_iter().filter(|run| !run.report_ready).collect()
}

fn all_runs(ws: &Workspace) -> Result<Vec<RunSummary>> {
    let readable = ws.store.runs()?.into_iter().filter_map(|run| ws.or_warn(run.map(Some)));
    let mut runs: Vec<_> = readable.map(|run| run_summary(ws, &run)).collect();
    let twins = ids::twins(runs.iter().map(|run| &*run.run_id));
    let is_twin: Vec<_> = runs.iter().map(|run| twins.contains(&*run.run_id)).collect();
    for (run, _) in runs.iter_mut().zip(is_twin).filter(|(_, is_twin)| *is_twin) {
        run.label.clone_from(&run.key);
    }
    runs.sort_by_key(|run| std::cmp::Reverse(run.updated_at));
    Ok(runs)
}

fn bound_status(ws: &Workspace, run: &Run) -> Result<RunStatus> {
    let mut status = status_of(ws, run, Bounds::Kept)?;
    status.run.bound = true;
    status.run.previous = false;
    Ok(status)
}

fn workspace_areas(ws: &Workspace) -> Result<Vec<Area>> {
    let files = ws.checkout.tracked_files()?;
    let manifest =
        ws.checkout.read_file("Cargo.toml").ok().map(|bytes| text::decode(&bytes)).transpose()?;
    if files.is_empty() {
        ws.warn("git tracks no files here, so there is nothing to divide into areas");
    }
    workspace::areas(&files, manifest.as_deref())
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

pub fn bind(session: &mut Session, run: &Run) {
    if let Some(earlier) = session.run.replace(run.key()) {
        session.earlier_runs.retain(|known| *known != earlier);
        session.earlier_runs.insert(0, earlier);
        session.earlier_runs.truncate(EARLIER_RUNS_KEPT);
    }
}
