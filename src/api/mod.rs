//! What padlog can do: a typed request in, a typed response out.
//!
//! It opens a workspace and forwards to the features, which hold every rule. A front end gets no
//! workspace, so it cannot go around them. Nothing from here down prints or reads the environment.

use crate::plans::ItemView;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

use crate::advisor::{self, Draft, News, Owed};
use crate::audits::{
    self, AddAreaRequest, AppendRequest, Appended, AreaChanged, AssignRequest, CheckItemsRequest,
    Checklist, FilesRequest, HandoffRequest, HandoffsRequest, InitRequest, JoinRequest, Leased,
    ListNotesRequest, NextRequest, NoteView, Refreshed, Report, ReportRequest, RunHistoryRequest,
    RunRequest, RunRevision, RunStatus, RunStatusRequest, RunSummary, RunsRequest, SetAreaRequest,
    VerifyRequest, WriteChecklistRequest,
};
use crate::bounds::Listing;
use crate::checkout::Secrecy;
use crate::collisions::{self, Collisions, CollisionsRequest};
use crate::doctor::{self, Finding};
use crate::error::Result;
use crate::facts::{
    self, ConfirmRequest, FactInFull, FactRequest, FactView, FactsRequest, ForgetRequest,
    ShowRequest,
};
use crate::journals::{
    self, Added, Archived, Cleared, EntryRequest, Follower, JournalReading, JournalRow,
    JournalsRequest, Lint, LintTarget, PingRequest, Pinged, ReadJournalRequest, ReplyRequest,
    Swept, Whose,
};
use crate::model::agent::{Agent, Event};
use crate::model::audit::Handoff;
use crate::model::identity::HarnessSession;
use crate::model::ids::ItemId;
use crate::model::journal::Entry;
use crate::pads::{
    self, Attached, CreateRequest, Diff, DiffRequest, Found, HistoryEntry, HistoryRequest,
    ListRequest, PatchRequest, ReadRequest, Reading, RenameRequest, RevertRequest, Target,
    TextRequest, TickRequest, TransitionRequest, UseRequest, Written,
};
use crate::sessions::{
    self, ActivityRequest, ActivityView, ClaimRequest, KnownSession, ReleaseRequest, Released,
    SessionView,
};
use crate::transfer::{self, ImportRequest, Saved, SyncRequest, Transfer};
use crate::views::{
    self, About, AboutRequest, Attention, Board, BoardRequest, CheckRequest, Clearance, Excerpt,
    ExcerptRequest, Hit, PreflightRequest, Resume, SearchRequest, Status, StatusRequest, TakenOver,
    Waited, WorktreeView,
};
use crate::work::{
    self, DismissRequest, Dismissed, DoneRequest, Finished, OfferRequest, Offered, RecoveryCue,
    TakeoverRequest, TaskRequest,
};
use crate::workspace::{self, Context, NoArguments, Notice, Progress, Workspace};

pub use crate::checkout::Changes;
pub use crate::git::deadline::set as set_deadline;
pub use crate::git::packing::{Packed, Packing};
pub use crate::store::{Kind, Options as StoreOptions, random_id};

pub use crate::git::unattended::supervise as supervise_git;
pub use crate::transfer::run_in_background as sync_in_background;

pub struct Api(Workspace);

impl Api {
    pub fn open(context: &Context) -> Result<Self> {
        Workspace::open(context).map(Self)
    }

    pub fn now(&self) -> Timestamp {
        self.0.now()
    }

    /// The top of the checkout.
    pub fn root(&self) -> &Path {
        self.0.root()
    }

    /// Where the store keeps files that have no history.
    pub fn local_dir(&self) -> PathBuf {
        self.0.local_dir()
    }

    /// The notices of the calls so far.
    pub fn take_notices(&self) -> Vec<Notice> {
        self.0.take_notices()
    }

    pub fn heartbeat(&self) {
        self.0.heartbeat();
    }

    /// Fails as `write` would whatever its text, and stores nothing.
    pub fn rehearse<T>(mut self, write: impl FnOnce(&Self) -> Result<T>) -> Result<()> {
        self.0.store.is_rehearsing = true;
        workspace::verdict_of_rehearsal(write(&self))
    }

    /// Whether git keeps the file at `path`, from the top of the checkout, out of commits.
    pub fn is_ignored(&self, path: &str) -> bool {
        self.0.checkout.secrecy(path) == Some(Secrecy::Ignored)
    }

    pub fn purge<T>(&self, disconnect: impl FnOnce() -> Result<T>) -> Result<(T, usize)> {
        doctor::purge(&self.0, disconnect)
    }

    pub fn pack(&self, packing: Packing) -> Result<Packed> {
        self.0.store.pack(packing)
    }

    pub fn about(&self, request: &AboutRequest) -> Result<About> {
        views::about(&self.0, request)
    }

    pub fn board(&self, request: &BoardRequest) -> Result<Board> {
        views::board(&self.0, request)
    }

    pub fn attention(&self, request: &NoArguments) -> Result<Attention> {
        views::attention(&self.0, request)
    }

    pub fn claim(&self, request: &ClaimRequest) -> Result<Clearance> {
        views::claim(&self.0, request)
    }

    pub fn check(&self, request: &CheckRequest) -> Result<Clearance> {
        views::check(&self.0, request)
    }

    pub fn preflight(&self, request: &PreflightRequest) -> Result<Clearance> {
        views::preflight(&self.0, request)
    }

    pub fn excerpt(&self, request: &ExcerptRequest) -> Result<Excerpt> {
        views::excerpt(&self.0, request)
    }

    pub fn resume(&self, whose: &Whose) -> Result<Resume> {
        views::resume(&self.0, whose)
    }

    pub fn search(&self, request: &SearchRequest) -> Result<Listing<Hit>> {
        views::search(&self.0, request)
    }

    pub fn status(&self, request: &StatusRequest) -> Result<Status> {
        views::status(&self.0, request)
    }

    pub fn look_while_waiting(&self, paths: &[String]) -> Result<Waited> {
        views::look_while_waiting(&self.0, paths)
    }

    pub fn worktrees(&self, request: &NoArguments) -> Result<Listing<WorktreeView>> {
        views::worktrees(&self.0, request)
    }

    pub fn lasting_directory(&self) -> PathBuf {
        self.0.checkout.lasting_directory()
    }

    pub fn context_in(&self, path: &str) -> Result<Context> {
        views::context_in(&self.0, path)
    }

    pub fn activity(&self, request: &ActivityRequest) -> Result<Listing<ActivityView>> {
        sessions::list_activity(&self.0, request)
    }

    pub fn release(&self, request: &ReleaseRequest) -> Result<Released> {
        sessions::release(&self.0, request)
    }

    pub fn known_sessions(&self, request: &NoArguments) -> Result<Listing<KnownSession>> {
        sessions::known_sessions(&self.0, request)
    }

    pub fn offer_work(&self, request: &OfferRequest) -> Result<Offered> {
        work::offer_work(&self.0, request)
    }

    pub fn take_over_from(&self, request: &TakeoverRequest) -> Result<TakenOver> {
        views::take_over(&self.0, request)
    }

    pub fn recovery_cue(&self, max_age: Duration) -> Result<RecoveryCue> {
        work::recovery_cue(&self.0, max_age)
    }

    pub fn announce_task(&self, request: &TaskRequest) -> Result<SessionView> {
        work::announce_task(&self.0, request)
    }

    pub fn next_item(&self, request: &work::NextRequest) -> Result<work::Next> {
        work::next(&self.0, request)
    }

    pub fn plan(&self, request: &work::PlanRequest) -> Result<Listing<ItemView>> {
        work::plan(&self.0, request)
    }

    pub fn done(&self, request: &DoneRequest) -> Result<Finished> {
        work::done(&self.0, request)
    }

    pub fn collisions(&self, request: &CollisionsRequest) -> Result<Collisions> {
        collisions::find(&self.0, request)
    }

    pub fn use_pad(&self, request: &UseRequest) -> Result<Attached> {
        pads::use_pad(&self.0, request)
    }

    pub fn pad_history(&self, request: &HistoryRequest) -> Result<Listing<HistoryEntry>> {
        pads::pad_history(&self.0, request)
    }

    pub fn diff_pad(&self, request: &DiffRequest) -> Result<Diff> {
        pads::diff_pad(&self.0, request)
    }

    pub fn move_pad(&self, request: &TransitionRequest) -> Result<Written> {
        pads::move_pad(&self.0, request)
    }

    pub fn list_pads(&self, request: &ListRequest) -> Result<Listing<Found>> {
        pads::list_pads(&self.0, request, views::hint_at_nearest)
    }

    pub fn patch_pad(&self, request: &PatchRequest) -> Result<Written> {
        pads::patch_pad(&self.0, request)
    }

    pub fn tick_in_pad(&self, request: &TickRequest) -> Result<Written> {
        pads::tick_in_pad(&self.0, request)
    }

    pub fn read_pad(&self, request: &ReadRequest) -> Result<Reading> {
        pads::read_pad(&self.0, request)
    }

    pub fn create_pad(&self, request: &CreateRequest) -> Result<Written> {
        pads::create_pad(&self.0, request)
    }

    pub fn replace_in_pad(&self, request: &TextRequest) -> Result<Written> {
        pads::replace_in_pad(&self.0, request)
    }

    pub fn append_to_pad(&self, request: &TextRequest) -> Result<Written> {
        pads::append_to_pad(&self.0, request)
    }

    pub fn rename_pad(&self, request: &RenameRequest) -> Result<Written> {
        pads::rename_pad(&self.0, request)
    }

    pub fn revert_pad(&self, request: &RevertRequest) -> Result<Written> {
        pads::revert_pad(&self.0, request)
    }

    pub fn pad_for_editing(&self, target: &Target) -> Result<Reading> {
        pads::pad_for_editing(&self.0, target)
    }

    pub fn confirm_fact(&self, request: &ConfirmRequest) -> Result<FactView> {
        facts::confirm_fact(&self.0, request)
    }

    pub fn facts(&self, request: &FactsRequest) -> Result<Listing<FactView>> {
        facts::list(&self.0, request, views::hint_at_nearest)
    }

    pub fn show_fact(&self, request: &ShowRequest) -> Result<FactInFull> {
        facts::show_fact(&self.0, request)
    }

    pub fn add_fact(&self, request: &FactRequest) -> Result<FactView> {
        facts::add_fact(&self.0, request)
    }

    pub fn forget_fact(&self, request: &ForgetRequest) -> Result<FactView> {
        facts::forget_fact(&self.0, request)
    }

    pub fn restore_fact(&self, id: &ItemId) -> Result<FactView> {
        facts::restore_fact(&self.0, id)
    }

    pub fn lint_journals(&self, target: &LintTarget) -> Result<Lint> {
        journals::lint_journals(&self.0, target)
    }

    pub fn read_journal(&self, request: &ReadJournalRequest) -> Result<JournalReading> {
        journals::read_journal(&self.0, request)
    }

    pub fn list_journals(&self, request: &JournalsRequest) -> Result<Listing<JournalRow>> {
        journals::list_journals(&self.0, request)
    }

    pub fn follow_journal(&self, whose: &Whose) -> Result<(Vec<Entry>, Follower)> {
        journals::follow_journal(&self.0, whose)
    }

    pub fn new_entries(&self, follower: &mut Follower) -> Result<Vec<Entry>> {
        journals::new_entries(&self.0, follower)
    }

    pub fn archive_journal(&self, whose: &Whose) -> Result<Archived> {
        journals::archive_journal(&self.0, whose)
    }

    pub fn clear_journal(&self, confirmed: bool) -> Result<Cleared> {
        journals::clear_journal(&self.0, confirmed)
    }

    pub fn sweep_journals(&self, retention: Duration) -> Result<Swept> {
        journals::sweep_journals(&self.0, retention)
    }

    pub fn add_entry(&self, request: &EntryRequest) -> Result<Added> {
        journals::add_entry(&self.0, request)
    }

    pub fn reply(&self, request: &ReplyRequest) -> Result<Pinged> {
        journals::reply(&self.0, request)
    }

    pub fn dismiss(&self, request: &DismissRequest) -> Result<Dismissed> {
        work::dismiss(&self.0, request)
    }

    pub fn ping(&self, request: &PingRequest) -> Result<Pinged> {
        journals::send_ping(&self.0, request)
    }

    pub fn add_area(&self, request: &AddAreaRequest) -> Result<AreaChanged> {
        audits::add_area(&self.0, request)
    }

    pub fn set_area(&self, request: &SetAreaRequest) -> Result<AreaChanged> {
        audits::set_area(&self.0, request)
    }

    pub fn area_files(&self, request: &FilesRequest) -> Result<Listing<String>> {
        audits::area_files(&self.0, request)
    }

    pub fn checklist(&self, request: &RunRequest) -> Result<Checklist> {
        audits::read_checklist(&self.0, request)
    }

    pub fn write_checklist(&self, request: &WriteChecklistRequest) -> Result<Checklist> {
        audits::write_checklist(&self.0, request)
    }

    pub fn check_items(&self, request: &CheckItemsRequest) -> Result<Checklist> {
        audits::check_items(&self.0, request)
    }

    pub fn hand_off(&self, request: &HandoffRequest) -> Result<Handoff> {
        audits::hand_off(&self.0, request)
    }

    pub fn handoffs(&self, request: &HandoffsRequest) -> Result<Listing<Handoff>> {
        audits::list_handoffs(&self.0, request)
    }

    pub fn list_notes(&self, request: &ListNotesRequest) -> Result<Listing<NoteView>> {
        audits::list_notes(&self.0, request)
    }

    pub fn append_notes(&self, request: &AppendRequest) -> Result<Appended> {
        audits::append_notes(&self.0, request)
    }

    pub fn refresh_run(&self, request: &RunRequest) -> Result<Refreshed> {
        audits::refresh_run(&self.0, request)
    }

    pub fn report(&self, request: &ReportRequest) -> Result<Report> {
        audits::report(&self.0, request)
    }

    pub fn init_run(&self, request: &InitRequest) -> Result<RunStatus> {
        audits::init_run(&self.0, request)
    }

    pub fn use_run(&self, request: &JoinRequest) -> Result<RunStatus> {
        audits::use_run(&self.0, request)
    }

    pub fn list_runs(&self, request: &RunsRequest) -> Result<Listing<RunSummary>> {
        audits::list_runs(&self.0, request)
    }

    pub fn run_history(&self, request: &RunHistoryRequest) -> Result<Listing<RunRevision>> {
        audits::run_history(&self.0, request)
    }

    pub fn run_status(&self, request: &RunStatusRequest) -> Result<RunStatus> {
        audits::run_status(&self.0, request)
    }

    pub fn verify_note(&self, request: &VerifyRequest) -> Result<NoteView> {
        audits::verify_note(&self.0, request)
    }

    pub fn next_area(&self, request: &NextRequest) -> Result<Leased> {
        audits::next_area(&self.0, request)
    }

    pub fn assign_area(&self, request: &AssignRequest) -> Result<AreaChanged> {
        audits::assign_area(&self.0, request)
    }

    pub fn import_harnery(
        &self,
        request: &ImportRequest,
        progress: Progress<'_>,
    ) -> Result<Transfer> {
        transfer::import_harnery(&self.0, request, progress)
    }

    pub fn import_backup(
        &self,
        path: &Path,
        dry_run: bool,
        progress: Progress<'_>,
    ) -> Result<Transfer> {
        transfer::import_backup(&self.0, path, dry_run, progress)
            .inspect(|_| transfer::send_soon(&self.0))
    }

    pub fn export(&self, directory: &Path, progress: Progress<'_>) -> Result<Saved> {
        transfer::export(&self.0, directory, progress)
    }

    pub fn backup(&self, file: &Path, progress: Progress<'_>) -> Result<Saved> {
        transfer::backup(&self.0, file, progress)
    }

    pub fn sync(&self, request: &SyncRequest, progress: Progress<'_>) -> Result<Transfer> {
        transfer::sync(&self.0, request, progress)
    }

    pub fn sync_configured(&self, request: &transfer::ConfiguredSyncRequest) -> Result<Transfer> {
        transfer::sync_configured(&self.0, request)
    }

    pub fn keep_in_step(&self) {
        transfer::keep_in_step(&self.0);
    }

    pub fn import_weaver(
        &self,
        request: &ImportRequest,
        progress: Progress<'_>,
    ) -> Result<Transfer> {
        transfer::import_weaver(&self.0, request, progress)
            .inspect(|_| transfer::send_soon(&self.0))
    }

    pub fn import_zagens(
        &self,
        request: &ImportRequest,
        progress: Progress<'_>,
    ) -> Result<Transfer> {
        transfer::import_zagens(&self.0, request, progress)
            .inspect(|_| transfer::send_soon(&self.0))
    }

    pub fn doctor(&self, fix: bool, progress: Progress<'_>) -> Vec<Finding> {
        doctor::diagnose(&self.0, fix, progress)
    }

    pub fn announcer_of(&self, arguments: &[String]) -> Option<HarnessSession> {
        advisor::announcer_of(&self.0, arguments)
    }

    pub fn handle(&self, agent: &Agent, event: &Event) -> Result<Draft> {
        advisor::handle(&self.0, agent, event)
    }

    pub fn deliver(&self, agent: &Agent, draft: Draft, send: impl Fn(&News<'_>) -> bool) {
        advisor::deliver(&self.0, agent, draft, send);
    }

    pub fn catch_up(&self, owed: Owed) -> Result<()> {
        advisor::catch_up(&self.0, owed)
    }

    pub fn caller_name(&self) -> String {
        advisor::caller_name(&self.0)
    }

    pub fn delegate_in(&self, process: &str) -> Option<HarnessSession> {
        advisor::delegate_in(&self.0, process)
    }

    pub fn bell_path(&self) -> Result<PathBuf> {
        advisor::bell_path(&self.0)
    }

    pub fn answer_bell(&self) -> bool {
        advisor::answer_bell(&self.0)
    }

    pub fn call_listener(&self, arguments: &[&str]) {
        advisor::call_listener(&self.0, arguments)
    }

    pub fn listen(&self, has_client: impl Fn() -> bool, wake: impl Fn() -> bool) -> Result<()> {
        advisor::listen(&self.0, has_client, wake)
    }

    pub fn add_news(&self) {
        advisor::add_news(&self.0)
    }
}
