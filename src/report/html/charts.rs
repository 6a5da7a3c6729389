//! The heat map and the timeline, as inline SVG.

use super::escaped;
use crate::answer::fleet::overview::Overview;
use crate::answer::review::Review;
use crate::schedule::civil::{self, DAY, HOUR, MINUTE};
use crate::schedule::{Timing, Zone, count};
use crate::text::prose::{self, number};
use foldhash::HashMap;
use std::io::{self, Write};

const SHADES: usize = 5;
const SLOT: i64 = 15 * MINUTE;
const SLOTS: usize = (DAY / SLOT) as usize;

pub fn heat_map(out: &mut dyn Write, overview: &Overview) -> io::Result<()> {
    let shade = overview.shade(SHADES);
    writeln!(
        out,
        "<section><h2>Starts by hour and minute</h2>\n<svg class=\"heat\" viewBox=\"0 0 626 282\" role=\"img\" \
         aria-label=\"Heat map of starts\">"
    )?;
    (0..60)
        .step_by(5)
        .try_for_each(|minute| write!(out, "<text x=\"{}\" y=\"11\">:{minute:02}</text>", 22 + minute * 10))?;
    (0..24).step_by(2).try_for_each(|hour| write!(out, "<text x=\"2\" y=\"{}\">{hour:02}</text>", 27 + hour * 11))?;
    for (index, starts) in overview.heat.iter().enumerate() {
        let (hour, minute) = (index / 60, index % 60);
        let title = if *starts > 0.0 {
            format!("<title>{hour:02}:{minute:02}: {}</title>", prose::decimal(*starts))
        } else {
            String::new()
        };
        write!(
            out,
            "<rect class=\"s{}\" x=\"{}\" y=\"{}\" width=\"9\" height=\"10\">{title}</rect>",
            shade(*starts),
            24 + minute * 10,
            18 + hour * 11
        )?;
    }
    let most = |step: usize| overview.heat.iter().copied().filter(|starts| shade(*starts) == step).reduce(f64::max);
    let legend = (1..=SHADES).filter_map(|step| {
        Some(format!(" <span><i class=\"s{step}\"></i>up to {}</span>", number(most(step)?.round().max(1.0) as i64)))
    });
    writeln!(
        out,
        "</svg>\n<p class=\"legend\">{}, each minute on its busiest day.{}</p></section>",
        escaped(&overview.zone.name),
        legend.collect::<String>()
    )
}

/// The coming day in quarters of an hour.
pub struct Timeline<'a> {
    start: i64,
    zone: &'a Zone,
    totals: [i64; SLOTS],
    /// Per job, a bit for each quarter in which it starts.
    lanes: Vec<u128>,
}

impl<'a> Timeline<'a> {
    pub fn of(review: &Review, now: i64, zone: &'a Zone) -> Timeline<'a> {
        let (start, mut totals, mut known) = (now - now.rem_euclid(SLOT), [0; SLOTS], HashMap::default());
        let quarters = |timing: &Timing| -> [i64; SLOTS] {
            let starts_from = |from: i64| count::starts_in(timing, from..from + SLOT, from);
            std::array::from_fn(|slot| starts_from(start + slot as i64 * SLOT))
        };
        let lanes = review.jobs.iter().map(|review| review.job).map(|job| {
            let mut lane = 0;
            for (_, timing, _) in
                job.patterns().filter(|_| job.is_active() && job.condition != crate::model::Condition::Alternative)
            {
                for (slot, starts) in
                    known.entry(std::ptr::from_ref(timing)).or_insert_with(|| quarters(timing)).iter().enumerate()
                {
                    totals[slot] += starts * i64::from(job.notes.hosts);
                    lane |= u128::from(*starts > 0) << slot;
                }
            }
            lane
        });
        Timeline { lanes: lanes.collect(), start, zone, totals }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let most = self.totals.iter().copied().max().unwrap_or(0);
        writeln!(
            out,
            "<section><h2>The next 24 hours</h2>\n<svg class=\"day\" viewBox=\"0 0 600 96\" role=\"img\" \
             aria-label=\"Starts per quarter of an hour\">"
        )?;
        for (slot, starts) in (0..).zip(self.totals) {
            let (wall, x) = (self.zone.wall(self.start + slot * SLOT), 12 + slot * 6);
            let height = if starts > 0 { (starts * 76 / most).max(2) } else { 0 };
            write!(
                out,
                "<rect x=\"{x}\" y=\"{}\" width=\"5\" height=\"{height}\"><title>{}: {}</title></rect>",
                78 - height,
                civil::clock(wall),
                prose::counted(starts, "start")
            )?;
            if wall % (3 * HOUR) == 0 {
                write!(out, "<text x=\"{}\" y=\"92\">{}</text>", x - 11, civil::clock(wall))?;
            }
        }
        let from = escaped(&self.zone.moment(self.start));
        writeln!(
            out,
            "</svg>\n<p class=\"legend\">Starts per quarter of an hour from {from}; the tallest bar is \
             {}.</p></section>",
            number(most)
        )
    }

    pub fn lane(&self, job: usize) -> String {
        let slots: Vec<u32> = (0..SLOTS as u32).filter(|slot| self.lanes[job] >> slot & 1 == 1).collect();
        let marks =
            crate::schedule::spelling::runs(&slots).into_iter().map(|(first, last)| format!("M{first} 4H{}", last + 1));
        format!(
            "<svg class=\"lane\" viewBox=\"0 0 {SLOTS} 8\" aria-hidden=\"true\"><path d=\"{}\"/></svg>",
            marks.collect::<String>()
        )
    }
}
