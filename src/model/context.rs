//! The files of one run, and the world they are judged in.

use super::owners::CodeOwners;
use super::secrets::Secrets;
use super::{FileId, Host, Input, Inputs, Settings, Source, Span, Text};
use crate::text::FileTree;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub tree: &'a FileTree,
    pub inputs: &'a Inputs,
    pub settings: &'a Settings,
    /// In the order of the tree's roots.
    pub hosts: &'a [Arc<dyn Host>],
    pub owners: &'a CodeOwners,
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
        Some(&*self.hosts[self.tree.entry(file).host()?])
    }

    /// The release that reads a unit file.
    pub fn systemd_version(&self, file: FileId) -> u32 {
        let detected = self.host_of(file).and_then(Host::systemd_version);
        detected.unwrap_or(self.settings.systemd_version)
    }

    /// Whether a package installed the file on its host.
    pub fn is_packaged(&self, input: &Input) -> bool {
        let host = self.host_of(input.file);
        host.is_some_and(|host| host.is_packaged(&input.path))
    }
}
