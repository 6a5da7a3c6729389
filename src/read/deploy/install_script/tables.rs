//! `crontab`, which replaces a user's whole table. What it listed is followed, to see whether that comes back.

use super::{Setup, Step, declared_if};
use crate::model::{Misreading, Place, ProblemKind, Span};
use crate::text::Traced;

/// Stands for the jobs that `crontab -l` prints, wherever a script carries them.
const PRESENT: &str = "\u{e000}";
/// Stands where they were thrown away.
const LOST: &str = "\u{e001}";

/// What has become of the users' tables so far.
#[derive(Default)]
pub(super) struct Tables {
    /// The latest command that threw a listing away.
    loss: Option<Span>,
    /// The table that was last installed, if nothing has listed one since.
    unlisted: Option<Installation>,
}

struct Installation {
    /// How the command chooses its user.
    whose: String,
    table: String,
    is_at_start: bool,
}

pub(super) fn without_marks(text: Traced) -> Traced {
    let nothing = Traced::default();
    text.replace(PRESENT, &nothing).replace(LOST, &nothing)
}

impl Tables {
    pub fn list(&mut self) -> Traced {
        self.unlisted = None;
        Traced::glue(PRESENT)
    }

    /// What `grep` lets through. Only with `-v` does it keep the lines that it was not asked about.
    pub fn filter(&mut self, step: &Step, arguments: &[Traced], input: Traced) -> Traced {
        let has = |letter: char, long: &str| {
            let mut options = arguments
                .iter()
                .map(Traced::as_str)
                .filter(|word| word.starts_with('-'));
            options.any(|word| word == long || (!word.starts_with("--") && word.contains(letter)))
        };
        let keeps_others =
            has('v', "--invert-match") && !has('q', "--quiet") && !has('c', "--count");
        // A pattern with `^` or `.` may well match every job.
        let is_broad = !has('q', "--quiet")
            && arguments
                .iter()
                .any(|word| word.has_hole() || word.as_str().starts_with(['^', '.']));
        if keeps_others || is_broad || !input.as_str().contains(PRESENT) {
            return input;
        }
        self.loss = Some(step.span());
        input.replace(PRESENT, &Traced::glue(LOST))
    }

    /// The new content of a file that `step` overwrites.
    pub fn overwrite(&mut self, step: &Step, old: Option<&Traced>, new: Traced) -> Traced {
        let holds_listing = |text: &Traced| text.as_str().contains(PRESENT);
        if step.is_conditional
            || !old.is_some_and(holds_listing)
            || holds_listing(&new)
            || new.has_hole()
        {
            return new;
        }
        self.loss = Some(step.span());
        new.between(LOST, "")
    }
}

impl Setup<'_, '_> {
    pub(super) fn crontab(&mut self, step: &Step, arguments: &[Traced], input: Option<Traced>) {
        let named = arguments
            .iter()
            .position(|word| word.as_str() == "-u")
            .map(|at| at + 1);
        let switched = step
            .call
            .wrapped_by()
            .find_map(|wrapper| wrapper.value(&["u", "user"]));
        let chosen = named
            .and_then(|at| arguments.get(at).cloned())
            .or(switched.map(|user| step.script.part(user.value)));
        let user = match &chosen {
            Some(user) => (!user.has_hole()).then(|| user.as_str().into()),
            None => self.user.clone(),
        };
        let is_file =
            |(at, word): &(usize, &Traced)| Some(*at) != named && !word.as_str().starts_with('-');
        let name = arguments
            .iter()
            .enumerate()
            .find(is_file)
            .map(|(_, word)| word);
        let Some(table) = name.map_or(input, |name| self.content(name)) else {
            return;
        };
        if name.is_none() {
            self.notice_growth(step);
        }
        let wrappers = Vec::from_iter(step.call.wrapped_by().map(|wrapper| wrapper.name()));
        let whose = format!(
            "{wrappers:?} {:?} {:?}",
            chosen.as_ref().map(Traced::as_str),
            self.user
        );
        self.notice_loss(step, &table, whose);
        self.install(
            without_marks(table),
            name,
            user,
            Place::Installed,
            declared_if(step.is_conditional),
        );
    }

    /// What `$(crontab -l ...)` keeps of the listing. Its text is not known.
    pub(super) fn marks_of(&mut self, substitution: &Traced) -> Traced {
        let inner = substitution
            .as_str()
            .strip_prefix("$(")
            .and_then(|rest| rest.strip_suffix(')'));
        let listing = inner.filter(|inner| inner.contains("crontab -l"));
        let printed = listing
            .and_then(|inner| self.printed_by(&substitution.part(inner)))
            .unwrap_or_default();
        let mark = [PRESENT, LOST]
            .into_iter()
            .find(|mark| printed.as_str().contains(mark));
        mark.map(Traced::glue).unwrap_or_default()
    }

    fn notice_loss(&mut self, step: &Step, table: &Traced, whose: String) {
        let text = table.as_str();
        let is_replaced = |earlier: Installation| {
            let is_same_table = earlier.whose == whose && earlier.is_at_start == self.is_starting;
            is_same_table
                && !step.is_conditional
                && !table.has_hole()
                && !text.contains(earlier.table.trim())
        };
        let fault = match self.tables.unlisted.take() {
            _ if text.contains(PRESENT) => None,
            _ if text.contains(LOST) => {
                self.tables.loss.map(|span| (span, Misreading::LostListing))
            }
            earlier => earlier
                .is_some_and(is_replaced)
                .then(|| (step.span(), Misreading::ReplacedTable)),
        };
        if let Some((span, misreading)) = fault {
            self.drafts.problem(span, ProblemKind::Misread(misreading));
        }
        if !step.is_conditional && self.depth <= 1 {
            let table = without_marks(table.clone()).as_str().into();
            self.tables.unlisted = Some(Installation {
                whose,
                table,
                is_at_start: self.is_starting,
            });
        }
    }

    /// A container that adds to the listed table at each start has the job once more each time.
    fn notice_growth(&mut self, step: &Step) {
        let filters = step.command.all_calls().any(|call| {
            matches!(call.name, "grep" | "sed" | "awk" | "sort" | "uniq")
                || (call.name == "crontab" && call.has_argument(&["-r"]))
        });
        let mut earlier = step
            .command
            .calls
            .iter()
            .take_while(|call| !std::ptr::eq(*call, step.call));
        // A listing that only prints the table feeds nothing.
        let lists = earlier.any(|call| {
            let is_passed_on = call.within.is_some() || call.operator() == "|";
            call.name == "crontab" && call.has_argument(&["-l"]) && is_passed_on
        });
        if self.is_starting && lists && !step.is_conditional && !filters {
            self.drafts
                .problem(step.span(), ProblemKind::AppendedOnEachStart);
        }
    }
}
