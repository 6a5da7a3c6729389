//! Secrets that only the structure of a YAML document shows, because their name stands on another line.

use super::spelled;
use crate::lang::yaml::{self, Content, Node};
use crate::text::Text;
use crate::text::secrets::{is_secret_name, joined};
use foldhash::HashSet;
use std::ops::Range;

/// Every value below these keys is a secret.
const HOLDERS: [&str; 6] = [
    "secrets",
    "secretEnv",
    "credentials",
    "passwords",
    "tokens",
    "stringData",
];
/// Except under these keys, which say where a secret is or what is done with it.
const ABOUT_SECRETS: [&str; 9] = [
    "name",
    "secretName",
    "path",
    "mountPath",
    "file",
    "type",
    "namespace",
    "schedule",
    "enabled",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Secrecy {
    Ordinary,
    Secret,
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let arena = bumpalo::Bump::new();
    let mut walk = Walk {
        text,
        seen: HashSet::default(),
        found: Vec::new(),
    };
    for root in yaml::documents(Text::whole(0, text), &arena)
        .into_iter()
        .filter_map(|document| document.root)
    {
        walk.visit(root, Secrecy::Ordinary);
    }
    joined(walk.found)
}

struct Walk<'t> {
    text: &'t str,
    /// Aliases can lead to one node any number of times.
    seen: HashSet<(Range<usize>, Secrecy)>,
    found: Vec<Range<usize>>,
}

impl Walk<'_> {
    fn visit(&mut self, node: Node, secrecy: Secrecy) {
        match node.content {
            Content::Plain(text) | Content::Quoted(text) => self.scalar(text, secrecy),
            _ if !self.seen.insert((node.span.range(), secrecy)) => {}
            Content::List(items) => {
                if items.iter().all(|item| item.text().is_some()) {
                    self.command(node.span.range());
                }
                for item in items {
                    self.visit(*item, secrecy);
                }
            }
            Content::Map(_) => self.map(node, secrecy),
        }
    }

    fn scalar(&mut self, text: Text, secrecy: Secrecy) {
        if secrecy == Secrecy::Secret && !spelled::is_reference(text.value) {
            self.found.push(text.span.range());
        } else if !text.verbatim {
            self.command(text.span.range());
        }
    }

    /// A command may be spread over the lines of a scalar or the items of a list.
    fn command(&mut self, range: Range<usize>) {
        let found = spelled::find(self.text.get(range.clone()).unwrap_or_default());
        self.found.extend(
            found
                .into_iter()
                .map(|secret| range.start + secret.start..range.start + secret.end),
        );
    }

    fn map(&mut self, node: Node, inherited: Secrecy) {
        if let Some((command, arguments)) = node.get("command").zip(node.get("args")) {
            self.command(command.span.to(arguments.span).range());
        }
        let is_secret_object = node.str_at("kind") == Some("Secret");
        // A container's variable, or one that Ansible puts in a crontab.
        let is_secret_variable = node
            .str_at("name")
            .is_some_and(|name| !name.contains(' ') && is_secret_name(name));
        for pair in node.pairs() {
            let key = pair.key.value;
            let is_secret = match key {
                "data" if is_secret_object => true,
                "value" if is_secret_variable => true,
                "job" if is_secret_variable => node.get("env").is_some(),
                _ if HOLDERS.contains(&key) => true,
                _ if is_secret_name(key) && pair.node.text().is_some() => true,
                _ => inherited == Secrecy::Secret && !ABOUT_SECRETS.contains(&key),
            };
            self.visit(
                pair.node,
                if is_secret {
                    Secrecy::Secret
                } else {
                    Secrecy::Ordinary
                },
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::text::secrets::masked;

    #[test]
    fn a_name_on_another_line_counts() {
        for (text, shown) in [
            (
                "- name: DB_PASSWORD\n  value: two words\n",
                "- name: DB_PASSWORD\n  value: ***\n",
            ),
            (
                "command: [mysql]\nargs:\n  - -phush\n",
                "command: [mysql]\nargs:\n  - -p***\n",
            ),
            (
                "job: >\n  ldapsearch\n  -w hush\n",
                "job: >\n  ldapsearch\n  -w ***\n",
            ),
            (
                "secrets:\n  db: hush\n  name: db\n",
                "secrets:\n  db: ***\n  name: db\n",
            ),
            ("secret:\n  secretName: db\n", "secret:\n  secretName: db\n"),
        ] {
            assert_eq!(masked(text, &super::find(text)), shown);
        }
    }
}
