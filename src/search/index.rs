//! The index's tables, and the questions that they answer.

use crate::git::deadline;
use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result, Transaction, TransactionBehavior, params};

use super::item::{Item, ItemKind, Passage};
use super::question::Lexicon;
use super::words::Words;
use crate::cache;
use crate::error::Error;
use crate::git::Oid;
use crate::model::digest::sha256;
use crate::model::pattern::{Pattern, Shape};

const TABLES: &str = "
    create table documents(name text primary key, tip text) without rowid;
    create table items(id integer primary key, document text, digest text, kind text, time integer, is_retired integer);
    create index by_document on items(document);
    create table bodies(id integer primary key, json text, checksum integer);
    create table paths(item integer, path text, shape text, is_mention integer, primary key(is_mention, item, path)) without rowid;
    create index by_path on paths(is_mention, path, shape);
    create table lexicon(length integer, word text, primary key(length, word)) without rowid;
    create virtual table words using fts5(title, body, context, content='', contentless_delete=1, prefix=4,
        tokenize=\"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\");";
/// A match in a title weighs four times one in the text. Below 1, a word that comes again counts for more.
const RANKED: &str = "
    select items.id, -bm25(words, 2.8, 0.7, 0.7) as score from words(?1) cross join items on items.id = words.rowid
    where (?2 is null or kind = ?2) and (?3 is null or time >= ?3) and (?4 or not is_retired) and kind is not ?5
    order by score desc, time desc, items.id desc";

pub struct Index(Connection);

/// The tip of each document, by a name of the caller's choice. One that has none is left as it was indexed.
pub type Tips = HashMap<String, Option<Oid>>;

/// A pad's passages when it was last indexed, which spares reading its history again.
pub struct Indexed {
    pub tip: Oid,
    pub passages: Vec<Passage>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Filter<'f> {
    pub kind: Option<ItemKind>,
    pub without: Option<ItemKind>,
    pub since: Option<Timestamp>,
    pub includes_retired: bool,
    pub among: Option<&'f HashSet<i64>>,
}

/// How an item is tied to a path.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Subject,
    Mention,
}

impl Index {
    /// An index of another schema is an [`rusqlite::Error::InvalidPath`].
    pub(super) fn open(mut connection: Connection) -> Result<Self> {
        let version = |connection: &Connection| {
            connection.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0))
        };
        let wanted = (cache::schema() | 1).cast_signed();
        connection.pragma_update(None, "synchronous", "off")?;
        if version(&connection)? == 0 {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if version(&transaction)? == 0 {
                transaction.execute_batch(TABLES)?;
                transaction.pragma_update(None, "user_version", wanted)?;
            }
            transaction.commit()?;
        }
        if version(&connection)? != wanted {
            return Err(rusqlite::Error::InvalidPath(connection.path().unwrap_or_default().into()));
        }
        Ok(Self(connection))
    }

    /// Leaves a transaction open, so that every later question sees one state.
    pub(super) fn update(
        &mut self,
        now: &Tips,
        items: impl Fn(&str, Option<&Indexed>) -> Result<Vec<Item>, Error>,
    ) -> Result<Vec<Error>> {
        let outdated = |connection: &Connection| -> Result<BTreeSet<String>> {
            let known: HashMap<String, String> = connection
                .prepare("select name, tip from documents")?
                .query_map([], |row| row.try_into())?
                .collect::<Result<_>>()?;
            let differs = |name: &&String| match now.get(*name) {
                Some(tip) => tip.is_some_and(|tip| known.get(*name) != Some(&tip.to_string())),
                None => true,
            };
            Ok(now
                .keys()
                .chain(known.keys().filter(|name| !now.contains_key(*name)))
                .filter(differs)
                .cloned()
                .collect())
        };
        let mut failures = Vec::new();
        if !outdated(&self.0)?.is_empty() {
            let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut lexicon = BTreeSet::new();
            // A hook keeps what it had time for. Facts come before pads in this order.
            for name in outdated(&transaction)?.into_iter().take_while(|_| !deadline::has_passed())
            {
                let indexed = indexed_passages(&transaction, &name)?;
                transaction.execute("delete from documents where name = ?", [&name])?;
                let found = match now
                    .get(&name)
                    .copied()
                    .flatten()
                    .map(|tip| (tip, items(&name, indexed.as_ref())))
                {
                    Some((tip, Ok(found))) => {
                        transaction.execute(
                            "insert into documents values (?, ?)",
                            [&name, &tip.to_string()],
                        )?;
                        found
                    }
                    unread => {
                        failures.extend(unread.and_then(|(_, found)| found.err()));
                        Vec::new()
                    }
                };
                replace_items(&transaction, &name, &found, &mut lexicon)?;
            }
            for word in lexicon {
                transaction
                    .prepare_cached("insert or ignore into lexicon values (length(?1), ?1)")?
                    .execute([word])?;
            }
            transaction.commit()?;
        }
        self.0.execute_batch("begin")?;
        Ok(failures)
    }

    /// The id and score of each item that matches `expression`, the best first.
    pub fn ranked(&self, expression: &str, filter: Filter<'_>) -> Result<Vec<(i64, f64)>> {
        let Filter { kind, without, since, includes_retired, among } = filter;
        let values = params![
            expression,
            kind.map(ItemKind::as_str),
            since.map(Timestamp::as_millisecond),
            includes_retired,
            without.map(ItemKind::as_str)
        ];
        let mut hits: Vec<(i64, f64)> = self
            .0
            .prepare(RANKED)?
            .query_map(values, |row| row.try_into())?
            .collect::<Result<_>>()?;
        hits.retain(|(id, _)| among.is_none_or(|among| among.contains(id)));
        Ok(hits)
    }

    pub fn item(&self, id: i64) -> Result<Item> {
        item(&self.0, id)
    }

    pub fn item_has(&self, id: i64, expression: &str) -> bool {
        let query = self.0.prepare_cached("select 1 from words(?) where rowid = ?");
        query.and_then(|mut query| query.exists(params![expression, id])).unwrap_or_default()
    }

    /// The items whose text names a path that `is_wanted`.
    pub fn mentioning(&self, is_wanted: impl Fn(&Pattern) -> bool) -> Result<HashSet<i64>> {
        self.with_path(Link::Mention, &is_wanted)
    }

    /// The items that are declared to be about a path that `is_wanted`.
    pub fn about(&self, is_wanted: impl Fn(&Pattern) -> bool) -> Result<HashSet<i64>> {
        self.with_path(Link::Subject, &is_wanted)
    }

    /// Many items name the same few paths, so each path is tested once.
    fn with_path(&self, link: Link, is_wanted: &dyn Fn(&Pattern) -> bool) -> Result<HashSet<i64>> {
        let is_mention = link == Link::Mention;
        let mut paths =
            self.0.prepare("select distinct path, shape from paths where is_mention = ?")?;
        let mut found = HashSet::new();
        for row in paths.query_map([is_mention], |row| row.try_into())? {
            let (text, shape): (String, String) = row?;
            let path = Pattern { text, shape: shape.parse().unwrap_or(Shape::File) };
            if is_wanted(&path) {
                let mut items = self.0.prepare_cached(
                    "select item from paths where is_mention = ? and path = ? and shape = ?",
                )?;
                for item in
                    items.query_map(params![is_mention, path.text, shape], |row| row.get(0))?
                {
                    found.insert(item?);
                }
            }
        }
        Ok(found)
    }
}

/// A failure here only costs a correction, and the ranking that follows meets it too.
impl Lexicon for Index {
    fn count(&self, expression: &str, most: usize) -> usize {
        let query = self.0.prepare_cached("select count(*) from (select 1 from words(?) limit ?)");
        query
            .and_then(|mut query| {
                query.query_row(params![expression, most as i64], |row| row.get::<_, i64>(0))
            })
            .map_or(1, |count| count as usize)
    }

    fn size(&self) -> usize {
        let count = self.0.query_row("select count(*) from items", [], |row| row.get::<_, i64>(0));
        count.map_or(0, |count| count as usize)
    }

    fn words_of_length(&self, length: usize) -> Vec<String> {
        let words = || {
            self.0
                .prepare_cached("select word from lexicon where length = ?")?
                .query_map([length as i64], |row| row.get(0))?
                .collect::<Result<_>>()
        };
        words().unwrap_or_default()
    }
}

fn item(connection: &Connection, id: i64) -> Result<Item> {
    let mut statement =
        connection.prepare_cached("select json, checksum from bodies where id = ?")?;
    let (json, checksum): (String, u32) = statement.query_row([id], |row| row.try_into())?;
    let item =
        serde_json::from_str(&json).ok().filter(|_| crc32fast::hash(json.as_bytes()) == checksum);
    item.ok_or(rusqlite::Error::InvalidQuery)
}

fn indexed_passages(connection: &Connection, document: &str) -> Result<Option<Indexed>> {
    let mut tips = connection.prepare_cached("select tip from documents where name = ?")?;
    let tip: Option<String> = tips.query_row([document], |row| row.get(0)).optional()?;
    let Some(tip) = tip.and_then(|tip| Oid::from_hex(tip.as_bytes())) else { return Ok(None) };
    let mut ids =
        connection.prepare_cached("select id from items where document = ? and kind = ?")?;
    let mut passages = Vec::new();
    for id in ids.query_map([document, ItemKind::Pad.as_str()], |row| row.get(0))? {
        if let Item::Passage(passage) = item(connection, id?)? {
            passages.push(passage);
        }
    }
    Ok(Some(Indexed { tip, passages }))
}

/// Items that are there already stay, so one new fact costs one row.
fn replace_items(
    transaction: &Transaction<'_>,
    document: &str,
    items: &[Item],
    lexicon: &mut BTreeSet<String>,
) -> Result<()> {
    let mut select =
        transaction.prepare_cached("select digest, id from items where document = ?")?;
    let mut old: HashMap<String, i64> =
        select.query_map([document], |row| row.try_into())?.collect::<Result<_>>()?;
    let mut seen = HashSet::new();
    for item in items {
        let json = serde_json::to_string(item).unwrap_or_default();
        let digest = sha256(json.as_bytes())[..24].to_owned();
        if !seen.insert(digest.clone()) || old.remove(&digest).is_some() {
            continue;
        }
        let row = params![
            document,
            digest,
            item.kind().as_str(),
            item.time().as_millisecond(),
            item.retirement().is_some()
        ];
        let id = transaction
            .prepare_cached("insert into items values (null, ?, ?, ?, ?, ?)")?
            .insert(row)?;
        transaction.prepare_cached("insert into bodies values (?, ?, ?)")?.execute(params![
            id,
            json,
            crc32fast::hash(json.as_bytes())
        ])?;
        for (is_mention, paths) in [(false, item.subjects()), (true, item.mentions())] {
            for Pattern { text, shape } in paths {
                transaction
                    .prepare_cached("insert or ignore into paths values (?, ?, ?, ?)")?
                    .execute(params![id, text, shape.as_str(), is_mention])?;
            }
        }
        let fields = item.fields();
        let [title, body, context] = [&*fields.title, &fields.body, &fields.context].map(|text| {
            let Words { mut sequence, forms } = Words::of(text);
            sequence.extend(forms);
            let joined = sequence.join(" ");
            lexicon.extend(
                sequence
                    .into_iter()
                    .filter(|word| word.len() > 3 && word.chars().all(char::is_alphabetic)),
            );
            joined
        });
        transaction
            .prepare_cached("insert into words(rowid, title, body, context) values (?, ?, ?, ?)")?
            .execute(params![id, title, body, context])?;
    }
    for id in old.into_values() {
        for rows in [
            "items where id",
            "bodies where id",
            "words where rowid",
            "paths where is_mention in (0, 1) and item",
        ] {
            transaction.prepare_cached(&format!("delete from {rows} = ?"))?.execute([id])?;
        }
    }
    Ok(())
}
