//! Finding stored text of files that git keeps from its remotes. Padlog 0.2.0 stored such text, and a
//! file may have come under a filter after it was cited.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::error::Result;
use crate::git::Oid;
use crate::model::text::abbreviate;
use crate::store::exchange::Document;
use crate::workspace::Workspace;

/// Each such file with what holds its text, as a sentence, unless `document` has gained none `since`.
pub fn exposed_text(
    ws: &Workspace,
    document: &Document,
    since: Option<Oid>,
) -> Result<Option<String>> {
    let mut checker = ws.checker();
    let mut quotations = ws.store.quotations(document, document.tip)?;
    quotations.retain(|quotation| checker.secrecy(&quotation.file).is_some());
    if let Some(since) = since.filter(|_| !quotations.is_empty()) {
        let earlier: HashSet<_> = ws.store.quotations(document, since)?.into_iter().collect();
        quotations.retain(|quotation| !earlier.contains(quotation));
    }
    let mut holders = BTreeMap::<_, BTreeSet<_>>::new();
    for quotation in &quotations {
        holders.entry(&quotation.file).or_default().insert(&*quotation.holder);
    }
    let describe = |(file, holders): (&String, BTreeSet<&str>)| {
        let holders = abbreviate(&Vec::from_iter(holders).join(", "), 200);
        Some(format!("the text of {file} is in {holders}, though {}", checker.secrecy(file)?))
    };
    let sentences: Vec<_> = holders.into_iter().filter_map(describe).collect();
    Ok((!sentences.is_empty()).then(|| abbreviate(&sentences.join("; "), 4_000)))
}
