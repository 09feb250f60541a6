//! Moving in from Zagens: audit runs.

use std::path::Path;

use super::intake::take_replayed;
use super::{ImportRequest, Transfer, shown_path};
use crate::checkout::foreign;
use crate::error::{Error, Result};
use crate::import::{self, MOST_RECORDS, zagens};
use crate::model::audit::{Inventory, Note};
use crate::model::identity::Identity;
use crate::model::limits;
use crate::model::text::{self, counted};
use crate::store::exchange::Document;
use crate::store::{Change, Kind};
use crate::workspace::{Progress, Workspace};

pub fn import_zagens(
    ws: &Workspace,
    request: &ImportRequest,
    progress: Progress<'_>,
) -> Result<Transfer> {
    let folders = foreign::zagens_runs(&ws.checkout.absolute(&request.path))?;
    let _alone = ws.store.begin_transfer()?;
    let mut transfer = Transfer::from(request.path.display(), request.dry_run);
    let mut here = ws.store.catalogue()?;
    for (done, folder) in folders.iter().enumerate() {
        progress("importing runs", done, folders.len());
        let Some((inventory, notes)) = read_run(ws, folder, request, &mut transfer) else {
            continue;
        };
        let contents = format!(
            "{} and {}",
            counted(inventory.areas.len(), "area"),
            counted(notes.len(), "note")
        );
        let time = notes.iter().map(|note| note.ts).fold(inventory.created_at, Ord::max);
        let author = Identity { id: "zagens".into(), name: "zagens".into() };
        let mut replay = ws.store.replay(
            Kind::Audit,
            &inventory.run_id,
            here.find(Kind::Audit, &inventory.uid),
            request.dry_run,
        )?;
        replay.run(&inventory, &notes, &Change::new(author, time, "import", &contents))?;
        let Some((tip, revisions)) = replay.finish()? else {
            transfer.unchanged += 1;
            continue;
        };
        let document = Document::new(Kind::Audit, &inventory.uid, &inventory.run_id, "", tip);
        match take_replayed(ws, (document, revisions), &mut here, &mut transfer) {
            Ok(moved) => moved
                .into_iter()
                .for_each(|moved| moved.remarks.insert(0, format!("with {contents}"))),
            Err(error) => transfer.skip_or_fail(&shown_path(ws, folder), error)?,
        }
    }
    Ok(transfer)
}

fn read_run(
    ws: &Workspace,
    folder: &Path,
    request: &ImportRequest,
    transfer: &mut Transfer,
) -> Option<(Inventory, Vec<Note>)> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let file = folder.join(foreign::INVENTORY);
    let read = foreign::read_text(&file, limits::IMPORTED_FILE).and_then(|text| {
        text.map(|text| zagens::inventory(&text, &name, request.secrets)).transpose()
    });
    if matches!(read, Ok(None)) {
        let missing = import::invalid("it is missing, so the run's notes are not imported");
        transfer.skip_record(shown_path(ws, &file), &missing);
    }
    let mut inventory = reported_from(ws, &file, read.transpose()?, transfer)?;

    let file = folder.join(foreign::NOTES);
    let read = foreign::read(&file, limits::IMPORTED_FILE).and_then(|bytes| {
        let bytes = bytes.unwrap_or_default();
        let lines = memchr::memchr_iter(b'\n', &bytes).count();
        limits::check_count(lines, MOST_RECORDS, "lines fit in a file to import", "")?;
        Ok(zagens::notes((1..).zip(text::decode_lines(&bytes)), &mut inventory, request.secrets))
    });
    let notes = reported_from(ws, &file, read, transfer)?;
    Some((inventory, notes))
}

fn reported_from<T>(
    ws: &Workspace,
    file: &Path,
    read: Result<(T, Vec<Error>)>,
    transfer: &mut Transfer,
) -> Option<T> {
    let (value, problems) =
        read.inspect_err(|error| transfer.skip_record(shown_path(ws, file), error)).ok()?;
    for problem in problems {
        transfer.skip_record(shown_path(ws, file), &problem);
    }
    Some(value)
}
