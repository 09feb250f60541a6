//! Finding stored text of files that git keeps from its remotes. Padlog 0.2.0 stored such text, and a
//! file may have come under a filter after it was cited.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::checkout::Secrecy;
use crate::error::Result;
use crate::git::Oid;
use crate::model::text::abbreviate;
use crate::store::Quotation;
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
    // The file may have been renamed since, or be on another branch.
    let mut earlier_rules = HashMap::new();
    quotations.retain(|Quotation { file, commit, .. }| {
        let was_filtered = || commit.is_some_and(|commit| ws.checkout.was_filtered(commit, file));
        checker.secrecy(file).is_some()
            || *earlier_rules.entry((*commit, file.clone())).or_insert_with(was_filtered)
    });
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
        let secrecy = checker.secrecy(file).unwrap_or(Secrecy::Filtered);
        format!("the text of {file} is in {holders}, though {secrecy}")
    };
    let sentences: Vec<_> = holders.into_iter().map(describe).collect();
    Ok((!sentences.is_empty()).then(|| abbreviate(&sentences.join("; "), 4_000)))
}
