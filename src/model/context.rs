//! The files of one run, and the world they are judged in.

use super::secrets::Secrets;
use super::{FileId, Host, Input, Inputs, Settings, Source, Span, Text};
use crate::text::FileTree;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub tree: &'a FileTree,
    pub inputs: &'a Inputs,
    pub settings: &'a Settings,
    pub host: Option<&'a dyn Host>,
    pub secrets: &'a Secrets,
}

impl<'a> Context<'a> {
    /// `file` must be one that a scheduler reads.
    pub fn input(&self, file: FileId) -> &'a Input {
        self.inputs
            .of(file)
            .expect("only readers ask, for files that they were given")
    }

    pub fn source(&self, file: FileId) -> &'a Source {
        self.tree.source(file)
    }

    pub fn text(&self, file: FileId) -> Text<'a> {
        self.source(file).whole(file)
    }

    pub fn slice(&self, span: Span) -> &'a str {
        self.source(span.file).slice(span)
    }

    /// Whether the value stands in quotes in its file.
    pub fn is_quoted(&self, text: Text) -> bool {
        self.slice(Span {
            start: 0,
            ..text.span.before()
        })
        .ends_with(['"', '\''])
    }

    /// The host, if this file is installed on it.
    pub fn host_of(&self, file: FileId) -> Option<&'a dyn Host> {
        let host = self.host?;
        self.tree.entry(file).is_on_host().then_some(host)
    }
}
