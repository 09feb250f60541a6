//! Recording, updating and forgetting facts. Nothing is ever deleted.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{FactView, split_tags, stored_facts, view};
use crate::citations;
use crate::error::{Advice, Code, Error, Result, advice, command, option};
use crate::model::activity::Kind;
use crate::model::evidence::Citation;
use crate::model::fact::{Action, Event, Fact, Statement};
use crate::model::ids::{self, ItemId};
use crate::model::secrets::SecretPolicy;
use crate::model::{limits, text};
use crate::store::facts::StoredFacts;
use crate::store::random_id;
use crate::workspace::{Turn, Workspace};

const MOST_TAGS: usize = 50;
const MOST_CITATIONS: usize = 50;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct FactRequest {
    #[serde(rename = "text")]
    pub body: String,
    pub path: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    pub pin: Option<bool>,
    /// FILE:FROM-TO
    #[serde(default)]
    pub cite: Vec<String>,
    /// Finds the lines of the one cited file by their text.
    pub quote: Option<String>,
    /// The fact that this one supersedes, and inherits its path, tags and pin from.
    pub update: Option<ItemId>,
    #[serde(default)]
    pub no_inherit: bool,
    /// Of the superseded fact's citations, those to keep as they are, by their places from 0.
    #[serde(default)]
    pub keep_citations: Vec<usize>,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ForgetRequest {
    pub id: ItemId,
    pub reason: String,
    #[serde(flatten)]
    pub secrets: SecretPolicy,
}

pub fn add_fact(ws: &Workspace, request: &FactRequest) -> Result<FactView> {
    let paths: Vec<_> = request.cite.iter().chain(&request.path).cloned().collect();
    ws.following(&paths, |ws, paths| {
        let (cite, path) = paths.split_at(request.cite.len());
        add_fact_here(
            ws,
            &FactRequest { cite: cite.to_vec(), path: path.first().cloned(), ..request.clone() },
        )
    })
}

fn add_fact_here(ws: &Workspace, request: &FactRequest) -> Result<FactView> {
    let body = text::required("fact", &request.body, limits::FACT)?;
    if let Ok(id) = body.parse::<ItemId>() {
        let show = command(format!("fact --show {id}"), format!("fact_show(id: {id})"));
        let hint = advice!["see that fact with ", show, ", or write the new one as a sentence"];
        return Err(Error::new(Code::BadInput, format!("\"{body}\" is an id, and no fact"), hint));
    }
    let path = request.path.as_deref().map(|path| ws.pattern(path)).transpose()?;
    let tags = checked_tags(&request.tags)?;
    request.secrets.check(
        "tags and path",
        &format!("{} {}", tags.join(" "), request.path.as_deref().unwrap_or_default()),
        "",
    )?;
    let citations = cite_all(ws, &request.cite, request.quote.as_deref())?;
    ws.hint_at_escapes(&body);
    let fact = ws.act(|turn| {
        let stored =
            if request.update.is_some() { stored_facts(ws)? } else { turn.store.unread_facts()? };
        let old = request.update.as_ref().map(|id| require_current(named(ws, &stored, id)?));
        let old = old.transpose()?;
        request.secrets.check("fact", &body, old.map_or("", |old| &old.statement.body))?;
        let kept =
            request.keep_citations.iter().filter_map(|place| old?.statement.citations.get(*place));
        let citations: Vec<_> = kept.chain(&citations).cloned().collect();
        let donor = old.filter(|_| !request.no_inherit);
        let inherited = donor.map(|old| old.statement.clone()).unwrap_or_default();
        if !inherited.citations.is_empty() && citations.is_empty() {
            ws.hint(advice![
                "the old fact's evidence is not inherited; pin new evidence with ",
                confirm("ID")
            ]);
        }
        // A fact that was only known by its evidence stays about that file.
        let cited = || donor.filter(|_| citations.is_empty())?.subjects().next();
        let (highest, may_be_known) = turn.store.survey_facts(&stored, &body)?;
        if may_be_known && request.update.is_none() {
            warn_of_duplicate(ws, &body)?;
        }
        let statement = Statement {
            id: highest + 1,
            commit: ws.origin().commit,
            body: body.clone(),
            path: path.clone().or(inherited.path).or_else(cited),
            tags: if tags.is_empty() { inherited.tags } else { tags.clone() },
            pinned: request.pin.unwrap_or(inherited.pinned),
            citations: citations.clone(),
            supersedes: old.map(|old| old.uid.clone()),
            branch: turn.session.branch.clone(),
        };
        let summary = format!("#{} {body}", statement.id);
        record(turn, stored, Action::Add(statement), &summary)
    })?;
    Ok(view(ws, fact, &mut ws.checker()))
}

fn warn_of_duplicate(ws: &Workspace, body: &str) -> Result<()> {
    let facts = stored_facts(ws)?.facts.all;
    if let Some(first) = facts.iter().find(|fact| fact.is_current() && fact.statement.body == body)
    {
        ws.warn(format!("fact {} says exactly the same; forget one of the two", first.label()));
    }
    Ok(())
}

pub fn forget_fact(ws: &Workspace, request: &ForgetRequest) -> Result<FactView> {
    let ForgetRequest { id, reason, secrets } = request;
    let reason = text::required("reason", reason, limits::REASON)?;
    secrets.check("reason", &reason, "")?;
    change_facts(ws, |turn, stored| match named(ws, &stored, id)? {
        fact if fact.retired.is_some() => Ok(fact.clone()),
        fact => {
            let action = Action::Forget { fact: fact.uid.clone(), reason: reason.clone() };
            record(turn, stored, action, &format!("#{id} {reason}"))
        }
    })
}

pub fn restore_fact(ws: &Workspace, id: &ItemId) -> Result<FactView> {
    change_facts(ws, |turn, stored| match named(ws, &stored, id)? {
        fact if fact.retired.is_none() => Ok(fact.clone()),
        fact => {
            let action = Action::Restore { fact: fact.uid.clone() };
            record(turn, stored, action, &format!("#{id} restored"))
        }
    })
}

pub fn change_facts(
    ws: &Workspace,
    change: impl Fn(&mut Turn<'_>, StoredFacts) -> Result<Fact>,
) -> Result<FactView> {
    let fact = ws.act(|turn| change(turn, stored_facts(ws)?))?;
    Ok(view(ws, fact, &mut ws.checker()))
}

/// The fact that the caller names.
pub fn named<'s>(ws: &Workspace, stored: &'s StoredFacts, id: &ItemId) -> Result<&'s Fact> {
    let found: Vec<_> = stored.facts.all.iter().filter(|fact| fact.is_named(id)).collect();
    let described = |fact: &&'s Fact| (ids::key(id.number, &fact.uid), &*fact.statement.body);
    match found[..] {
        [fact] => Ok(fact),
        [] => Err(Error::new(
            Code::FactNotFound,
            format!("there is no fact {id}"),
            advice!["see the facts with ", command("facts --all", "facts(all: true)")],
        )),
        _ => {
            let first = ws.store.fact_known_first(id);
            let place = found.iter().position(|fact| Some(&fact.uid) == first.as_ref());
            let twins = found.iter().map(described).collect();
            ws.choose_twin("fact", id, twins, place).map(|place| found[place])
        }
    }
}

pub fn cite_all(ws: &Workspace, typed: &[String], quote: Option<&str>) -> Result<Vec<Citation>> {
    if quote.is_some() && typed.len() != 1 {
        let hint = advice!["name that file once with ", option("cite")];
        return Err(Error::new(Code::BadInput, "a quote is looked for in one file", hint));
    }
    limits::check_count(typed.len(), MOST_CITATIONS, "citations fit in a fact", "split the fact")?;
    let mut checker = ws.checker();
    let cite = |typed: &String| {
        let mut place = ws.checkout.locate(typed)?.into_place();
        if let Some(quote) = quote {
            place = checker.quoted(&place, quote)?;
        }
        citations::cite(ws, &mut checker, &place)
    };
    typed.iter().map(cite).collect()
}

pub fn record(
    turn: &mut Turn<'_>,
    stored: StoredFacts,
    action: Action,
    summary: &str,
) -> Result<Fact> {
    let (name, kind) = match &action {
        Action::Add(Statement { supersedes: None, .. }) => ("add", Kind::Fact),
        Action::Add(_) => ("update", Kind::Fact),
        Action::Confirm { .. } => ("confirm", Kind::Fact),
        Action::Forget { .. } => ("forget", Kind::Forget),
        Action::Restore { .. } => ("restore", Kind::Fact),
    };
    let change = turn.change(name, summary);
    let event =
        Event { uid: random_id()?, time: change.time, actor: change.actor.name.clone(), action };
    let fact = turn.transaction.add_fact_event(stored, event, &change)?;
    turn.log(kind, fact.subjects().next().as_ref(), summary);
    Ok(fact)
}

pub fn confirm(id: &str) -> Advice {
    command(
        format!("fact --confirm {id} --cite FILE:FROM-TO"),
        format!("fact_confirm(id: {id}, cite: FILE:FROM-TO)"),
    )
}

pub fn require_current(fact: &Fact) -> Result<&Fact> {
    let id = fact.label();
    let (problem, hint) = match fact.superseded_by {
        Some(newer) => (
            format!("is superseded by fact {newer}"),
            advice![
                format!("look at fact {newer} with "),
                command("facts", "facts"),
                ", and change that one"
            ],
        ),
        None if fact.retired.is_some() => {
            let undo = command(format!("forget --undo {id}"), "fact(text)");
            ("is forgotten".into(), advice!["bring it back with ", undo])
        }
        None => return Ok(fact),
    };
    Err(Error::new(Code::WrongState, format!("fact {id} {problem}"), hint))
}

pub fn checked_tags(typed: &[String]) -> Result<Vec<String>> {
    let mut tags: Vec<String> = Vec::new();
    for tag in split_tags(typed) {
        let tag = text::required("tag", tag, limits::NAME)?;
        if !tags.contains(&tag) {
            tags.push(tag);
        }
        limits::check_count(tags.len(), MOST_TAGS, "tags fit on a fact", "give fewer tags")?;
    }
    Ok(tags)
}
