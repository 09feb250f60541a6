//! The pad as a change leaves it.

use crate::model::pad::Pad;

pub struct Edited {
    pub pad: Pad,
    /// For the commit's subject.
    pub summary: String,
    pub dropped_sections: Vec<String>,
    /// The selector of a section that the change added in order to replace its content.
    pub created_section: Option<String>,
    pub warning: Option<String>,
}

impl Edited {
    pub fn new(pad: Pad, summary: impl Into<String>) -> Self {
        Self {
            pad,
            summary: summary.into(),
            dropped_sections: Vec::new(),
            created_section: None,
            warning: None,
        }
    }
}
