//! Moving in from Weaver: pads with every revision, and facts with their history.

use std::collections::{HashMap, HashSet};

use super::intake::take_replayed;
use super::{ImportRequest, Moved, Transfer};
use crate::error::Result;
use crate::facts::checked_tags;
use crate::import::weaver::{Database, FactRow, Found, PadRow, Revision};
use crate::model::fact::{Action, Event, Statement};
use crate::model::ids;
use crate::model::text::counted;
use crate::store::exchange::{Catalogue, Document};
use crate::store::facts::StoredFacts;
use crate::store::{Change, Kind, Store};
use crate::workspace::{Progress, Workspace};

pub fn import_weaver(
    ws: &Workspace,
    request: &ImportRequest,
    progress: Progress<'_>,
) -> Result<Transfer> {
    let database = Database::open(&ws.checkout.absolute(&request.path))?;
    let _alone = ws.store.begin_transfer()?;
    let mut transfer = Transfer::from(request.path.display(), request.dry_run);
    let mut here = ws.store.catalogue()?;
    let pads = usable(database.pads()?, &mut transfer);
    usable(database.orphans()?, &mut transfer);

    // A pad whose number is taken gets one that neither side has used.
    let mut highest =
        pads.iter().map(|pad| pad.number).fold(ws.store.highest_pad_number()?, u64::max);
    for (done, pad) in pads.iter().enumerate() {
        progress("importing pads", done, pads.len());
        let Some((mut document, revisions)) =
            replay_pad(ws, &database, pad, &here, request, &mut transfer)?
        else {
            continue;
        };
        let is_displaced =
            here.find(Kind::Pad, &pad.uid).is_none() && here.has_id(Kind::Pad, &document.id);
        if is_displaced {
            highest += 1;
            document = Document::new(
                Kind::Pad,
                &pad.uid,
                &highest.to_string(),
                &document.title,
                document.tip,
            );
        }
        match take_replayed(ws, (document, revisions), &mut here, &mut transfer) {
            Ok(moved) => moved.into_iter().filter(|_| is_displaced).for_each(|moved| {
                moved.remarks.push(format!(
                    "it is #{} in Weaver, and that number is taken here",
                    pad.number
                ));
            }),
            Err(error) => transfer.skip_or_fail(
                &format!("{}, scratchpads row {}", request.path.display(), pad.number),
                error,
            )?,
        }
    }

    progress("importing facts", 0, 0);
    let checked = |Found { place, value }| Found {
        place,
        value: value.and_then(|row| statement_of(ws, row, request)),
    };
    let facts = usable(database.facts()?.into_iter().map(checked), &mut transfer);
    let moved = if request.dry_run {
        missing_events(&ws.store, &ws.store.facts()?, &facts)?.1
    } else {
        ws.store.write(|transaction| {
            let stored = ws.store.facts()?;
            let (events, moved) = missing_events(&ws.store, &stored, &facts)?;
            if !events.is_empty() {
                let summary = format!("{} from Weaver", counted(events.len(), "event"));
                let change = Change::new(ws.identity.clone(), ws.now(), "import", &summary);
                transaction.add_fact_events(&stored, &events, &change)?;
            }
            Ok(moved)
        })?
    };
    transfer.unchanged += usize::from(moved.is_none() && !facts.is_empty());
    transfer.received.extend(moved);
    Ok(transfer)
}

/// The pad's history, and how many revisions of it are new, if any is.
fn replay_pad(
    ws: &Workspace,
    database: &Database,
    row: &PadRow,
    here: &Catalogue,
    request: &ImportRequest,
    transfer: &mut Transfer,
) -> Result<Option<(Document, u64)>> {
    let mut replay = ws.store.replay(
        Kind::Pad,
        &row.number.to_string(),
        here.find(Kind::Pad, &row.uid),
        request.dry_run,
    )?;
    let mut title = None;
    database.revisions(row, |Found { place, value }| {
        let value = value.and_then(|revision| {
            let Revision { pad, reason, actor, .. } = &revision;
            request.secrets.check("author", &actor.name, "")?;
            request.secrets.check("body", &pad.body, "")?;
            request.secrets.check("title", &pad.header.title, "")?;
            request
                .secrets
                .check("reason", reason.as_deref().unwrap_or_default(), "")
                .map(|()| revision)
        });
        let Some(Revision { pad, action, actor, time, reason }) =
            usable([Found { place, value }], transfer).pop()
        else {
            return Ok(());
        };
        let summary =
            if title.as_ref() == Some(&pad.header.title) { "" } else { &pad.header.title };
        replay.pad(&pad, &Change { reason, ..Change::new(actor, time, action, summary) })?;
        title = Some(pad.header.title);
        Ok(())
    })?;
    let replayed = replay.finish()?;
    transfer.unchanged += usize::from(replayed.is_none() && title.is_some());
    let document = |tip| {
        Document::new(Kind::Pad, &row.uid, &row.number.to_string(), &title.unwrap_or_default(), tip)
    };
    Ok(replayed.map(|(tip, revisions)| (document(tip), revisions)))
}

fn statement_of(
    ws: &Workspace,
    row: FactRow,
    request: &ImportRequest,
) -> Result<(FactRow, Statement)> {
    let reason = row.retired.as_ref().map_or("", |retired| &retired.reason);
    let path = row.path.as_deref().unwrap_or_default();
    request.secrets.check("fact", &[&row.body, &row.tags, path, reason, &row.by].join("\n"), "")?;
    let from_root = |path: &String| {
        ws.checkout.literal_pattern(&ws.root().join(path.trim_start_matches('/')).to_string_lossy())
    };
    let statement = Statement {
        id: row.number,
        body: row.body.clone(),
        path: row.path.as_ref().map(from_root).transpose()?,
        tags: checked_tags(std::slice::from_ref(&row.tags))?,
        pinned: row.pinned,
        ..Statement::default()
    };
    Ok((row, statement))
}

/// The events that an earlier import has not added.
fn missing_events(
    store: &Store,
    stored: &StoredFacts,
    facts: &[(FactRow, Statement)],
) -> Result<(Vec<Event>, Option<Moved>)> {
    let known: HashSet<_> = store.fact_events(stored)?.into_iter().map(|event| event.uid).collect();
    let uids: HashMap<_, _> = facts.iter().map(|(row, _)| (row.number, &row.uid)).collect();
    let mut highest = uids.keys().copied().fold(stored.facts.highest_id(), u64::max);
    let mut events = Vec::new();
    let mut remarks = Vec::new();
    let mut added = 0;
    for (row, statement) in facts {
        let before = events.len();
        if !known.contains(&row.uid) {
            let mut statement = statement.clone();
            statement.supersedes =
                row.supersedes.and_then(|number| uids.get(&number)).map(|uid| uid.to_string());
            if stored.facts.has_id(row.number) {
                highest += 1;
                statement.id = highest;
                remarks.push(format!("Weaver's #{} is #{highest} here", row.number));
            }
            let uid = row.uid.clone();
            let actor = row.by.clone();
            events.push(Event { uid, time: row.created_at, actor, action: Action::Add(statement) });
        }
        if let Some(retired) = &row.retired {
            let uid = ids::derived_uid(&[&row.uid, &retired.time.to_string()]);
            let action = Action::Forget { fact: row.uid.clone(), reason: retired.reason.clone() };
            let event = Event { uid, time: retired.time, actor: retired.by.clone(), action };
            events.extend(Some(event).filter(|event| !known.contains(&event.uid)));
        }
        added += u64::from(events.len() > before);
    }
    let moved =
        Moved { new: known.is_empty(), remarks, ..Moved::counting(Kind::Facts, added, "fact") };
    Ok((events, (added > 0).then_some(moved)))
}

/// The good rows. The others are reported.
fn usable<T>(rows: impl IntoIterator<Item = Found<T>>, transfer: &mut Transfer) -> Vec<T> {
    let file = transfer.source.clone();
    let mut check = |Found { place, value }: Found<T>| {
        value.inspect_err(|error| transfer.skip_record(format_args!("{file}, {place}"), error)).ok()
    };
    rows.into_iter().filter_map(&mut check).collect()
}
