// Generated from the Rust types by npm run types. Do not edit.

export type Category = "note" | "plan" | "decision" | "blocker" | "question" | "done" | "handoff";
export type Kind =
  "task" | "claim" | "release" | "edit" | "done" | "pad" | "fact" | "forget" | "ping" | "audit";
export type State = "active" | "archived" | "trash";
export type Freshness = "uncited" | "current" | "changed" | "missing";
export type LineState = "waiting" | "stalled" | "unmerged" | "working" | "merged" | "idle";
export type CollisionKind = "conflict" | "branch_conflict" | "same_file";
export type TaskSource = "declared" | "prompt" | "commit";
export type ItemState = "ready" | "waiting" | "taken" | "done" | "merged";
export type TestResult = "passed" | "failed" | "unknown";
export type MemberState = "waiting" | "working" | "stalled" | "resting" | "done" | "gone";
export type NoteKind = "finding" | "cleared" | "meta" | "todo";
export type Severity = "BLOCKER" | "HIGH" | "MEDIUM" | "LOW";
export type NoteStatus = "open" | "verified";
export type ItemKind = "pad" | "fact" | "journal" | "finding" | "story";
/**
 * The number of a pad or fact, a finding's id, or the name of a journal's or a story's owner.
 */
export type HitId = number | string;
export type ItemId = number | string;
export type Next =
  | NextItem
  | {
      items: PlanItem[];
      omitted: number;
    };
export type StateFilter = "active" | "archived" | "trash" | "all";
export type Revision = number | string;
export type Mode = "full" | "headings" | "section" | "tail";
export type Transition = "archive" | "restore" | "trash" | "recover";
export type Template = "workspace_audit";
export type AreaStatus = "pending" | "in_progress" | "done" | "deferred";
export type Role = "explore" | "implement" | "review";
export type Verdict = "pass" | "blocker";
/**
 * Something that the caller should know beside the result.
 */
export type Notice =
  | {
      kind: "warning";
      text: string;
    }
  | {
      kind: "hint";
      text: string;
    };

export interface Routes {
  "GET status": {
    request: StatusRequest;
    response: Status;
  };
  "GET board": {
    request: BoardRequest;
    response: Board;
  };
  "GET search": {
    request: SearchRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: SearchHit[];
      omitted: number;
    };
  };
  "GET about": {
    request: AboutRequest;
    response: About;
  };
  "POST next": {
    request: NextItemRequest;
    response: Next;
  };
  "GET plan": {
    request: PlanRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: PlanItem[];
      omitted: number;
    };
  };
  "GET collisions": {
    request: CollisionsRequest;
    response: Collisions;
  };
  "GET sessions": {
    request: NoArguments;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: KnownSession[];
      omitted: number;
    };
  };
  "GET activity": {
    request: ActivityRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: ActivityView[];
      omitted: number;
    };
  };
  "POST dismiss": {
    request: DismissRequest;
    response: Dismissed;
  };
  "GET attention": {
    request: NoArguments;
    response: Attention;
  };
  "GET worktrees": {
    request: NoArguments;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: WorktreeView[];
      omitted: number;
    };
  };
  "GET pads": {
    request: ListRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: Found[];
      omitted: number;
    };
  };
  "GET pad": {
    request: ReadRequest;
    response: Reading;
  };
  "POST pads": {
    request: CreateRequest;
    response: Written;
  };
  "POST pad/replace": {
    request: TextRequest;
    response: Written;
  };
  "POST pad/patch": {
    request: PatchRequest;
    response: Written;
  };
  "POST pad/check": {
    request: TickRequest;
    response: Written;
  };
  "POST pad/move": {
    request: TransitionRequest;
    response: Written;
  };
  "GET pad/history": {
    request: HistoryRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: HistoryEntry[];
      omitted: number;
    };
  };
  "GET pad/diff": {
    request: DiffRequest;
    response: Diff;
  };
  "POST pad/rename": {
    request: RenameRequest;
    response: Written;
  };
  "POST pad/revert": {
    request: RevertRequest;
    response: Written;
  };
  "POST facts": {
    request: FactRequest;
    response: FactView;
  };
  "GET facts": {
    request: FactsRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: FactView[];
      omitted: number;
    };
  };
  "GET fact": {
    request: ShowRequest;
    response: FactInFull;
  };
  "POST fact/confirm": {
    request: ConfirmRequest;
    response: FactView;
  };
  "POST fact/forget": {
    request: ForgetRequest;
    response: FactView;
  };
  "GET source": {
    request: ExcerptRequest;
    response: Excerpt;
  };
  "GET journal": {
    request: ReadJournalRequest;
    response: JournalReading;
  };
  "POST ping": {
    request: PingRequest;
    response: Pinged;
  };
  "POST reply": {
    request: ReplyRequest;
    response: Pinged;
  };
  "GET journals": {
    request: JournalsRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: JournalRow[];
      omitted: number;
    };
  };
  "POST audits": {
    request: InitRequest;
    response: RunStatus;
  };
  "GET audit": {
    request: RunStatusRequest;
    response: RunStatus;
  };
  "GET audit/notes": {
    request: ListNotesRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: NoteView[];
      omitted: number;
    };
  };
  "GET audit/files": {
    request: FilesRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: string[];
      omitted: number;
    };
  };
  "GET audit/report": {
    request: ReportRequest;
    response: MarkdownReport;
  };
  "GET audits": {
    request: RunsRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: RunSummary[];
      omitted: number;
    };
  };
  "GET audit/checklist": {
    request: RunRequest;
    response: Checklist;
  };
  "GET audit/history": {
    request: RunHistoryRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: RunRevision[];
      omitted: number;
    };
  };
  "GET audit/handoffs": {
    request: HandoffsRequest;
    /**
     * The start of a list, and how much of it was left out.
     */
    response: {
      items: Handoff[];
      omitted: number;
    };
  };
  notice: Notice;
}
export interface StatusRequest {
  /**
   * Lifts the bounds.
   */
  full?: boolean;
  /**
   * Includes the caller's own activity, for someone who watches.
   */
  own_activity?: boolean;
}
export interface Status {
  /**
   * The caller's name.
   */
  name: string;
  /**
   * The caller's session, if it is live.
   */
  session: SessionView | null;
  /**
   * The other live sessions.
   */
  sessions: SessionView[];
  claims: ClaimView[];
  pings: Ping[];
  activity: ActivityView[];
  scratchpads: PadInUse[];
  facts: FactView[];
  /**
   * The run that the caller is bound to.
   */
  audit: RunSummary | null;
  unfinished: Leftover[];
  /**
   * The local branches that are waiting, stalled or unmerged.
   */
  branches: Glance[];
  /**
   * The conflicts that were found when someone last looked from this worktree.
   */
  collisions: Collision[];
  /**
   * Null unless `padlog.remote` is set.
   */
  sync: SyncState | null;
}
export interface SessionView {
  id: string;
  name: string;
  intent: string | null;
  /**
   * The prompt that stands for its task, if it has declared none.
   */
  asked?: string | null;
  branch: string | null;
  worktree: string;
  same_worktree: boolean;
  last_seen_at: string;
  scratchpad_id: number | null;
  scratchpad_key: string | null;
  /**
   * For a sub-agent, the id of the session that started it.
   */
  parent: string | null;
}
export interface ClaimView {
  pattern: string;
  by: string;
  reason: string | null;
  scratchpad_id: number | null;
  scratchpad_key: string | null;
  worktree: string;
  same_worktree: boolean;
  mine: boolean;
  created_at: string;
  /**
   * When it lapses if its holder does nothing more. It is null once it has lapsed.
   */
  expires_at: string | null;
}
export interface Ping {
  category: Category;
  text: string;
  created_at: string;
  /**
   * The sender, if this is a ping.
   */
  from: string | null;
  /**
   * Before this call.
   */
  delivered: boolean;
  /**
   * The reader has pinged the sender since.
   */
  answered: boolean;
}
export interface ActivityView {
  kind: Kind;
  by: string;
  /**
   * The path or glob that it was about.
   */
  target: string | null;
  summary: string;
  /**
   * For a `done` that left a blocker open, its text.
   */
  blocker?: string | null;
  worktree: string;
  scratchpad_id: number | null;
  scratchpad_key: string | null;
  created_at: string;
}
export interface PadInUse {
  id: number;
  key: string;
  uid: string;
  title: string;
  state: State;
  revision: number;
  commit: string;
  created_at: string;
  updated_at: string;
  /**
   * A sync left a collision in it that no edit has resolved.
   */
  conflicted: boolean;
  /**
   * What to call it: its id, or for a twin its key.
   */
  label: string;
  /**
   * The names of the live sessions that are attached.
   */
  attached: string[];
}
export interface FactView {
  id: number;
  key: string;
  /**
   * What to call it: its id, or for a twin its key.
   */
  label: string;
  uid: string;
  body: string;
  path: string | null;
  tags: string[];
  pinned: boolean;
  retired: boolean;
  retired_reason: string | null;
  superseded: boolean;
  superseded_by: number | null;
  branch: string | null;
  freshness: Freshness;
  /**
   * The branch that has the cited code, if this one never had it. The fact is then not out of date.
   */
  only_on?: string | null;
  citations: Checked[];
  by: string;
  created_at: string;
}
/**
 * A citation as it stands in the reader's checkout.
 */
export interface Checked {
  /**
   * Where the code is now, or if that cannot be told, where it was.
   */
  file: string;
  /**
   * Both are null for a whole file.
   */
  line: number | null;
  line_end: number | null;
  freshness: Freshness;
  /**
   * The first line as it was cited, if the lines have moved.
   */
  moved_from: number | null;
  moved_from_file: string | null;
  /**
   * It says the same in another layout.
   */
  reformatted: boolean;
  /**
   * Whether the place is where the code is now.
   */
  placed: boolean;
  /**
   * The code as it was cited, where that was asked for and is known.
   */
  cited?: string | null;
  /**
   * From the code as cited to what is there now, likewise.
   */
  diff?: string | null;
}
export interface RunSummary {
  run_id: string;
  key: string;
  /**
   * What to call it: its id, or for a twin its key.
   */
  label: string;
  uid: string;
  scope: string | null;
  areas_total: number;
  areas_done: number;
  areas_in_progress: number;
  areas_deferred: number;
  areas_pending: number;
  /**
   * Done, in progress or deferred.
   */
  areas_accounted: number;
  resume_area_id: string | null;
  /**
   * Every area is accounted, which does not mean finished.
   */
  inventory_complete: boolean;
  /**
   * Every area is done or deferred.
   */
  report_ready: boolean;
  /**
   * It is the caller's run now.
   */
  bound: boolean;
  /**
   * The caller started it or was bound to it, and has moved on.
   */
  previous: boolean;
  revision: number;
  created_at: string;
  updated_at: string;
  completed_at: string | null;
}
export interface Leftover {
  name: string;
  intent: string | null;
  /**
   * The prompt that stands for its task, if it has declared none.
   */
  asked?: string | null;
  /**
   * Its open handoff, blocker or plan, or else its last entry.
   */
  entry: Entry | null;
  last_seen_at: string | null;
  worktree: string;
  same_worktree: boolean;
  branch: string | null;
  handed_off: boolean;
  offered_to: string | null;
  /**
   * The first of those that it left uncommitted.
   */
  files: string[];
  files_total: number;
  /**
   * The command that makes it the caller's.
   */
  takeover: string;
  /**
   * For a newcomer in the same worktree, the same step by step.
   */
  take_over: string[];
}
export interface Entry {
  category: Category;
  text: string;
  created_at: string;
  /**
   * The sender, if this is a ping.
   */
  from: string | null;
}
export interface Glance {
  /**
   * For a detached worktree, its path.
   */
  branch: string;
  state: LineState;
  task: string | null;
  ahead: number;
}
export interface Collision {
  kind: CollisionKind;
  path: string;
  /**
   * This side's name for the file, if the other has moved it to `path`.
   */
  own_path?: string | null;
  /**
   * In this side's file.
   */
  lines: Lines[];
  cause: string;
  branch: string | null;
  /**
   * Null for a base that is not checked out.
   */
  worktree: string | null;
  /**
   * Those that are live there, or else the one that was there last.
   */
  sessions: WorktreeSession[];
  /**
   * What the other side made of those lines.
   */
  hunk: string | null;
  /**
   * What this side made of them.
   */
  own_hunk?: string | null;
  /**
   * This side, if it is not the caller's worktree.
   */
  seen_from?: Side | null;
  seen_at: string;
}
/**
 * Counted from 1, both ends included.
 */
export interface Lines {
  from: number;
  to: number;
}
export interface WorktreeSession {
  name: string;
  intent: string | null;
  /**
   * The prompt that stands for its task, if it has declared none.
   */
  asked?: string | null;
  scratchpad_id: number | null;
  live: boolean;
}
export interface Side {
  branch: string | null;
  /**
   * Null for a base that is not checked out.
   */
  worktree: string | null;
  /**
   * Those that are live there, or else the one that was there last.
   */
  sessions: WorktreeSession[];
}
export interface SyncState {
  /**
   * `padlog.remote`, without a password.
   */
  remote: string;
  auto: boolean;
  /**
   * When a sync last went through whole.
   */
  synced_at: string | null;
  /**
   * How many revisions the remote lacks. Null if that cannot be told.
   */
  unsent: number | null;
  /**
   * Why the last attempt failed.
   */
  failure: string | null;
  /**
   * What to do about a failure, or about what will not be sent by itself.
   */
  hint: string | null;
}
export interface BoardRequest {
  /**
   * All that is known of this one.
   */
  branch?: string | null;
  since?: string | null;
  all?: boolean;
}
/**
 * The start of a list, and how much of it was left out.
 */
export interface Board {
  items: BoardRow[];
  omitted: number;
  /**
   * It has two names if a branch and its upstream have diverged.
   */
  base: string[];
  /**
   * What to give `git merge`, in turn.
   */
  order: string[];
  plans: PlanSummary[];
  has_remote: boolean;
  fetched_at: string | null;
}
export interface BoardRow {
  /**
   * Null for a detached worktree.
   */
  branch: string | null;
  worktree: string | null;
  state: LineState;
  task: string | null;
  task_source: TaskSource;
  /**
   * Of the plans' items here, the one that is least far on.
   */
  item: PlanItem | null;
  /**
   * All of them that are taken, or done and not merged.
   */
  items: PlanItem[];
  /**
   * The last message of the newest story here.
   */
  last_words: string | null;
  tests: Tests | null;
  sessions: Member[];
  /**
   * How many commits it has that the base's history lacks.
   */
  ahead: number;
  /**
   * How many files. It is null if they cannot be told.
   */
  uncommitted: number | null;
  /**
   * Null if there is no remote.
   */
  pushed: boolean | null;
  conflicts: Rival[];
  /**
   * Null while it has uncommitted files.
   */
  merged: MergedBy | null;
  /**
   * The commit that undid its merge.
   */
  reverted_by: string | null;
  /**
   * Its place in the order, from 1.
   */
  merge_order: number | null;
  /**
   * Why it is unmerged and has no place in the order.
   */
  held: string | null;
  takeover: string | null;
  /**
   * A person has dismissed it, and nothing has happened to it since.
   */
  dismissed: boolean;
  /**
   * What could not be told of it.
   */
  unknown: string[];
  updated_at: string;
  /**
   * These lists are the newest first.
   */
  tasks?: SaidBy[];
  stories?: Story[];
  decisions?: SaidBy[];
  /**
   * Those that are open, and blockers.
   */
  questions?: SaidBy[];
  /**
   * Each is a short id and a subject.
   */
  commits?: string[];
  /**
   * Committed or not.
   */
  files?: string[];
  uncommitted_files?: string[];
  facts?: FactView[];
  findings?: FindingView[];
}
export interface PlanItem {
  /**
   * Its id, or else the start of its text.
   */
  name: string;
  text: string;
  state: ItemState;
  /**
   * The names of the items that it comes right after.
   */
  after: string[];
  by: string | null;
  branch: string | null;
  /**
   * What it waits for, or what is amiss with it.
   */
  reason: string | null;
  /**
   * It is taken, and its taker has gone.
   */
  stalled: boolean;
  /**
   * It is in a cycle or names an unknown item, so it cannot be ready as the plan is written.
   */
  flawed: boolean;
  /**
   * It was taken in another clone.
   */
  elsewhere: boolean;
}
export interface Tests {
  result: TestResult;
  command: string;
  /**
   * The runner's own line.
   */
  summary: string | null;
  /**
   * The files are known to be those that it ran on, committed or not.
   */
  current: boolean;
  ran_at: string;
}
/**
 * A session on a line.
 */
export interface Member {
  name: string;
  intent: string | null;
  /**
   * The prompt that stands for its task, if it has declared none.
   */
  asked?: string | null;
  state: MemberState;
  live: boolean;
  /**
   * The question, blocker, handoff or ping that it waits on or has left.
   */
  entry: Entry | null;
  /**
   * The command that takes over what it has left.
   */
  takeover: string | null;
  last_seen_at: string;
}
/**
 * Another line, or the base, and where the two conflict.
 */
export interface Rival {
  branch: string | null;
  worktree: string | null;
  /**
   * The first few, and how many there are.
   */
  paths: string[];
  paths_total: number;
  /**
   * For the one line that was asked for.
   */
  hunks?: WholeHunk[];
}
/**
 * One place where two lines conflict. The texts are null where a whole file is in dispute.
 */
export interface WholeHunk {
  path: string;
  cause: string;
  /**
   * In this side's file.
   */
  line: number | null;
  base: string | null;
  own: string | null;
  theirs: string | null;
}
export interface MergedBy {
  commit: string;
  certain: boolean;
}
export interface SaidBy {
  by: string;
  text: string;
  created_at: string;
}
/**
 * All of it was only seen by the hooks. None of it was declared.
 */
export interface Story {
  by: string;
  task: string | null;
  /**
   * The other prompts that said something, the newest first.
   */
  requests: Said[];
  plan: string | null;
  steps: Step[];
  /**
   * That of its last compaction.
   */
  summary: string | null;
  last_words: string | null;
  /**
   * The last words of its earlier turns, the newest first.
   */
  earlier_words: Said[];
  tests: Tests | null;
  updated_at: string;
}
export interface Said {
  text: string;
  created_at: string;
}
/**
 * An item of the client's to-do list.
 */
export interface Step {
  /**
   * The client's name for it.
   */
  id?: string | null;
  text: string;
  done: boolean;
}
export interface FindingView {
  run_id: string;
  id: string;
  uid: string;
  ts: string;
  area_id: string;
  kind: NoteKind & string;
  severity?: Severity | null;
  title?: string | null;
  file?: string | null;
  line?: number | null;
  line_end?: number | null;
  claim: string;
  evidence?: string | null;
  /**
   * Text that must stand at the cited lines.
   */
  quote?: string | null;
  status: NoteStatus & string;
  /**
   * `main`, or `agent:NAME`.
   */
  source: string;
  /**
   * The name of the session that wrote it.
   */
  by: string;
  supersedes?: string | null;
  supersedes_uid?: string | null;
  key: string;
  /**
   * What to call it: its id, or in a listing its key if it has a twin.
   */
  label: string;
  superseded_by: string | null;
  superseded_by_key?: string | null;
  /**
   * Of its pinned evidence, in the reader's checkout.
   */
  freshness: Freshness;
  /**
   * Whether its lines are where the pinned code is now.
   */
  placed: boolean;
  /**
   * The file that it cited, if the code is in another now.
   */
  moved_from_file?: string | null;
  reformatted?: boolean;
  /**
   * The lines that were pinned, for a note that was just verified.
   */
  code?: string | null;
}
/**
 * How many items are in each state.
 */
export interface PlanSummary {
  pad: Summary;
  total: number;
  ready: number;
  waiting: number;
  taken: number;
  done: number;
  merged: number;
  /**
   * What is taken, or done and not merged, and on none of the rows.
   */
  unplaced: PlanItem[];
}
export interface Summary {
  id: number;
  key: string;
  uid: string;
  title: string;
  state: State;
  revision: number;
  commit: string;
  created_at: string;
  updated_at: string;
  /**
   * A sync left a collision in it that no edit has resolved.
   */
  conflicted: boolean;
  /**
   * What to call it: its id, or for a twin its key.
   */
  label: string;
}
export interface SearchRequest {
  query: string;
  kind?: ItemKind | null;
  path?: string | null;
  since?: string | null;
  limit?: number | null;
  /**
   * Includes trash, and what is forgotten or superseded.
   */
  all?: boolean;
}
export interface SearchHit {
  kind: ItemKind;
  id: HitId;
  key: string;
  title: string;
  section: string | null;
  /**
   * The file and lines that it is about, as they are now.
   */
  place: string | null;
  snippet: string;
  /**
   * Higher is better, among the hits of one search.
   */
  score: number;
  freshness: Freshness;
  /**
   * The branch that has the cited code, if this one never had it. The fact is then not out of date.
   */
  only_on?: string | null;
  /**
   * `archived`, `trash`, `forgotten` or `superseded`.
   */
  state: string | null;
  by: string;
  created_at: string;
  /**
   * The command that reads it.
   */
  read: string;
  /**
   * The run that a finding belongs to.
   */
  run_id?: string | null;
}
export interface AboutRequest {
  /**
   * PATH or PATH:FROM-TO
   */
  paths: string[];
}
export interface About {
  paths: string[];
  claims: ClaimView[];
  facts: FactView[];
  findings: FindingView[];
  /**
   * The sections that name a path, newest first.
   */
  pads: SearchHit[];
  /**
   * Likewise, from the journals.
   */
  decisions: SearchHit[];
  changes: RecentChange[];
  /**
   * The work that last changed the lines that were asked about, as far as hooks saw it.
   */
  authors: Authorship[];
  unmerged: Unmerged[];
}
/**
 * An edit that a hook saw, or a commit.
 */
export interface RecentChange {
  by: string;
  path: string | null;
  task: string | null;
  scratchpad_id: number | null;
  /**
   * Its short id and subject.
   */
  commit: string | null;
  created_at: string;
}
export interface Authorship {
  by: string;
  branch: string | null;
  /**
   * Null for lines that are not committed.
   */
  commit: string | null;
  task: string | null;
  /**
   * The last prompt before the change, if that is not the task.
   */
  request: string | null;
}
/**
 * Changes of another worktree, or of the base, that this one lacks.
 */
export interface Unmerged {
  branch: string | null;
  /**
   * Null for a base that is not checked out.
   */
  worktree: string | null;
  /**
   * Those that are live there, or else the one that was there last.
   */
  sessions: WorktreeSession[];
  files: string[];
  files_total: number;
  /**
   * Whether any of them is not committed yet.
   */
  uncommitted: boolean;
}
export interface NextItemRequest {
  pad?: ItemId | null;
  item?: string | null;
  list?: boolean;
  drop?: boolean;
  full?: boolean;
}
export interface NextItem {
  pad: Summary;
  /**
   * Null if none is ready.
   */
  item: PlanItem | null;
  /**
   * The lines below the item.
   */
  steps: string;
  claimed: string[];
  /**
   * What was decided in the work that it comes after.
   */
  decisions: Decided[];
  /**
   * If none is ready, the first of those that are not finished.
   */
  waiting: PlanItem[];
  /**
   * It was given back.
   */
  dropped: boolean;
  /**
   * With auto-sync, whether the remote has the take. If not, another clone may have the same item.
   */
  confirmed: boolean | null;
}
export interface Decided {
  item: string;
  by: string;
  text: string;
  created_at: string;
}
export interface PlanRequest {
  pad?: ItemId | null;
}
export interface CollisionsRequest {
  paths?: string[];
  /**
   * Compares every pair of worktrees.
   */
  all?: boolean;
  base?: string | null;
  /**
   * Compares with this branch or commit alone.
   */
  with?: string | null;
}
/**
 * The start of a list, and how much of it was left out.
 */
export interface Collisions {
  items: Collision[];
  omitted: number;
  /**
   * The names of the other sides that were compared, and how many were not.
   */
  compared: string[];
  passed_over: number;
}
/**
 * The request of an operation that takes nothing.
 */
export interface NoArguments {}
/**
 * A session that is or was here, with the keys of its audit runs.
 */
export interface KnownSession {
  id: string;
  name: string;
  intent: string | null;
  /**
   * The prompt that stands for its task, if it has declared none.
   */
  asked?: string | null;
  branch: string | null;
  worktree: string;
  same_worktree: boolean;
  last_seen_at: string;
  scratchpad_id: number | null;
  scratchpad_key: string | null;
  /**
   * For a sub-agent, the id of the session that started it.
   */
  parent: string | null;
  live: boolean;
  run_key: string | null;
  earlier_run_keys: string[];
}
export interface ActivityRequest {
  query?: string | null;
  kind?: Kind | null;
  path?: string | null;
  /**
   * A length of time, a date, or an RFC 3339 time.
   */
  since?: string | null;
  /**
   * Only what counts toward this pad.
   */
  pad?: ItemId | null;
  limit?: number | null;
}
export interface DismissRequest {
  /**
   * A line of work, with all that sessions have left on it. A detached one goes by its worktree.
   */
  branch?: string | null;
  /**
   * Or what this one session has left, by its id or name.
   */
  session?: string | null;
  /**
   * Brings it back.
   */
  undo?: boolean;
}
export interface Dismissed {
  dismissed: boolean;
}
export interface Attention {
  /**
   * Those without a reply first, and the oldest of them first.
   */
  questions: OpenQuestion[];
  /**
   * Those to the caller that it has not answered, oldest first.
   */
  pings: OpenPing[];
  overlaps: OverlappingClaims[];
  overlaps_omitted: number;
}
export interface OpenQuestion {
  session: SessionView;
  live: boolean;
  /**
   * A question or a blocker.
   */
  entry: Entry;
  /**
   * What a reply starts with, so that a session with several questions knows which it answers.
   */
  reply_start: string;
  /**
   * The caller's replies, oldest first. Any later ping counts for a session's only question.
   */
  replies: Entry[];
}
export interface OpenPing {
  /**
   * The id of the session that sent it.
   */
  session: string;
  entry: Entry;
}
export interface OverlappingClaims {
  /**
   * A path that both cover.
   */
  path: string;
  claims: ClaimView[];
}
export interface WorktreeView {
  path: string;
  branch: string | null;
  /**
   * The call was made from it.
   */
  current: boolean;
}
export interface ListRequest {
  query?: string | null;
  state?: StateFilter & string;
  limit?: number | null;
}
/**
 * A pad's best line. There is none when only the title matches.
 */
export interface Found {
  id: number;
  key: string;
  uid: string;
  title: string;
  state: State;
  revision: number;
  commit: string;
  created_at: string;
  updated_at: string;
  /**
   * A sync left a collision in it that no edit has resolved.
   */
  conflicted: boolean;
  /**
   * What to call it: its id, or for a twin its key.
   */
  label: string;
  section?: string | null;
  line?: number | null;
  snippet?: string | null;
}
export interface ReadRequest {
  id: number | string;
  headings?: boolean;
  section?: string | null;
  tail?: number | null;
  at?: Revision | null;
  /**
   * Lifts the bound on the content.
   */
  full?: boolean;
}
export interface Reading {
  id: number;
  key: string;
  uid: string;
  title: string;
  state: State;
  revision: number;
  commit: string;
  created_at: string;
  updated_at: string;
  /**
   * A sync left a collision in it that no edit has resolved.
   */
  conflicted: boolean;
  /**
   * What to call it: its id, or for a twin its key.
   */
  label: string;
  content: string;
  mode: Mode;
  /**
   * Whether the bound kept back something that was asked for.
   */
  truncated: boolean;
  headings?: OutlineEntry[] | null;
  /**
   * What was kept back, and how to read on.
   */
  guidance?: string | null;
}
export interface OutlineEntry {
  level: number;
  text: string;
  selector: string;
  line: number;
}
/**
 * Whether a write may add a credential.
 */
export interface CreateRequest {
  title: string;
  text?: string;
  allow_secret?: boolean;
}
export interface Written {
  id: number;
  key: string;
  uid: string;
  title: string;
  state: State;
  revision: number;
  commit: string;
  created_at: string;
  updated_at: string;
  /**
   * A sync left a collision in it that no edit has resolved.
   */
  conflicted: boolean;
  /**
   * What to call it: its id, or for a twin its key.
   */
  label: string;
  /**
   * Whether the change changed nothing, and so made no revision.
   */
  unchanged: boolean;
  /**
   * Whether it was merged with revisions that the caller had not seen.
   */
  merged: boolean;
  /**
   * The selectors of the sections that the change removed.
   */
  dropped_sections?: string[];
}
/**
 * New text for a pad, or for one section of it.
 */
export interface TextRequest {
  id: number | string;
  revision?: Revision | null;
  /**
   * Lets a write from an older revision land if it does not collide with what came since.
   */
  merge?: boolean;
  section?: string | null;
  text: string;
  /**
   * Adds the section if it is missing.
   */
  create?: boolean;
  allow_empty?: boolean;
  /**
   * A revision that only renamed or moved the pad, or that has this very text, is no conflict.
   */
  text_only?: boolean;
  allow_secret?: boolean;
}
/**
 * Whether a write may add a credential.
 */
export interface PatchRequest {
  id?: ItemId | null;
  old: string;
  new: string;
  allow_secret?: boolean;
}
export interface TickRequest {
  id?: ItemId | null;
  item: string;
  undo?: boolean;
}
/**
 * Whether a write may add a credential.
 */
export interface TransitionRequest {
  id: ItemId;
  revision?: Revision | null;
  action: Transition;
  reason?: string | null;
  allow_secret?: boolean;
}
export interface HistoryRequest {
  id: number | string;
  limit?: number | null;
  /**
   * 2h, a date or a time.
   */
  since?: string | null;
  /**
   * Adds each revision's body, and lifts the bound on patches.
   */
  full?: boolean;
  patch?: boolean;
}
export interface HistoryEntry {
  revision: number;
  commit: string;
  /**
   * Two for a merge, with the side that made it first.
   */
  parents: string[];
  action: string;
  summary: string;
  actor: string;
  reason: string | null;
  state: State;
  title: string;
  created_at: string;
  body?: string | null;
  patch?: string | null;
}
export interface DiffRequest {
  id: number | string;
  /**
   * By default, the parent of `to`.
   */
  from?: Revision | null;
  /**
   * By default, the newest revision.
   */
  to?: Revision | null;
  full?: boolean;
}
export interface Diff {
  id: number;
  key: string;
  /**
   * 0 stands for the time before the pad existed.
   */
  from: number;
  to: number;
  diff: string;
  truncated: boolean;
}
/**
 * The pad to change, and the revision that the caller has seen.
 */
export interface RenameRequest {
  id: number | string;
  revision?: Revision | null;
  /**
   * Lets a write from an older revision land if it does not collide with what came since.
   */
  merge?: boolean;
  title: string;
  allow_secret?: boolean;
}
/**
 * The pad to change, and the revision that the caller has seen.
 */
export interface RevertRequest {
  id: number | string;
  revision?: Revision | null;
  /**
   * Lets a write from an older revision land if it does not collide with what came since.
   */
  merge?: boolean;
  to: Revision;
}
/**
 * Whether a write may add a credential.
 */
export interface FactRequest {
  text: string;
  path?: string | null;
  tags?: string[];
  pin?: boolean | null;
  /**
   * FILE:FROM-TO
   */
  cite?: string[];
  /**
   * Finds the lines of the one cited file by their text.
   */
  quote?: string | null;
  /**
   * The fact that this one supersedes, and inherits its path, tags and pin from.
   */
  update?: ItemId | null;
  no_inherit?: boolean;
  /**
   * Of the superseded fact's citations, those to keep as they are, by their places from 0.
   */
  keep_citations?: number[];
  allow_secret?: boolean;
}
export interface FactsRequest {
  query?: string | null;
  path?: string | null;
  tags?: string[];
  /**
   * Includes forgotten and superseded facts.
   */
  all?: boolean;
  /**
   * Keeps only facts whose evidence has changed or is missing.
   */
  stale?: boolean;
  limit?: number | null;
  full?: boolean;
}
export interface ShowRequest {
  id: ItemId;
}
export interface FactInFull {
  id: number;
  key: string;
  /**
   * What to call it: its id, or for a twin its key.
   */
  label: string;
  uid: string;
  body: string;
  path: string | null;
  tags: string[];
  pinned: boolean;
  retired: boolean;
  retired_reason: string | null;
  superseded: boolean;
  superseded_by: number | null;
  branch: string | null;
  freshness: Freshness;
  /**
   * The branch that has the cited code, if this one never had it. The fact is then not out of date.
   */
  only_on?: string | null;
  citations: Checked[];
  by: string;
  created_at: string;
  /**
   * Oldest first, with that of the facts which it updates.
   */
  history: FactEvent[];
}
export interface FactEvent {
  event: string;
  by: string;
  created_at: string;
  detail: string;
}
export interface ConfirmRequest {
  id: ItemId;
  cite?: string[];
  quote?: string | null;
}
/**
 * Whether a write may add a credential.
 */
export interface ForgetRequest {
  id: ItemId;
  reason: string;
  allow_secret?: boolean;
}
export interface ExcerptRequest {
  /**
   * From the repository's root.
   */
  file: string;
  line?: number | null;
  line_end?: number | null;
  /**
   * The first line to give, for going on where an excerpt ended.
   */
  from?: number | null;
}
export interface Excerpt {
  first_line: number;
  lines: string[];
  omitted: number;
}
/**
 * Whose journal is meant. By default it is the caller's.
 */
export interface ReadJournalRequest {
  name?: string | null;
  /**
   * A session's id, which counts before a name.
   */
  owner?: string | null;
  /**
   * The name of an archive to read instead.
   */
  archive?: string | null;
  limit?: number | null;
  /**
   * Includes what the cap moved out, and lifts the default limit.
   */
  all?: boolean;
}
/**
 * The start of a list, and how much of it was left out.
 */
export interface JournalReading {
  name: string;
  /**
   * The archive that the entries come from.
   */
  archive: string | null;
  /**
   * The banner for an owner who may be gone.
   */
  stale: string | null;
  /**
   * The places of the entries that a later `done` has closed, from 0.
   */
  closed: number[];
  items: Entry[];
  omitted: number;
}
/**
 * Whether a write may add a credential.
 */
export interface PingRequest {
  /**
   * A session, a branch, or * for all
   */
  name: string;
  text: string;
  /**
   * The name need not exist yet.
   */
  later?: boolean;
  allow_secret?: boolean;
}
export interface Pinged {
  /**
   * Whose journal it is.
   */
  name: string;
  owner: string;
  category: Category;
  text: string;
  created_at: string;
  /**
   * The sender, if this is a ping.
   */
  from: string | null;
  /**
   * The journal's size now.
   */
  entries: number;
  bytes: number;
  /**
   * The names of the others who got it.
   */
  also?: string[];
  /**
   * Whether it wakes an agent that was at its prompt.
   */
  woken: boolean;
}
/**
 * Whether a write may add a credential.
 */
export interface ReplyRequest {
  /**
   * The id of the session that asked.
   */
  session: string;
  /**
   * The question or ping, as `attention` gave it.
   */
  entry: Entry;
  text: string;
  allow_secret?: boolean;
}
export interface JournalsRequest {
  /**
   * Lists the archives instead.
   */
  archives?: boolean;
  limit?: number | null;
}
export interface JournalRow {
  name: string;
  owner: string;
  worktree: string;
  entries: number;
  bytes: number;
  last_category: Category | null;
  last_entry_at: string | null;
  /**
   * Whether its owner is live.
   */
  live: boolean;
  /**
   * How many archives its owner has.
   */
  archives: number;
  basename?: string | null;
  archived_at?: string | null;
}
/**
 * Whether a write may add a credential.
 */
export interface InitRequest {
  run_id?: string | null;
  scope?: string | null;
  areas?: AreaDraft[];
  template?: Template | null;
  /**
   * The id of the session to bind, if that is not the caller's. It stays as live or as gone as it was.
   */
  session?: string | null;
  allow_secret?: boolean;
}
/**
 * An area as it was given.
 */
export interface AreaDraft {
  id: string;
  path: string;
  notes?: string | null;
}
export interface RunStatus {
  run_id: string;
  key: string;
  /**
   * What to call it: its id, or for a twin its key.
   */
  label: string;
  uid: string;
  scope: string | null;
  areas_total: number;
  areas_done: number;
  areas_in_progress: number;
  areas_deferred: number;
  areas_pending: number;
  /**
   * Done, in progress or deferred.
   */
  areas_accounted: number;
  resume_area_id: string | null;
  /**
   * Every area is accounted, which does not mean finished.
   */
  inventory_complete: boolean;
  /**
   * Every area is done or deferred.
   */
  report_ready: boolean;
  /**
   * It is the caller's run now.
   */
  bound: boolean;
  /**
   * The caller started it or was bound to it, and has moved on.
   */
  previous: boolean;
  revision: number;
  created_at: string;
  updated_at: string;
  completed_at: string | null;
  /**
   * Superseded notes count nowhere.
   */
  notes_total: number;
  findings_verified: number;
  /**
   * Those of the verified whose code has changed since, which the report leaves out.
   */
  findings_stale: number;
  findings_open: number;
  findings_verified_high: number;
  findings_open_high: number;
  findings_open_medium: number;
  /**
   * With those that have no severity.
   */
  findings_open_low: number;
  checklist_completed: number;
  checklist_total: number;
  workers_active: number;
  workers: string[];
  warnings: Warning[];
  areas: AreaView[];
  /**
   * Tracked files that no area covers.
   */
  uncovered_total: number;
  uncovered_files: string[];
}
export interface Warning {
  code: string;
  message: string;
}
export interface AreaView {
  id: string;
  path: string;
  status: AreaStatus;
  notes_count: number;
  /**
   * The remark.
   */
  notes?: string | null;
  worker?: string | null;
  /**
   * For an area in progress: when it is offered again. That may be in the past.
   */
  lease_expires_at?: string | null;
  abandoned?: boolean;
  /**
   * It is done, and its files have changed since.
   */
  changed?: boolean;
}
export interface RunStatusRequest {
  run_id?: string | null;
  full?: boolean;
}
export interface ListNotesRequest {
  run_id?: string | null;
  /**
   * By default, every area.
   */
  area_id?: string | null;
  note_id?: string | null;
  kind?: NoteKind | null;
  status?: NoteStatus | null;
  /**
   * Any of these. A finding without one counts as LOW.
   */
  severity?: Severity[];
  /**
   * In place of the newest.
   */
  worst_first?: boolean;
  limit?: number | null;
  /**
   * Includes superseded notes.
   */
  all?: boolean;
}
export interface NoteView {
  id: string;
  uid: string;
  ts: string;
  area_id: string;
  kind: NoteKind & string;
  severity?: Severity | null;
  title?: string | null;
  file?: string | null;
  line?: number | null;
  line_end?: number | null;
  claim: string;
  evidence?: string | null;
  /**
   * Text that must stand at the cited lines.
   */
  quote?: string | null;
  status: NoteStatus & string;
  /**
   * `main`, or `agent:NAME`.
   */
  source: string;
  /**
   * The name of the session that wrote it.
   */
  by: string;
  supersedes?: string | null;
  supersedes_uid?: string | null;
  key: string;
  /**
   * What to call it: its id, or in a listing its key if it has a twin.
   */
  label: string;
  superseded_by: string | null;
  superseded_by_key?: string | null;
  /**
   * Of its pinned evidence, in the reader's checkout.
   */
  freshness: Freshness;
  /**
   * Whether its lines are where the pinned code is now.
   */
  placed: boolean;
  /**
   * The file that it cited, if the code is in another now.
   */
  moved_from_file?: string | null;
  reformatted?: boolean;
  /**
   * The lines that were pinned, for a note that was just verified.
   */
  code?: string | null;
}
export interface FilesRequest {
  run_id?: string | null;
  area_id: string;
  limit?: number | null;
}
export interface ReportRequest {
  run_id?: string | null;
  partial?: boolean;
  sarif?: boolean;
}
export interface MarkdownReport {
  partial: boolean;
  markdown: string;
}
export interface RunsRequest {
  limit?: number | null;
}
/**
 * The request of an operation that takes only a run.
 */
export interface RunRequest {
  run_id?: string | null;
}
export interface Checklist {
  run_id: string;
  completed: number;
  total: number;
  /**
   * More items are complete than areas are closed, or a complete item's area is open.
   */
  mismatch: boolean;
  /**
   * They are numbered from 1.
   */
  items: ChecklistItem[];
}
export interface ChecklistItem {
  text: string;
  area_id: string | null;
  done: boolean;
}
export interface RunHistoryRequest {
  run_id?: string | null;
  since?: string | null;
  limit?: number | null;
}
export interface RunRevision {
  revision: number;
  commit: string;
  action: string;
  summary: string;
  actor: string;
  created_at: string;
}
export interface HandoffsRequest {
  run_id?: string | null;
  task_id?: string | null;
  limit?: number | null;
}
/**
 * What one role passes on about one task.
 */
export interface Handoff {
  uid: string;
  task_id: string;
  role: Role;
  verdict: Verdict | null;
  text: string;
  by: string;
  created_at: string;
}
