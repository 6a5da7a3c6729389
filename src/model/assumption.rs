//! What cronlint supposed about a job, because the files do not show it.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Assumption {
    /// Only its suffix says that the file goes to `cron.d`.
    UserColumn,
    /// The file looks like a template of a tool that is not known, and was read as it is.
    LiteralText,
    /// Nothing shows who reads the table, and its commands are written in another language than the shell's.
    ReadByCron,
    /// The job is switched off, and was rendered without the values that whoever switches it on would give.
    UnsetValues,
}

impl Assumption {
    /// Whether a finding of this rule may be false if the assumption is.
    pub fn bears_on(self, rule: &str) -> bool {
        match self {
            Assumption::UserColumn => rule == "missing-user",
            Assumption::LiteralText | Assumption::ReadByCron => true,
            Assumption::UnsetValues => matches!(rule, "invalid-manifest" | "misplaced-field"),
        }
    }

    /// What is supposed, as a clause.
    pub fn words(self) -> &'static str {
        match self {
            Assumption::UserColumn => "the file goes to `cron.d`, as its suffix suggests",
            Assumption::LiteralText => "no tool fills in the file's markers",
            Assumption::ReadByCron => {
                "a cron daemon reads the file, and not an application's own scheduler"
            }
            Assumption::UnsetValues => "the job is switched on without further values",
        }
    }

    /// What turns it into a fact.
    pub fn setting(self) -> &'static str {
        match self {
            Assumption::UserColumn => "the comment `# cronlint: kind=system` or `kind=user`",
            Assumption::LiteralText => "linting the rendered file, with the template in `exclude`",
            Assumption::ReadByCron => {
                "the comment `# cronlint: kind=user`, or by putting the file in `exclude`"
            }
            Assumption::UnsetValues => "`--values` with a file that switches it on",
        }
    }

    pub fn sentence(self) -> String {
        format!(
            "this assumes that {}; settle it by {}",
            self.words(),
            self.setting()
        )
    }
}
