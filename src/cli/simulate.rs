//! `cronlint simulate`

use super::options::{DataFormat, Files};
use super::output::Output;
use super::time;
use super::workspace::Workspace;
use crate::answer::simulate::{Plan, Scenario, job_file};
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep};
use crate::report::simulate::{Events, Simulation};
use crate::schedule::civil::DAY;
use crate::text::error::{Error, Result};
use crate::text::prose::{self, counted};
use foldhash::HashMap;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Simulate {
    /// The form of the report
    #[arg(long, default_value = "pretty")]
    format: DataFormat,
    /// Play the jobs that this JSON or TOML file describes
    #[arg(long, value_name = "FILE")]
    jobs: Option<PathBuf>,
    /// The hosts boot at --from, rather than being up already
    #[arg(long)]
    boot: bool,
    /// The first instant [default: now]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// The last instant [default: a day later]
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// An outage
    #[arg(long, value_name = "TIME/TIME")]
    down: Vec<String>,
    /// The run time of one job, by name or PATH:LINE, or of every job that declares none
    #[arg(long, value_name = "[JOB=]DURATION")]
    runtime: Vec<String>,
    /// The seed for jitter
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Leave out the journal of events
    #[arg(long)]
    summary: bool,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    output: Output,
}

struct Placed {
    plan: Plan,
    /// Its `PATH:LINE`, if a real file declares it.
    place: Option<String>,
    /// The name of its program or unit, where it is shown by another.
    name: Option<String>,
}

impl Placed {
    fn answers_to(&self, wanted: &str) -> bool {
        let names = [
            Some(&self.plan.name),
            self.name.as_ref(),
            self.place.as_ref(),
        ];
        names
            .into_iter()
            .flatten()
            .any(|name| name == wanted || name.strip_suffix(".timer") == Some(wanted))
    }
}

impl Simulate {
    pub fn execute(&self) -> Result<()> {
        let mut workspace = Workspace::configure(&self.files, &Default::default(), &self.output)?;
        let scenario = self.scenario(&workspace)?;
        if self.jobs.is_none()
            || !self.files.paths.is_empty()
            || !workspace.hosts.machines.is_empty()
        {
            workspace.load(workspace.scope(&self.files)?)?;
            workspace.spare_inputs(&self.output)?;
        }
        let mut assumptions = workspace.remarks.clone();
        let mut placed = real_plans(&workspace, &mut assumptions);
        if let Some(file) = &self.jobs {
            self.output.admit_input(file)?;
            placed.extend(
                job_file::read(file, &workspace.settings)?
                    .into_iter()
                    .map(|plan| Placed {
                        plan,
                        place: None,
                        name: None,
                    }),
            );
        }
        self.set_runtimes(&mut placed)?;
        let plans = with_distinct_names(placed);
        scenario.check_size(&plans)?;
        let untimed = plans.iter().filter(|plan| plan.runtime.is_none()).count();
        if untimed > 0 {
            assumptions.push({
                format!(
                    "One second is assumed as the run time of {}; `--runtime` sets it.",
                    counted(untimed, "job")
                )
            });
        }
        if plans.is_empty() {
            assumptions.push("No job was found that could be played.".into());
        }
        let events = match (self.summary || self.output.quiet, self.output.verbose) {
            (true, _) => Events::None,
            (_, true) => Events::All,
            _ => Events::First,
        };
        let simulation = Simulation {
            plans: &plans,
            scenario: &scenario,
            zone: &workspace.settings.zone(),
            assumptions: &assumptions,
            events,
        };
        match self.format {
            DataFormat::Json => self.output.raw(|out| simulation.json(out)),
            DataFormat::Pretty => self.output.styled(|out| simulation.write(out)),
        }
    }

    fn scenario(&self, workspace: &Workspace) -> Result<Scenario> {
        let settings = &workspace.settings;
        let from =
            time::optional("--from", &self.from, settings, settings.now)?.unwrap_or(settings.now);
        let window = time::window(
            from,
            time::optional("--until", &self.until, settings, from)?.unwrap_or(from + DAY),
        )?;
        let outage = |text: &String| {
            let (start, end) = text.split_once('/').ok_or_else(|| {
                Error::usage(format!(
                    "`--down` takes two times joined by `/`, not `{text}`"
                ))
            })?;
            let read =
                |text, after| time::typed("--down", text, &settings.zone(), settings.now, after);
            let start = read(start, from)?;
            time::window(start, read(end, start)?)
        };
        Ok(Scenario {
            from,
            until: window.end,
            outages: self.down.iter().map(outage).collect::<Result<_>>()?,
            seed: self.seed,
            boots: self.boot,
        })
    }

    fn set_runtimes(&self, placed: &mut [Placed]) -> Result<()> {
        let mut general = None;
        for given in &self.runtime {
            let (job, span) = given
                .rsplit_once('=')
                .map_or((None, given.as_str()), |(job, span)| (Some(job), span));
            let seconds = Some(
                time::duration(span)
                    .map_err(|why| Error::usage(format!("`--runtime {given}`: {why}")))?
                    .as_secs_f64()
                    .ceil() as i64,
            );
            let Some(job) = job else {
                general = seconds;
                continue;
            };
            if !placed.iter().any(|each| each.answers_to(job)) {
                let help = prose::nearest(job, placed.iter().map(|each| each.plan.name.as_str()))
                    .map(|name| format!("did you mean `{name}`?"));
                return Err(Error::usage(format!("no job is named `{job}`"))
                    .with_help(help.unwrap_or("`cronlint list` shows the names".into())));
            }
            for meant in placed.iter_mut().filter(|each| each.answers_to(job)) {
                meant.plan.runtime = seconds;
            }
        }
        for Placed { plan, .. } in placed.iter_mut() {
            plan.runtime = plan.runtime.or(general);
        }
        Ok(())
    }
}

fn real_plans(workspace: &Workspace, assumptions: &mut Vec<String>) -> Vec<Placed> {
    let mut arenas = Arenas::default();
    let mut plans = Vec::new();
    let analysis = workspace.analyze(&mut arenas, Depth::JobsOnly, Keep::Outline);
    let outcome = workspace.outcome(&analysis);
    let jobs = &analysis.jobs;
    for job in jobs {
        let place = outcome.positions.locate(job.span).to_string();
        match Plan::of_job(workspace.context(), job) {
            Ok(plan) => plans.push(Placed {
                plan,
                place: Some(place),
                name: Some(job.name.into()),
            }),
            Err(why) => {
                assumptions.push(format!("`{}` at {place} is left out: {why}.", job.label()))
            }
        }
    }
    assumptions.extend(outcome.skipped().map(ToString::to_string));
    if jobs
        .iter()
        .any(|job| job.zone_name().is_none() && job.patterns().next().is_some())
    {
        assumptions
            .push("The hosts' zone is not known, so UTC stands in; `--tz` supplies it.".into());
    }
    plans
}

fn with_distinct_names(placed: Vec<Placed>) -> Vec<Plan> {
    let mut uses = HashMap::<_, usize>::default();
    for Placed { plan, .. } in &placed {
        *uses.entry(plan.name.clone()).or_default() += 1;
    }
    let named = |Placed { plan, place, .. }| {
        if let Some(place) = place
            && uses[&plan.name] > 1
        {
            Plan {
                name: format!("{} ({place})", plan.name),
                ..plan
            }
        } else {
            plan
        }
    };
    placed.into_iter().map(named).collect()
}
