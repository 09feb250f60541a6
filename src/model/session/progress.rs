//! Where a session's work stands, and each way in which that changes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::identity::Identity;
use crate::model::journal::Category;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum State {
    /// It has shown no sign of a piece of work, like a person who only looks things up.
    #[default]
    Idle,
    Working,
    /// `to` is the name that the work is meant for.
    HandedOff {
        to: Option<String>,
    },
    TakenOver {
        by: Identity,
    },
    /// It said `done` with a blocker open.
    Blocked,
    Done,
}

/// Why a session is away, if that is known. Its next write brings it back, in the same [`State`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    SaidDone,
    ClosedByClient,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Record", into = "Record")]
pub struct Progress {
    state: State,
    ending: Option<Ending>,
    /// The task that is open, with the time at which it was announced.
    intent: Option<String>,
    intent_at: Option<Timestamp>,
    last_intent: Option<String>,
    /// The newest archive of its journal when it last finished. Nothing up to there is open.
    finished_archive: Option<String>,
}

impl Progress {
    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    pub fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    pub fn is_handed_off(&self) -> bool {
        matches!(self.state, State::HandedOff { .. })
    }

    /// It has handed off, or stopped at a blocker.
    pub fn is_offered(&self) -> bool {
        matches!(self.state, State::HandedOff { .. } | State::Blocked)
    }

    pub fn intent(&self) -> Option<&String> {
        self.intent.as_ref()
    }

    pub fn intent_at(&self) -> Option<Timestamp> {
        self.intent_at
    }

    /// Its task, or the one that it had last.
    pub fn task(&self) -> Option<&String> {
        self.intent.as_ref().or(self.last_intent.as_ref())
    }

    /// The task that a successor would get.
    pub fn open_task(&self) -> Option<&String> {
        match self.state {
            State::HandedOff { .. } | State::Blocked => self.task(),
            _ => self.intent(),
        }
    }

    /// Whether all that is in the archive `basename`, and in those before it, is closed. Right after
    /// `done` it is still shown, as what the session did last.
    pub fn has_finished_with(&self, basename: &str) -> bool {
        match &self.finished_archive {
            _ if self.state == State::Done && self.ending == Some(Ending::SaidDone) => false,
            Some(finished) => finished == basename,
            None => self.state == State::Done,
        }
    }

    pub fn come_back(&mut self) {
        self.ending = None;
    }

    pub fn announce(&mut self, intent: String, now: Timestamp) {
        self.state = State::Working;
        self.intent = Some(intent);
        self.intent_at = Some(now);
        self.last_intent = None;
    }

    /// A person has asked it for something, which after `done` is new work.
    pub fn take_request(&mut self) {
        if matches!(self.state, State::Idle | State::Done) {
            self.state = State::Working;
            self.last_intent = None;
        }
    }

    /// It has edited or claimed a file. After `done`, that is tidying up, and no new work.
    pub fn touch_files(&mut self) {
        if self.state == State::Idle {
            self.state = State::Working;
        }
    }

    pub fn write_entry(&mut self, category: Category) {
        self.state = match (category, &self.state) {
            (Category::Handoff, State::HandedOff { .. }) => return,
            (Category::Handoff, _) => State::HandedOff { to: None },
            (Category::Plan | Category::Blocker, _) => State::Working,
            (Category::Done, State::HandedOff { .. } | State::Blocked) if self.intent.is_none() => {
                State::Done
            }
            (Category::Done, State::HandedOff { .. }) => State::Working,
            _ => return,
        };
    }

    pub fn hand_off(&mut self, to: Option<String>) {
        self.state = State::HandedOff { to };
    }

    /// `archive` is the newest of its journal.
    pub fn finish(&mut self, is_blocked: bool, archive: Option<String>) {
        self.put_task_aside();
        self.ending = Some(Ending::SaidDone);
        match self.state {
            State::HandedOff { .. } | State::TakenOver { .. } => {}
            _ if is_blocked => self.state = State::Blocked,
            _ => {
                self.state = State::Done;
                self.finished_archive = archive;
            }
        }
    }

    /// It gives its task back, and leaves nothing of it to take over.
    pub fn drop_task(&mut self) {
        self.put_task_aside();
        self.last_intent = None;
        self.state = State::Working;
    }

    pub fn close(&mut self) {
        self.ending.get_or_insert(Ending::ClosedByClient);
    }

    /// It takes over another's work, whose task is `intent`.
    pub fn take_over(&mut self, intent: Option<String>, now: Timestamp) {
        match intent {
            Some(intent) => self.announce(intent, now),
            None => self.state = State::Working,
        }
    }

    pub fn give_way_to(&mut self, taker: Identity) {
        self.put_task_aside();
        self.state = State::TakenOver { by: taker };
    }

    fn put_task_aside(&mut self) {
        self.last_intent = self.intent.take().or(self.last_intent.take());
        self.intent_at = None;
    }
}

/// The keys that 0.1.0 and 0.2.0 read. Those releases drop `stage` when they write the record.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    intent: Option<String>,
    intent_at: Option<Timestamp>,
    last_intent: Option<String>,
    ended: bool,
    interrupted: bool,
    handed_off: bool,
    offered_to: Option<String>,
    taken_by: Option<(String, String)>,
    stage: String,
    finished_archive: Option<String>,
}

impl From<Record> for Progress {
    fn from(record: Record) -> Self {
        let ending = match (record.ended, record.interrupted) {
            (false, _) => None,
            (true, false) => Some(Ending::SaidDone),
            (true, true) => Some(Ending::ClosedByClient),
        };
        let state = match (record.taken_by, &*record.stage) {
            (Some((id, name)), _) => State::TakenOver { by: Identity { id, name } },
            _ if record.handed_off => State::HandedOff { to: record.offered_to },
            (_, "idle") => State::Idle,
            (_, "blocked") => State::Blocked,
            (_, "done") => State::Done,
            (_, "")
                if record.intent.is_none()
                    && (record.last_intent.is_some() || ending == Some(Ending::SaidDone)) =>
            {
                State::Done
            }
            _ => State::Working,
        };
        let Record { intent, intent_at, last_intent, finished_archive, .. } = record;
        Self { state, ending, intent, intent_at, last_intent, finished_archive }
    }
}

impl From<Progress> for Record {
    fn from(progress: Progress) -> Self {
        let Progress { state, ending, intent, intent_at, last_intent, finished_archive } = progress;
        let ended = ending.is_some();
        let interrupted = ending == Some(Ending::ClosedByClient);
        let record = Self {
            intent,
            intent_at,
            last_intent,
            ended,
            interrupted,
            finished_archive,
            ..Self::default()
        };
        match state {
            State::HandedOff { to } => Self { handed_off: true, offered_to: to, ..record },
            State::TakenOver { by } => Self { taken_by: Some((by.id, by.name)), ..record },
            State::Idle => Self { stage: "idle".into(), ..record },
            State::Working => Self { stage: "working".into(), ..record },
            State::Blocked => Self { stage: "blocked".into(), ..record },
            State::Done => Self { stage: "done".into(), ..record },
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    fn taker() -> Identity {
        Identity { id: "t".into(), name: "t".into() }
    }

    #[test]
    fn every_event_in_every_state() {
        type Event = (&'static str, fn(&mut Progress));
        let events: [Event; 14] = [
            ("come back", Progress::come_back),
            ("announce", |one| one.announce("new".into(), Timestamp::UNIX_EPOCH)),
            ("touch files", Progress::touch_files),
            ("note", |one| one.write_entry(Category::Note)),
            ("plan", |one| one.write_entry(Category::Plan)),
            ("blocker", |one| one.write_entry(Category::Blocker)),
            ("done entry", |one| one.write_entry(Category::Done)),
            ("handoff entry", |one| one.write_entry(Category::Handoff)),
            ("hand off", |one| one.hand_off(Some("t".into()))),
            ("finish", |one| one.finish(false, None)),
            ("quit", |one| one.finish(true, None)),
            ("close", Progress::close),
            ("take over", |one| one.take_over(None, Timestamp::UNIX_EPOCH)),
            ("give way", |one| one.give_way_to(taker())),
        ];
        let named = |wanted: &str| events.iter().find(|(name, _)| *name == wanted).unwrap().1;
        let ways: [&[&str]; 6] = [
            &[],
            &["announce"],
            &["announce", "hand off"],
            &["announce", "give way"],
            &["announce", "quit"],
            &["announce", "finish"],
        ];
        let mut table = String::new();
        for (name, event) in events {
            table += &format!("{name:13}");
            for way in ways {
                let mut progress = Progress::default();
                way.iter().for_each(|step| named(step)(&mut progress));
                event(&mut progress);
                let stored = serde_json::to_string(&progress).unwrap();
                assert_eq!(serde_json::from_str::<Progress>(&stored).unwrap(), progress);
                let state = format!("{:?}", progress.state);
                let away = progress
                    .ending
                    .map_or("", |ending| if ending == Ending::SaidDone { "." } else { "!" });
                table += &format!(" {:11}", format!("{}{away}", state.split(' ').next().unwrap()));
            }
            table = format!("{}\n", table.trim_end());
        }
        // The first row names the columns. A `.` has said done, and a `!` was closed by its client.
        expect![[r#"
            come back     Idle        Working     HandedOff   TakenOver   Blocked     Done
            announce      Working     Working     Working     Working     Working.    Working.
            touch files   Working     Working     HandedOff   TakenOver   Blocked.    Done.
            note          Idle        Working     HandedOff   TakenOver   Blocked.    Done.
            plan          Working     Working     Working     Working     Working.    Working.
            blocker       Working     Working     Working     Working     Working.    Working.
            done entry    Idle        Working     Working     TakenOver   Done.       Done.
            handoff entry HandedOff   HandedOff   HandedOff   HandedOff   HandedOff.  HandedOff.
            hand off      HandedOff   HandedOff   HandedOff   HandedOff   HandedOff.  HandedOff.
            finish        Done.       Done.       HandedOff.  TakenOver.  Done.       Done.
            quit          Blocked.    Blocked.    HandedOff.  TakenOver.  Blocked.    Blocked.
            close         Idle!       Working!    HandedOff!  TakenOver!  Blocked.    Done.
            take over     Working     Working     Working     Working     Working.    Working.
            give way      TakenOver   TakenOver   TakenOver   TakenOver   TakenOver.  TakenOver.
        "#]]
        .assert_eq(&table);
    }

    #[test]
    fn records_of_earlier_releases_have_a_state() {
        for (record, state) in [
            (r#"{"intent":"x","ended":true,"interrupted":true}"#, State::Working),
            (r#"{"ended":true}"#, State::Done),
            (r#"{"last_intent":"x"}"#, State::Done),
            (r#"{"handed_off":true,"ended":true}"#, State::HandedOff { to: None }),
            (r#"{"taken_by":["t","t"]}"#, State::TakenOver { by: taker() }),
        ] {
            assert_eq!(serde_json::from_str::<Progress>(record).unwrap().state, state, "{record}");
        }
    }
}
