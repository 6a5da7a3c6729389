//! `cronlint explain`, `next`, `count` and `convert`: the commands on one expression.

use super::expression::Given;
use super::options::DataFormat;
use super::output::Output;
use super::time::{self, YEARS};
use crate::answer::explain::missed::{self, Missed};
use crate::answer::explain::tally::Tally;
use crate::answer::explain::{Explanation, Expression, RUNS_SHOWN, RunRow, compare, why_it_ends};
use crate::model::Settings;
use crate::report::json::Streamed;
use crate::report::{explain, terminal};
use crate::schedule::{Dialect, civil, convert, count};
use crate::text::error::Result;
use clap::{Args, value_parser};
use serde::Serialize;

/// How many starts `next` looks through to see whether the schedule ends.
const FIRST_PASS: usize = 100_000;

#[derive(Args)]
struct Outage {
    /// Show what was missed since this last start, and what the scheduler starts on return
    #[arg(long, value_name = "TIME")]
    last_trigger: Option<String>,
    /// With --last-trigger: the timer has Persistent=true
    #[arg(long, requires = "last_trigger")]
    persistent: bool,
}

impl Outage {
    fn missed(
        &self,
        expression: &Expression,
        back: i64,
        settings: &Settings,
    ) -> Result<Option<Missed>> {
        let last = time::optional(
            "--last-trigger",
            &self.last_trigger,
            settings,
            back - 7 * civil::DAY,
        )?;
        last.map(|last| missed::since(&expression.timing, last, back, self.persistent, settings))
            .transpose()
    }
}

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    given: Given,
    /// How many runs to list
    #[arg(short = 'n', long = "count", value_name = "N", default_value_t = RUNS_SHOWN as u16)]
    count: u16,
    /// Put the schedulers side by side
    #[arg(long)]
    compare: bool,
    #[command(flatten)]
    outage: Outage,
    #[command(flatten)]
    output: Output,
}

impl Explain {
    pub fn execute(&self) -> Result<()> {
        let (mut expression, settings) = self.given.read()?;
        expression.assumptions.push(format!(
            "The zone data is release {}.",
            settings.zones.version
        ));
        let explanation = Explanation {
            comparison: self
                .compare
                .then(|| compare::side_by_side(&expression.text, &expression.timing, &settings)),
            missed: self.outage.missed(&expression, settings.now, &settings)?,
            ..Explanation::of(&expression, &settings, self.count.into())
        };
        match self.given.format {
            DataFormat::Json => self.output.json(&explanation),
            DataFormat::Pretty => self
                .output
                .styled(|out| explain::explanation(out, &explanation)),
        }
    }
}

#[derive(Args)]
pub struct Next {
    #[command(flatten)]
    given: Given,
    /// How many starts to list [default: 5, or all up to --until]
    #[arg(short = 'n', long = "count", value_name = "N")]
    count: Option<u32>,
    /// List starts strictly after this time [default: now]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// List starts up to and including this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    #[command(flatten)]
    outage: Outage,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct NextRuns<'a, R> {
    runs: R,
    /// Why no start follows the listed ones.
    ends: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missed: Option<Missed>,
    assumptions: &'a [String],
}

impl Next {
    pub fn execute(&self) -> Result<()> {
        let (expression, settings) = self.given.read()?;
        let timing = &*expression.timing;
        let from =
            time::optional("--from", &self.from, &settings, settings.now)?.unwrap_or(settings.now);
        let until = time::optional("--until", &self.until, &settings, from)?
            .map(|until| time::window(from, until))
            .transpose()?
            .map(|window| window.end);
        let most = self.count.map_or(
            if until.is_some() {
                usize::MAX
            } else {
                RUNS_SHOWN
            },
            |count| count as usize,
        );
        let starts = || {
            timing
                .starts(from)
                .take_while(|start| until.is_none_or(|until| start.at <= until))
                .take(most)
        };
        let runs = || starts().map(|start| RunRow::of(timing, start));
        // The list is streamed, so whether the schedule ends is told from a bounded first pass.
        let (listed, last) = starts()
            .take(FIRST_PASS)
            .fold((0, from), |(listed, _), start| (listed + 1, start.at));
        let ends = if listed < most {
            why_it_ends(timing, last)
        } else {
            None
        };
        let missed = self.outage.missed(&expression, from, &settings)?;
        if self.given.format == DataFormat::Json {
            return self.output.json(&NextRuns {
                runs: Streamed(runs),
                ends,
                missed,
                assumptions: &expression.assumptions,
            });
        }
        self.output.styled(|out| {
            terminal::lines(out, "", missed.map(|missed| missed.description))?;
            runs().try_for_each(|run| explain::run(out, "", &run))?;
            terminal::lines(
                out,
                "",
                ends.or((listed == 0 && most > 0).then(|| "No start lies in this window.".into())),
            )
        })?;
        self.given.remark_assumptions(&expression, &self.output);
        Ok(())
    }
}

#[derive(Args)]
pub struct Count {
    #[command(flatten)]
    given: Given,
    /// The calendar year [default: this one]
    #[arg(long, value_parser = value_parser!(i32).range(i64::from(YEARS.start)..i64::from(YEARS.end)))]
    #[arg(conflicts_with_all = ["from", "until"])]
    year: Option<i32>,
    /// Count from this time on [default: now]
    #[arg(long, value_name = "TIME", requires = "until")]
    from: Option<String>,
    /// Count up to but excluding this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Count {
    pub fn execute(&self) -> Result<()> {
        let (expression, settings) = self.given.read()?;
        let timing = &expression.timing;
        let from =
            time::optional("--from", &self.from, &settings, settings.now)?.unwrap_or(settings.now);
        let window = match time::optional("--until", &self.until, &settings, from)? {
            Some(until) => time::window(from, until)?,
            None => count::year(
                timing,
                self.year
                    .unwrap_or_else(|| civil::year_of(timing.zone.wall(settings.now))),
            ),
        };
        let tally = Tally::of(&expression, window)?;
        match self.given.format {
            DataFormat::Json => self.output.json(&tally),
            DataFormat::Pretty => self.output.styled(|out| explain::tally(out, &tally)),
        }
    }
}

#[derive(Args)]
pub struct Convert {
    #[command(flatten)]
    given: Given,
    /// The scheduler to write it for; `cron` is Debian cron or cronie
    #[arg(long, value_name = "DIALECT", value_parser = Dialect::named)]
    to: &'static Dialect,
    #[command(flatten)]
    output: Output,
}

impl Convert {
    pub fn execute(&self) -> Result<()> {
        let (expression, settings) = self.given.read()?;
        let mut conversion = convert::convert(&expression.timing, self.to, settings.now);
        conversion.mind_zone(&expression.timing, self.to, settings.now);
        if self.given.format == DataFormat::Json {
            let mut document = serde_json::json!(conversion);
            document["assumptions"] = expression.assumptions.into();
            return self.output.json(&document);
        }
        self.output
            .styled(|out| explain::conversion(out, &conversion))?;
        self.given.remark_assumptions(&expression, &self.output);
        Ok(())
    }
}
