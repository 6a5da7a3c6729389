//! A fleet's figures, hot spots and heat map.

use super::Outcome;
use super::terminal::{self, DIM, heading};
use crate::answer::filter::full_name;
use crate::answer::fleet::overview::Overview;
use crate::model::{Job, Span};
use crate::schedule::civil::{self, DAY};
use crate::text::prose::{self, counted, number};
use serde_json::{Value, json};
use std::io::{self, Write};

const SHADES: [char; 5] = ['·', '░', '▒', '▓', '█'];
const JOBS_SHOWN: usize = 3;

/// The jobs that members stand for, by the members' spans.
pub type Jobs<'a> = foldhash::HashMap<Span, &'a Job<'a>>;

pub fn json(outcome: &Outcome, overview: &Overview, jobs: &Jobs) -> Value {
    let job = |member: &usize| {
        let member = &outcome.analysis.members[*member];
        let at = outcome.positions.locate(member.span);
        let name = jobs.get(&member.span).map(|job| job.label());
        json!({ "path": at.path, "line": at.line, "name": name, "hosts": member.hosts })
    };
    let hot_spots = overview.hot_spots.iter().map(|crowd| {
        let jobs = Vec::from_iter(crowd.members.iter().map(job));
        json!({ "at": civil::utc(crowd.at), "starts": crowd.starts, "jobs": jobs })
    });
    let (peak, peak_at) = overview.peak.unzip();
    let concurrency = overview
        .concurrency
        .map(|(running, at)| json!({ "running": running, "at": civil::utc(at) }));
    json!({
        "version": super::json::VERSION,
        "jobs": outcome.analysis.job_count,
        "starts_per_day": overview.starts_per_day,
        "mean_per_second": overview.starts_per_day / DAY as f64,
        "peak": { "starts": peak.unwrap_or(0), "at": peak_at.map(civil::utc) },
        "peak_concurrency": concurrency,
        "hot_spots": Vec::from_iter(hot_spots),
        "skipped": outcome.analysis.skipped,
    })
}

pub fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    overview: &Overview,
    jobs: &Jobs,
) -> io::Result<()> {
    let zone = &overview.zone;
    let members = &outcome.analysis.members;
    let mut figures = vec![
        vec!["Jobs".into(), number(outcome.analysis.job_count)],
        vec![
            "Starts per day".into(),
            prose::decimal(overview.starts_per_day),
        ],
        vec![
            "Mean per second".into(),
            prose::decimal(overview.starts_per_day / DAY as f64),
        ],
    ];
    figures.extend(overview.peak.map(|(starts, at)| {
        vec![
            "Peak".into(),
            format!(
                "{} in one second, first on {}",
                counted(starts, "start"),
                zone.moment(at)
            ),
        ]
    }));
    figures.extend(overview.concurrency.map(|(running, at)| {
        vec![
            "Running at once".into(),
            format!(
                "{} of the jobs with a known run time, first on {}",
                number(running),
                zone.moment(at)
            ),
        ]
    }));
    terminal::table(out, "", &[], &figures)?;
    if !overview.hot_spots.is_empty() {
        heading(out, "Worst seconds")?;
    }
    for crowd in &overview.hot_spots {
        writeln!(
            out,
            "  {}: {}",
            terminal::clean(&zone.moment(crowd.at)),
            counted(crowd.starts, "start")
        )?;
        let row = |member: &usize| {
            let member = &members[*member];
            let hosts = if member.hosts > 1 {
                format!("on {}", counted(member.hosts, "host"))
            } else {
                String::new()
            };
            vec![
                outcome.positions.locate(member.span).to_string(),
                jobs.get(&member.span)
                    .map(|job| prose::excerpt(&full_name(outcome.context, job)).into())
                    .unwrap_or_default(),
                hosts,
            ]
        };
        terminal::table(
            out,
            "      ",
            &[],
            &Vec::from_iter(crowd.members.iter().take(JOBS_SHOWN).map(row)),
        )?;
        if crowd.members.len() > JOBS_SHOWN {
            writeln!(
                out,
                "      {DIM}and {} more{DIM:#}",
                number(crowd.members.len() - JOBS_SHOWN)
            )?;
        }
    }
    if overview.peak.is_some() {
        heat_map(out, overview)
    } else {
        Ok(())
    }
}

/// What moving minutes cannot mend: the copies of one job on many hosts start together wherever it moves.
pub fn spread_advice(outcome: &Outcome, jobs: &[Job]) -> Vec<String> {
    let crowded: Vec<_> = jobs
        .iter()
        .filter(|job| {
            job.notes.hosts > 1 && job.policy.jitter.value() == Some(0) && job.is_active()
        })
        .collect();
    let advice = crowded.chunk_by(|a, b| a.span.file == b.span.file).map(|jobs| {
        let width = prose::short_duration(
            jobs.iter().filter_map(|job| job.period()).min().map_or(300, |period| (period / 2).clamp(1, 1_800)),
        );
        let remedy = if !jobs[0].scheduler.has_cron_lines {
            format!("RandomizedDelaySec={width}")
        } else {
            format!("cronlint run --jitter {width} --")
        };
        let path = &outcome.context.source(jobs[0].span.file).path;
let hosts = counted(jobs[0].notes.hosts, "host");
        format!(
            "{path} runs on {hosts}, which start together at any minute. Add jitter to its {}: `{remedy}`.",
            counted(jobs.len(), "job")
        )
    });
    let skipped = outcome.skipped().map(ToString::to_string);
    advice.chain(skipped).collect()
}

fn heat_map(out: &mut dyn Write, overview: &Overview) -> io::Result<()> {
    heading(
        out,
        &format!(
            "Starts by hour and minute in {}, each minute on its busiest day",
            overview.zone.name
        ),
    )?;
    let shade = overview.shade(SHADES.len() - 1);
    let minutes = (0..12).map(|step| format!("{:<5}", format!(":{:02}", step * 5)));
    writeln!(
        out,
        "{DIM}     {}{DIM:#}",
        minutes.collect::<String>().trim_end()
    )?;
    for (hour, minutes) in overview.heat.chunks(60).enumerate() {
        writeln!(
            out,
            "  {DIM}{hour:02}{DIM:#}  {}",
            String::from_iter(minutes.iter().map(|starts| SHADES[shade(*starts)]))
        )?;
    }
    let most = |step: usize| {
        overview
            .heat
            .iter()
            .copied()
            .filter(|starts| shade(*starts) == step)
            .reduce(f64::max)
    };
    let legend = (1..SHADES.len()).filter_map(|step| {
        Some(format!(
            "   {} up to {}",
            SHADES[step],
            number(most(step)?.round().max(1.0) as i64)
        ))
    });
    writeln!(out, "      · none{}", legend.collect::<String>())
}

pub fn placements(
    out: &mut dyn Write,
    places: &[crate::answer::fleet::place::Placement],
    overview: &Overview,
) -> io::Result<()> {
    let rows = places.iter().map(|place| {
        vec![
            place.schedule.clone(),
            place.others.to_string(),
            place.description.clone(),
        ]
    });
    terminal::table(
        out,
        "",
        &["SCHEDULE", "OTHERS IN ITS MINUTE", "RUNS"],
        &Vec::from_iter(rows),
    )?;
    writeln!(
        out,
        "Quietest first, by each minute's busiest day in {}.",
        overview.zone.name
    )
}
