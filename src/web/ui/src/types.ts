// The parts of the server's JSON that the UI reads.

export interface Listing<T> {
  items: T[];
  omitted: number;
}

export type PadState = "active" | "archived" | "trash";

export interface Pad {
  id: number;
  key: string;
  label: string;
  uid: string;
  title: string;
  state: PadState;
  conflicted: boolean;
  revision: number;
  commit: string;
  updated_at: string;
  snippet?: string | null;
}

export interface Reading extends Pad {
  content: string;
}

export interface Revision {
  revision: number;
  commit: string;
  action: string;
  summary: string;
  actor: string;
  created_at: string;
}

export interface Session {
  id: string;
  name: string;
  intent: string | null;
  branch: string | null;
  worktree: string;
  last_seen_at: string;
  scratchpad_id: number | null;
}

export interface KnownSession extends Session {
  live: boolean;
  run_key: string | null;
  earlier_run_keys: string[];
}

export interface Claim {
  pattern: string;
  by: string;
  reason: string | null;
  scratchpad_id: number | null;
  scratchpad_key: string | null;
}

export interface Activity {
  kind: string;
  by: string;
  target: string | null;
  summary: string;
  created_at: string;
}

export type Freshness = "current" | "changed" | "missing" | "uncited";

export interface Place {
  file: string;
  line?: number | null;
  line_end?: number | null;
}

export interface Fact {
  label: string;
  uid: string;
  body: string;
  path: string | null;
  tags: string[];
  pinned: boolean;
  retired_reason: string | null;
  superseded_by: number | null;
  freshness: Freshness;
  citations: Place[];
}

export interface Status {
  sessions: Session[];
  claims: Claim[];
  scratchpads: (Pad & { attached: string[] })[];
  facts: Fact[];
}

export interface JournalRow {
  name: string;
  owner: string;
  entries: number;
  live: boolean;
  last_entry_at: string | null;
  basename?: string;
}

export interface Journal extends Listing<{ category: string; text: string; created_at: string; from: string | null }> {
  name: string;
  stale: string | null;
}

export interface Run {
  label: string;
  key: string;
  scope: string | null;
  areas_total: number;
  areas_done: number;
  areas_in_progress: number;
  areas_deferred: number;
  areas_accounted: number;
  resume_area_id: string | null;
  inventory_complete: boolean;
  report_ready: boolean;
  updated_at: string;
}

export interface Area {
  id: string;
  path: string;
  status: "pending" | "in_progress" | "done" | "deferred";
  notes_count: number;
  worker?: string;
  lease_expires_at?: string;
  abandoned?: boolean;
}

export interface RunStatus extends Run {
  findings_verified: number;
  findings_open: number;
  findings_verified_high: number;
  findings_open_high: number;
  findings_open_medium: number;
  findings_open_low: number;
  checklist_completed: number;
  checklist_total: number;
  workers_active: number;
  warnings: { code: string; message: string }[];
  areas: Area[];
  uncovered_total: number;
}

export interface Note extends Partial<Place> {
  id: string;
  kind: string;
  severity?: string;
  status: string;
  title?: string;
  claim: string;
  evidence?: string;
  freshness: Freshness;
}

export interface Checklist {
  items: { text: string; area_id: string | null; done: boolean }[];
}

export interface Handoff {
  uid: string;
  task_id: string;
  role: string;
  verdict: string | null;
  text: string;
  by: string;
  created_at: string;
}
