//! A simulation's journal, timeline and summary.

use super::terminal::{self, DIM, clean, heading};
use crate::answer::simulate::summary::{Summary, TIMELINE_CELLS};
use crate::answer::simulate::{Event, Happening, Plan, Scenario, play};
use crate::schedule::{Zone, civil};
use crate::text::prose::{self, number};
use serde::Serialize;
use std::io::{self, Write};

const EVENTS_SHOWN: usize = 200;
const LANES_SHOWN: usize = 40;

pub struct Simulation<'a> {
    pub plans: &'a [Plan],
    pub scenario: &'a Scenario,
    pub zone: &'a Zone,
    pub assumptions: &'a [String],
    /// How many events to print.
    pub events: Events,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Events {
    None,
    First,
    All,
}

#[derive(Serialize)]
struct Entry<'a> {
    time: String,
    event: Happening,
    job: &'a str,
    scheduled: String,
    reason: String,
}

impl Simulation<'_> {
    /// Plays the jobs, hands the first `most` events to `each`, and returns the summaries and the number of events.
    fn play(
        &self,
        most: usize,
        mut each: impl FnMut(usize, &Event) -> io::Result<()>,
    ) -> io::Result<(Vec<Summary>, usize)> {
        let mut summaries: Vec<_> = self
            .plans
            .iter()
            .map(|plan| Summary::of(&plan.name))
            .collect();
        let mut count = 0;
        let mut written = Ok(());
        play(self.plans, self.scenario, &mut |event| {
            summaries[event.job].count(&event, self.scenario);
            if count < most && written.is_ok() {
                written = each(count, &event);
            }
            count += 1;
        });
        for summary in summaries.iter_mut() {
            summary.extend_to(TIMELINE_CELLS);
        }
        written.map(|()| (summaries, count))
    }

    pub fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(
            out,
            "{{\"version\": {},\n\"events\": [",
            super::json::VERSION
        )?;
        let (summaries, _) = self.play(
            if self.events == Events::None {
                0
            } else {
                usize::MAX
            },
            |index, event| {
                let plan = &self.plans[event.job];
                let time = civil::utc(event.time);
                let scheduled = civil::utc(event.scheduled);
                out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
                Ok(serde_json::to_writer(
                    &mut *out,
                    &Entry {
                        time,
                        event: event.happening(),
                        job: &plan.name,
                        scheduled,
                        reason: event.explanation(plan),
                    },
                )?)
            },
        )?;
        writeln!(
            out,
            "\n],\n\"summary\": {},\n\"assumptions\": {}}}",
            serde_json::to_string(&summaries)?,
            serde_json::to_string(self.assumptions)?
        )
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let zone = self.zone;
        let most = [0, EVENTS_SHOWN, usize::MAX][self.events as usize];
        let name = |plan: &Plan| clean(&prose::shortened(&plan.name, 40)).into_owned();
        let width = self
            .plans
            .iter()
            .map(|plan| name(plan).chars().count())
            .max()
            .unwrap_or(0);
        writeln!(
            out,
            "From {} to {}",
            clean(&zone.moment(self.scenario.from)),
            clean(&zone.moment(self.scenario.until))
        )?;
        let (summaries, count) = self.play(most, |index, event| {
            if index == 0 {
                heading(out, "Journal")?;
            }
            let plan = &self.plans[event.job];
            let time = civil::datetime(zone.wall(event.time)).strftime("%a %F %T");
            let is_other_time =
                event.scheduled != event.time && event.happening() != Happening::Finish;
            let scheduled = if is_other_time {
                format!(
                    " {DIM}[the run of {}]{DIM:#}",
                    civil::moment(zone.wall(event.scheduled))
                )
            } else {
                String::new()
            };
            writeln!(
                out,
                "  {time}  {:8}  {:width$}  {}{scheduled}",
                event.happening().name(),
                name(plan),
                event.explanation(plan)
            )
        })?;
        if count > most && self.events == Events::First {
            writeln!(
                out,
                "  {DIM}{} not shown; -v shows all.{DIM:#}",
                prose::counted(count - most, "more event")
            )?;
        }
        self.timeline(out, &summaries)?;
        heading(out, "Summary")?;
        let row = |job: &Summary| {
            [job.job.clone()]
                .into_iter()
                .chain(
                    [
                        job.starts,
                        job.skips,
                        job.postponed,
                        job.misses,
                        job.kills,
                        job.most_copies as u64,
                    ]
                    .map(number),
                )
                .collect()
        };
        terminal::table(
            out,
            "  ",
            &[
                "JOB",
                "STARTS",
                "SKIPS",
                "POSTPONED",
                "MISSES",
                "KILLS",
                "MOST AT ONCE",
            ],
            &Vec::from_iter(summaries.iter().map(row)),
        )?;
        if !self.assumptions.is_empty() {
            heading(out, "Assumptions")?;
        }
        terminal::lines(out, "  ", self.assumptions)
    }

    fn timeline(&self, out: &mut dyn Write, summaries: &[Summary]) -> io::Result<()> {
        let scenario = self.scenario;
        heading(
            out,
            &format!(
                "Timeline, {} per mark",
                prose::duration(((scenario.until - scenario.from) / TIMELINE_CELLS as i64).max(1))
            ),
        )?;
        let mark = |(copies, trouble): &(usize, Option<Happening>)| match (trouble, copies) {
            (Some(happening), _) => happening.name().chars().next().unwrap_or('!'),
            (None, 0) => '·',
            (None, 1) => '█',
            (None, copies) => char::from_digit(*copies as u32, 10).unwrap_or('+'),
        };
        let shown = if self.events == Events::All {
            summaries.len()
        } else {
            LANES_SHOWN.min(summaries.len())
        };
        let mut lanes: Vec<_> = summaries[..shown]
            .iter()
            .map(|job| vec![job.job.clone(), job.timeline.iter().map(mark).collect()])
            .collect();
        let outages: Vec<_> = scenario
            .outages
            .iter()
            .filter(|outage| outage.end > scenario.from && outage.start <= scenario.until)
            .collect();
        if !outages.is_empty() {
            let is_down = |cell| {
                outages.iter().any(|outage| {
                    (scenario.cell_of(outage.start)..=scenario.cell_of(outage.end - 1))
                        .contains(&cell)
                })
            };
            lanes.push(vec![
                "(outage)".into(),
                (0..TIMELINE_CELLS)
                    .map(|cell| if is_down(cell) { '▁' } else { ' ' })
                    .collect(),
            ]);
        }
        terminal::table(out, "  ", &[], &lanes)?;
        let more = if shown < summaries.len() {
            "; -v shows every job"
        } else {
            ""
        };
        writeln!(
            out,
            "  {DIM}█ running, 2-9 copies at once, s skipped, p postponed, k killed, m missed{more}{DIM:#}"
        )
    }
}
