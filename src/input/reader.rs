//! What the readers share: masked text, comments, and each distinct schedule parsed once.

use super::comments::{self, Comment};
use crate::model::{FileId, Job, Run, Site, Text, Trigger, When};
use crate::schedule::{Clock, Dialect, Kind, Schedule, Timing, Zone, dialect};
use crate::syntax::template::{self, Masked};
use bumpalo::Bump;
use foldhash::HashMap;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// The addresses of a dialect, a host zone and a `CRON_TZ` zone.
type Context = (usize, usize, usize);

pub struct Reader<'a> {
    pub run: Run<'a>,
    pub arena: &'a Bump,
    pub kustomizations: Vec<FileId>,
    /// The namespaces in which Istio injects a sidecar.
    pub meshed: OnceCell<Vec<&'a str>>,
    schedules: RefCell<HashMap<(Context, &'a str), When>>,
    utc: Zone,
}

/// A file with its template markup masked.
pub struct Opened<'a> {
    pub text: Text<'a>,
    pub template: Option<Rc<Masked>>,
    pub comments: Vec<Comment<'a>>,
    site: Site,
}

impl<'a> Reader<'a> {
    pub fn new(run: Run<'a>, arena: &'a Bump) -> Reader<'a> {
        let kustomizations = (0..)
            .zip(run.inputs)
            .filter(|(_, input)| input.name().starts_with("kustomization."))
            .map(|(file, _)| file)
            .collect();
        Reader {
            run,
            arena,
            kustomizations,
            meshed: OnceCell::new(),
            schedules: RefCell::default(),
            utc: run.settings.zones.utc(),
        }
    }

    pub fn open(&self, file: FileId) -> Opened<'a> {
        let (input, settings) = (self.run.input(file), self.run.settings);
        let (path, written) = (input.source.path.as_str(), input.source.text.as_str());
        let mut template = if input.live_path.is_some() { None } else { template::mask(written) };
        let text = template.as_mut().map_or(written, |masked| self.arena.alloc_str(&std::mem::take(&mut masked.text)));
        let is_busybox =
            input.live_path.is_none() && (path.contains("etc/crontabs/") || path.contains("etc/periodic/"));
        let suggested = match input.live_path {
            Some(_) => settings.detected.clone(),
            None => Site { dialect: is_busybox.then_some(&dialect::BUSYBOX), ..Site::default() },
        };
        let comments = comments::scan(Text::whole(file, written), &settings.zones);
        Opened {
            text: Text::whole(file, text),
            template: template.map(Rc::new),
            comments,
            site: settings.site(path, &suggested),
        }
    }

    pub fn keep(&self, text: &str) -> &'a str {
        self.arena.alloc_str(text)
    }

    fn clock(&self, host: Option<&Zone>, cron_tz: Option<&Zone>) -> Clock {
        Clock { host_known: host.is_some(), cron_tz: cron_tz.cloned(), ..Clock::of(host.unwrap_or(&self.utc).clone()) }
    }

    pub fn trigger(
        &self,
        text: Text<'a>,
        dialect: &'static Dialect,
        host: Option<&Zone>,
        cron_tz: Option<&Zone>,
    ) -> Trigger<'a> {
        let address = |zone: Option<&Zone>| zone.map_or(0, |zone| Rc::as_ptr(zone) as usize);
        let context = (std::ptr::from_ref(dialect) as usize, address(host), address(cron_tz));
        let parse = || {
            if text.is_placeholder() && self.run.host_of(text.span.file).is_none() {
                return When::Unknown;
            }
            let suffixes = self.run.settings.suffixes(host);
            let schedule = match Schedule::parse(text.value, dialect, &suffixes) {
                Ok(schedule) => schedule,
                Err(rejection) => return When::Rejected(Rc::new((dialect, *rejection)), None),
            };
            let timing = Rc::new(Timing::new(schedule, self.clock(host, cron_tz)));
            let mut others = dialect.candidates().iter().filter(|candidate| **candidate != dialect);
            match others.find_map(|other| Some((*other, *Schedule::parse(text.value, other, &suffixes).err()?))) {
                Some(refusal) => When::Rejected(Rc::new(refusal), Some(timing)),
                None => When::Valid(timing),
            }
        };
        let when = self.schedules.borrow_mut().entry((context, text.value)).or_insert_with(parse).clone();
        Trigger { text, key: "", when }
    }

    /// A trigger that counts elapsed time rather than follows the wall clock.
    pub fn elapsed(&self, kind: Kind, dialect: &'static Dialect, host: Option<&Zone>) -> When {
        When::Valid(Rc::new(Timing::new(Schedule::of(dialect, kind), self.clock(host, None))))
    }
}

impl<'a> Opened<'a> {
    /// The facts in force at an offset: a comment holds from its line down.
    pub fn site(&self, at: u32) -> Site {
        let above = self.comments.iter().rev().filter(|comment| comment.span.start <= at);
        above.fold(Site::default(), |site, comment| site.or(&comment.site)).or(&self.site)
    }

    /// One daemon reads the whole file, wherever the comment that names it stands.
    pub fn dialect(&self) -> &'static Dialect {
        self.site(u32::MAX).dialect.unwrap_or(&dialect::VIXIE)
    }

    /// Applies the comments and the template branch that the job lies in.
    pub fn steer(&self, job: &mut Job<'a>) {
        for comment in self.comments.iter().filter(|comment| job.declares(comment.span)).collect::<Vec<_>>() {
            job.runtime = comment.runtime.or(job.runtime);
            job.idempotent = comment.idempotent.or(job.idempotent);
            job.pinned |= comment.pinned;
        }
        if let Some(template) = self.template.as_ref().filter(|_| job.span.file == self.text.span.file) {
            (job.conditional, job.alternative) = template.branch(job.span.start as usize);
        }
    }
}
