//! An audit's report as a tool gives it: the finished document, not the findings behind it.

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::api::Api;
use crate::audits::{Report, ReportRequest};
use crate::error::Result;
use crate::render::audit::{report, sarif};
use crate::render::{Page, Render};

#[derive(JsonSchema)]
pub struct Document(#[schemars(with = "MarkdownReport")] Report);

#[derive(Serialize, JsonSchema)]
struct MarkdownReport {
    partial: bool,
    markdown: String,
}

pub fn document(api: &Api, request: &ReportRequest) -> Result<Document> {
    api.report(request).map(Document)
}

impl Serialize for Document {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(found) = self;
        match found.is_sarif {
            true => sarif::sarif(found).serialize(out),
            false => MarkdownReport { partial: found.partial, markdown: report::markdown(found) }
                .serialize(out),
        }
    }
}

impl Render for Document {
    fn render(&self, page: &mut Page) {
        match self.0.is_sarif {
            true => drop(page.text(sarif::sarif(&self.0)).end()),
            false => self.0.render(page),
        }
    }
}
