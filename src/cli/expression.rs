//! An expression on the command line, with its scheduler and its clock.

use super::options::DataFormat;
use super::output::Output;
use crate::answer::explain::Expression;
use crate::model::Settings;
use crate::schedule::dialect::{self, Fold, Gap};
use crate::schedule::syntax::cron;
use crate::schedule::zone::ZoneRules;
use crate::schedule::{Clock, Dialect, Kind, Schedule, Timing, Zone, Zones, guess_dialect};
use crate::text::error::{Error, Result};
use clap::{Args, ValueEnum};
use std::sync::Arc;

#[derive(Args)]
pub struct Given {
    /// A cron expression, a crontab's line or a systemd calendar expression, in quotes
    #[arg(value_name = "EXPR")]
    text: String,
    /// The scheduler [default: recognised by the expression's shape]
    #[arg(long, value_name = "NAME", value_parser = Dialect::named)]
    dialect: Option<&'static Dialect>,
    /// The zone it is evaluated in [default: this machine's]
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
    /// As if a CRON_TZ= line stood above it, on a host in --tz
    #[arg(long, value_name = "ZONE")]
    cron_tz: Option<String>,
    /// Override what becomes of a start in a skipped hour
    #[arg(long)]
    gap: Option<GapChoice>,
    /// Override what becomes of a start in a repeated hour
    #[arg(long)]
    fold: Option<FoldChoice>,
    /// The present, in ISO 8601, for repeatable output
    #[arg(long, value_name = "TIME")]
    now: Option<String>,
    /// The form of the answer
    #[arg(long, default_value = "pretty")]
    pub format: DataFormat,
    /// Accepted for symmetry: an expression is always judged without configuration
    #[arg(long, hide = true)]
    no_config: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum GapChoice {
    Shift,
    Skip,
}

#[derive(Clone, Copy, ValueEnum)]
enum FoldChoice {
    First,
    Both,
}

impl Given {
    pub fn read(&self) -> Result<(Expression, Settings)> {
        let mut settings = Settings::new(0);
        let mut assumptions = Vec::new();
        let named = |name: &Option<String>| {
            name.as_ref()
                .map(|name| settings.zones.require(name).map_err(Error::usage))
                .transpose()
        };
        let host = named(&self.tz)?.unwrap_or_else(|| own_zone(&settings.zones));
        let cron_tz = named(&self.cron_tz)?;
        settings.now = super::time::now(&self.now, &host)?;
        settings.flags.zone = Some(host.clone());
        let text = match self.dialect {
            None => self.text.strip_prefix("OnCalendar=").unwrap_or(&self.text),
            Some(_) => &self.text,
        };
        let is_for_daemon = self.dialect.is_none_or(|dialect| dialect.daemon.is_some());
        let fields = is_for_daemon.then(|| schedule_of_line(text)).flatten();
        let line = fields.map(|_| text.trim().to_owned());
        if line.is_some() {
            assumptions.push("It is read as a crontab's line, whose schedule comes first.".into());
        }
        let text = fields.unwrap_or(text);
        let dialect = self.dialect.unwrap_or_else(|| guess_dialect(text));
        if line.is_some() {
            settings.flags.dialect = self.dialect;
        }
        let takes_dash =
            dialect.daemon.is_some() && dialect.daemons().all(|daemon| daemon.silent_dash);
        let undashed = if takes_dash {
            text.strip_prefix('-')
        } else {
            None
        };
        assumptions.extend(
            undashed.map(|_| "The leading `-` only keeps the start out of the log.".into()),
        );
        let text = undashed.unwrap_or(text);
        let titles = dialect.candidate_titles();
        let by_shape = if self.dialect.is_none() {
            ", going by its shape (`--dialect` chooses another)"
        } else {
            ""
        };
        assumptions.push(format!(
            "Read as {titles}{by_shape}; its behaviour was {}.",
            dialect.evidence()
        ));
        if self.tz.is_none() {
            assumptions.push({
                format!(
                    "The zone is this machine's, {} (`--tz` chooses another).",
                    host.name
                )
            });
        }
        let honours_cron_tz = dialect.daemon.is_some_and(|daemon| daemon.honours_cron_tz);
        match (&cron_tz, honours_cron_tz, dialect.candidates().len()) {
            (Some(_), false, _) => assumptions.push(format!(
                "{} ignores `CRON_TZ=` lines, so the host's zone applies.",
                dialect.title
            )),
            (Some(_), true, 2) => assumptions
                .push("cronie honours `CRON_TZ=`, as shown here; Debian cron ignores it.".into()),
            _ => {}
        }
        let schedule = Schedule::parse(text, dialect, &settings.suffixes(Some(&host))).map_err(
            |rejection| {
                let help = rejection
                    .help
                    .or(rejection.repair.map(|repair| format!("write `{repair}`")));
                Error::new(
                    "invalid-schedule",
                    format!("{} rejects this: {}", dialect.title, rejection.message),
                )
                .with_help(help)
                .at("EXPR", text, rejection.range)
            },
        )?;
        if matches!(schedule.kind, Kind::Every(_)) {
            assumptions
                .push("An interval is counted from the start of the window; the scheduler has its own origin.".into());
        }
        let gap = self
            .gap
            .map(|gap| [Gap::OnceAtEnd, Gap::Skip][gap as usize]);
        let clock = Clock {
            cron_tz: if honours_cron_tz { cron_tz } else { None },
            gap,
            fold: self
                .fold
                .map(|fold| [Fold::First, Fold::Both][fold as usize]),
            ..Clock::of(host)
        };
        Ok((
            Expression {
                text: text.into(),
                line,
                timing: Arc::new(Timing::new(schedule, clock)),
                assumptions,
            },
            settings,
        ))
    }

    /// For answers with no place for the assumptions: says them if there is something that the user did not say.
    pub fn remark_assumptions(&self, expression: &Expression, output: &Output) {
        let is_guessed = self.dialect.is_none()
            || self.tz.is_none()
            || self.cron_tz.is_some()
            || !expression.timing.schedule.dialect.observed
            || expression.timing.pattern().is_none();
        if is_guessed {
            for line in expression.assumptions.iter() {
                output.remark(line);
            }
        }
    }
}

/// The fields at the start of a crontab's line, if a user or a command follows them.
fn schedule_of_line(text: &str) -> Option<&str> {
    let columns = Vec::from_iter(cron::columns(text, cron::is_blank));
    let (first, word) = columns.first()?;
    let count = match *word {
        "@every" => return None,
        _ if word.starts_with('@') => 1,
        _ if word.starts_with(|c: char| c == '*' || c == '-' || c.is_ascii_digit()) => 5,
        _ => return None,
    };
    let (_, next) = columns.get(count)?;
    let parses = |text: &str, dialect| {
        Schedule::parse(text, dialect, &Settings::new(0).suffixes(None)).is_ok()
    };
    // Quartz and others have a sixth field, which is a year or a weekday.
    let is_field = *next == "?"
        || next
            .chars()
            .all(|c| c.is_ascii_digit() || "*,-/".contains(c))
        || parses(&format!("* * * * {next}"), &dialect::VIXIE)
        || parses(text, guess_dialect(text));
    (!is_field).then(|| &text[first.start..columns[count - 1].0.end])
}

fn own_zone(zones: &Zones) -> Zone {
    let Ok(system) = jiff::tz::TimeZone::try_system() else {
        return zones.utc();
    };
    system
        .iana_name()
        .and_then(|name| zones.get(name))
        .unwrap_or_else(|| ZoneRules::new("localtime", system))
}
