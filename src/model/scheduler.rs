//! What each kind of scheduler does beyond reading an expression, and what to write for it. Rules ask these rows.

use super::Form;

#[derive(Debug)]
pub struct Scheduler {
    /// The form of its jobs where no tool deploys them.
    pub form: Form,
    /// Its name in a sentence, where that is not the dialect's.
    pub title: Option<&'static str>,
    /// The command is the rest of a crontab line, which runs in the user's home with little environment.
    pub has_cron_lines: bool,
    /// It counts days since the last run, which it keeps in a file.
    pub counts_days: bool,
    /// Its jobs run on the schedule of another job, one after the other.
    pub borrows_schedule: bool,
    /// Its jobs share a machine, with its users and lock files.
    pub runs_on_host: bool,
    /// A job can have several triggers, and one that is invalid leaves the others.
    pub has_many_triggers: bool,
    /// Without a zone of their own, jobs are taken to run in UTC.
    pub assumes_utc: bool,
    /// It never starts a job while the last run is going.
    pub blocks_while_running: bool,
    /// Its runs go on while it is down.
    pub runs_outlive_it: bool,
    /// The operator's own tenants make the top of the hour its busiest time.
    pub is_busy_on_the_hour: bool,
    /// The least distance between starts that it honours, in seconds.
    pub shortest_period: i64,
    /// Its dialect is a guess, so only what holds in every dialect may be said.
    pub is_guessed: bool,
    /// What an invalid schedule or zone leads to. Crontabs have more to say than one sentence.
    pub refusal: Option<&'static str>,
    pub advice: Advice,
    pub facts: Facts,
}

/// What to write, for schedulers that have a setting for it.
#[derive(Debug)]
pub struct Advice {
    pub lock: Option<&'static str>,
    pub catch_up: Option<&'static str>,
    pub deadline: Option<&'static str>,
    /// What stands between a key and its value, and where a limit on the run time goes.
    pub timeout: Option<(&'static str, &'static str)>,
    pub jitter: &'static str,
    pub utc: &'static str,
    /// How to get starts that are truly evenly spaced.
    pub interval: &'static str,
    pub last_day: &'static str,
    /// The consequence of having no alert, and the remedy.
    pub alert: (&'static str, &'static str),
}

/// For the review.
#[derive(Debug)]
pub struct Facts {
    pub default_user: &'static str,
    pub default_zone: Option<&'static str>,
    pub record: &'static str,
    /// After an outage: without and with catching up.
    pub outage: [&'static str; 2],
}

const ADVICE: Advice = Advice {
    lock: None,
    catch_up: None,
    deadline: None,
    timeout: None,
    jitter: "choose a minute that is not round",
    utc: "",
    interval: "start it oftener, and let the job stop unless enough time has passed",
    last_day: "for the last day of each month, write `28-31` and let the job stop unless tomorrow is the 1st",
    alert: (
        "no address or monitor is named, so nobody hears of a failed run",
        "set `MAILTO=` above the job, or ping a monitor after a good run",
    ),
};

const FACTS: Facts = Facts {
    default_user: "as the service is set up",
    default_zone: Some("the service's default"),
    record: "not known from the files",
    outage: [
        "missed starts are forgotten",
        "anacron starts one run on return",
    ],
};

const BASE: Scheduler = Scheduler {
    form: Form::Operator,
    title: None,
    has_cron_lines: false,
    counts_days: false,
    borrows_schedule: false,
    runs_on_host: false,
    has_many_triggers: false,
    assumes_utc: false,
    blocks_while_running: false,
    runs_outlive_it: false,
    is_busy_on_the_hour: false,
    shortest_period: 0,
    is_guessed: false,
    refusal: None,
    advice: ADVICE,
    facts: FACTS,
};

pub static CRON: Scheduler = Scheduler {
    form: Form::Crontab,
    has_cron_lines: true,
    runs_on_host: true,
    advice: Advice {
        jitter: "start the program with `cronlint run --jitter 5m --`, or choose a minute that is not round",
        last_day: "for the last day of each month, write `28-31` and start the command with \
                   `[ \"$(date -d tomorrow +\\%d)\" = 01 ] &&`",
        ..ADVICE
    },
    facts: Facts {
        default_user: "whoever installs the table",
        default_zone: None,
        record: "syslog has each start, but not its result",
        ..FACTS
    },
    ..BASE
};

pub static ANACRON: Scheduler = Scheduler {
    form: Form::Anacrontab,
    title: Some("anacron"),
    counts_days: true,
    facts: Facts {
        default_user: "root",
        default_zone: None,
        record: "syslog has each start and end, and `/var/spool/anacron` the last date",
        ..FACTS
    },
    ..BASE
};

pub static RUN_PARTS: Scheduler = Scheduler {
    form: Form::Script,
    borrows_schedule: true,
    facts: Facts {
        default_user: "root",
        default_zone: None,
        record: "syslog has the start of run-parts, but not of each script",
        ..FACTS
    },
    ..BASE
};

pub static SYSTEMD: Scheduler = Scheduler {
    form: Form::Timer,
    runs_on_host: true,
    has_many_triggers: true,
    blocks_while_running: true,
    refusal: Some("systemd refuses the timer, which has no other trigger"),
    advice: Advice {
        catch_up: Some("Persistent=true"),
        timeout: Some(("=", "to `[Service]`")),
        jitter: "add `RandomizedDelaySec=` to `[Timer]`",
        utc: ", or end the expression with `UTC`",
        interval: "use `OnUnitActiveSec=`",
        last_day: "for the last day of each month, write the date as `*-*~01`",
        alert: (
            "nothing reports a failed run",
            "add `OnFailure=` to the service's `[Unit]`, or ping a monitor",
        ),
        ..ADVICE
    },
    facts: Facts {
        default_user: "the service manager's own, since no `User=` is set",
        default_zone: None,
        record: "the journal has each start, its output and its result",
        outage: [
            "missed starts are forgotten",
            "one run starts on return, because of `Persistent=true`",
        ],
    },
    ..BASE
};

pub static KUBERNETES: Scheduler = Scheduler {
    form: Form::CronJob,
    assumes_utc: true,
    runs_outlive_it: true,
    refusal: Some("the API server rejects the CronJob"),
    advice: Advice {
        lock: Some("concurrencyPolicy: Forbid"),
        deadline: Some("startingDeadlineSeconds"),
        timeout: Some((": ", "under `jobTemplate.spec`")),
        utc: ", or set `timeZone: Etc/UTC`",
        alert: (
            "failed Jobs are deleted at once, with their logs",
            "keep at least one with `failedJobsHistoryLimit: 1`",
        ),
        ..ADVICE
    },
    facts: Facts {
        default_user: "as the image or the Pod's security context says",
        default_zone: Some("the controller's, assumed because `timeZone` is not set"),
        record: "Job objects, events and Pod logs, until the history limits remove them",
        outage: ["the latest missed start is made up, if it is within the deadline"; 2],
    },
    ..BASE
};

pub static GITHUB: Scheduler = Scheduler {
    form: Form::Workflow,
    runs_outlive_it: true,
    is_busy_on_the_hour: true,
    shortest_period: 300,
    refusal: Some("GitHub rejects the workflow"),
    facts: Facts {
        default_user: "the runner's",
        default_zone: Some("GitHub's default"),
        record: "the workflow's run history",
        outage: ["missed starts are not made up, and GitHub may delay or drop a start under load";
            2],
    },
    ..BASE
};

const SOME_SERVICE: Scheduler = Scheduler {
    assumes_utc: true,
    runs_outlive_it: true,
    refusal: Some("it is refused, and the job never starts"),
    ..BASE
};

/// An operator or a cloud service, of which only the schedule is known.
pub static SERVICE: Scheduler = SOME_SERVICE;

pub static UNKNOWN: Scheduler = Scheduler {
    is_guessed: true,
    assumes_utc: false,
    refusal: Some("no cron dialect accepts this"),
    ..SOME_SERVICE
};
