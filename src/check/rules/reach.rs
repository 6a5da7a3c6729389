//! Which daemons a fault hurts, and how much of the file it takes with it.

use crate::model::Severity;
use crate::schedule::Dialect;
use crate::schedule::daemon::Daemon;
use crate::text::prose;

#[derive(Clone, Copy)]
pub struct Affected {
    /// The dialect itself, or the one of its candidates that is daemons.
    pub who: &'static Dialect,
    everywhere: bool,
}

impl Affected {
    /// One lower when the daemon in use may be the unhurt one.
    pub fn severity(self, severity: Severity) -> Severity {
        if self.everywhere {
            severity
        } else {
            severity.lower()
        }
    }
}

pub fn affected(dialect: &'static Dialect, suffers: impl Fn(&Daemon) -> bool) -> Option<Affected> {
    let candidates = dialect.candidates();
    let mut sufferers = candidates
        .iter()
        .filter(|candidate| candidate.daemon.as_ref().is_some_and(&suffers));
    let first = sufferers.next()?;
    let everywhere = 1 + sufferers.count() == candidates.len();
    Some(Affected {
        who: if everywhere { dialect } else { first },
        everywhere,
    })
}

/// What a line that does not parse costs, as a clause.
pub fn reach(dialect: &'static Dialect, other_jobs: usize) -> String {
    let clauses = dialect.candidates().iter().map(|candidate| {
        match (
            candidate
                .daemon
                .is_some_and(|daemon| daemon.bad_line_drops_file),
            other_jobs,
        ) {
            (true, 0) => format!("{} ignores this whole file", candidate.title),
            (true, _) => format!(
                "{} ignores this whole file, including its {}",
                candidate.title,
                prose::counted(other_jobs, "other job")
            ),
            (false, _) => format!("{} ignores this line", candidate.title),
        }
    });
    clauses.collect::<Vec<_>>().join("; ")
}
