//! Kubernetes CronJobs.

use super::reader::Opened;
use super::yaml_file::{MOST_ITEMS, read_in_part};
use super::{Body, Document, Reader, command, idioms};
use crate::lang::yaml::{self, Node};
use crate::model::SkipReason;
use crate::model::*;
use crate::schedule::daemon::Shell;
use crate::schedule::dialect::KUBERNETES;
use crate::text::{Branch, SourceMap};
use std::collections::VecDeque;

/// Aliases can repeat a part without end. The lists of a Pod with more values are not read, and that is reported.
const MOST_POD_VALUES: usize = 20_000;
pub const JOB: &str = "spec.jobTemplate.spec";
pub const POD: &str = "spec.jobTemplate.spec.template.spec";

pub struct Manifest<'a> {
    pub root: Node<'a>,
    pub document: Text<'a>,
    pub error: Option<(Span, String)>,
    pub map: Option<&'a SourceMap>,
    /// No line of it depends on anything unknown.
    pub is_certain: bool,
    /// It was read in part or something else completes it, so what it lacks may be set elsewhere.
    pub partial: bool,
    is_oversized: bool,
}

impl<'a> Manifest<'a> {
    /// Whether the key is certainly absent from the mapping at `path`.
    pub fn lacks(&self, context: Context, path: &str, key: &str) -> bool {
        // Where the mapping itself is absent, the nearest one above it decides.
        let paths = std::iter::once(path)
            .chain(path.rmatch_indices('.').map(|(at, _)| &path[..at]))
            .chain([""]);
        let nearest = { paths }.find_map(|path| self.root.at(path));
        self.root.at(path).and_then(|map| map.get(key)).is_none()
            && nearest.is_some_and(|map| {
                let first = self.root.at(path).and_then(|own| own.pairs().first());
                self.is_whole_at(map, first.map(|first| column(context, first.key.span)))
            })
    }

    /// Whether nothing unknown may add to a mapping or a list, at any depth.
    pub fn is_whole(&self, node: Node) -> bool {
        self.is_whole_at(node, None)
    }

    /// With a column, only what may be added at that column counts.
    fn is_whole_at(&self, node: Node, own: Option<usize>) -> bool {
        !self.partial
            && !node.is_placeholder()
            && node.pairs().iter().all(|pair| !pair.key.has_hole())
            && !self
                .map
                .is_some_and(|map| map.may_add(self.document.span.range(), own))
    }

    /// A value that no template can change.
    pub fn literal(&self, path: &str, key: &str) -> Option<Node<'a>> {
        let map = self.root.at(path)?;
        let has_alternatives = !self.is_certain
            && map
                .pairs()
                .iter()
                .filter(|pair| pair.key.value == key)
                .count()
                > 1;
        map.get(key)
            .filter(|node| !node.is_placeholder() && !has_alternatives)
    }

    pub fn is_conditional(&self, span: Span) -> bool {
        self.map
            .is_some_and(|map| map.branch(span.range()) != Branch::Always)
    }

    /// The API server gets exactly this text.
    pub fn is_exact(&self) -> bool {
        self.is_certain && !self.document.has_hole()
    }

    /// The place in front of a block mapping's first key.
    pub fn slot(&self, context: Context, path: &str) -> Option<Slot> {
        let first = self
            .root
            .at(path)?
            .pairs()
            .first()
            .filter(|pair| pair.merged_by.is_none() && self.is_certain)?
            .key
            .span;
        let source = context.source(first.file);
        let indent = source.slice(Span {
            end: first.start,
            ..source.lines_around(first)
        });
        indent.bytes().all(|byte| byte == b' ').then(|| Slot {
            at: first.before(),
            indent: indent.len(),
            newline: source.newline(),
            appends: false,
        })
    }

    pub fn containers(&self) -> &'a [Node<'a>] {
        self.pod_list("containers")
    }

    pub fn all_containers(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.pod_list("initContainers")
            .iter()
            .chain(self.containers())
            .copied()
    }

    pub fn pod_list(&self, key: &str) -> &'a [Node<'a>] {
        if self.is_oversized {
            return &[];
        }
        self.root
            .at(POD)
            .and_then(|pod| pod.get(key))
            .map_or(&[], Node::items)
    }
}

fn column(context: Context, span: Span) -> usize {
    (span.start - context.source(span.file).lines_around(span).start) as usize
}

fn is_cronjob(node: Node) -> bool {
    let is_batch = node
        .get("apiVersion")
        .and_then(Node::text)
        .is_none_or(|version| {
            version.is_placeholder()
                || !version
                    .value
                    .split('/')
                    .next()
                    .unwrap_or_default()
                    .contains('.')
        });
    // No other built-in resource has a job template, so a slip in the kind does not hide the job.
    let has_its_shape = node
        .str_at("apiVersion")
        .is_some_and(|version| version.starts_with("batch/"))
        && node.at("spec.jobTemplate").is_some();
    has_its_shape
        || (is_batch
            && node
                .str_at("kind")
                .is_some_and(|kind| kind.eq_ignore_ascii_case("CronJob")))
}

/// The CronJobs that another resource carries in order to apply them, as a policy or a sync set does.
/// Also says whether the search was complete.
fn nested(root: Node) -> (Vec<Node>, bool) {
    let mut found = Vec::new();
    let mut queue = VecDeque::from([root]);
    let mut visited = 0;
    while visited < MOST_ITEMS
        && let Some(node) = queue.pop_front()
    {
        if is_cronjob(node) && node.at("spec.schedule").is_some() && node.at(POD).is_some() {
            found.push(node);
        } else {
            let before = queue.len();
            queue.extend(
                node.pairs()
                    .iter()
                    .map(|pair| pair.node)
                    .chain(node.items().iter().copied()),
            );
            visited += queue.len() - before;
        }
    }
    found.sort_by_key(|node| node.span);
    (found, queue.is_empty())
}

/// Says whether the document is or holds a CronJob.
pub fn read<'a>(
    reader: &Reader<'a>,
    opened: &Opened<'a>,
    document: &yaml::Document<'a>,
    each: &mut dyn FnMut(Document<'a>),
) -> bool {
    let root = document.root.unwrap_or(Node {
        span: document.text.span.before(),
        content: yaml::Content::Map(&[]),
    });
    let mut is_whole = true;
    let objects: Vec<Node> = match root.str_at("kind") {
        Some("CronJobList") => root.get("items").map_or(&[][..], Node::items).to_vec(),
        Some("List" | "Template") => ["items", "objects"]
            .iter()
            .filter_map(|key| root.get(key))
            .flat_map(Node::items)
            .copied()
            .filter(|item| is_cronjob(*item))
            .collect(),
        _ if (is_cronjob(root)
            && ["apiVersion", "spec"]
                .iter()
                .any(|key| root.get(key).is_some()))
            || (document.error.is_some()
                && document
                    .text
                    .value
                    .lines()
                    .any(|line| line.trim_end() == "kind: CronJob")) =>
        {
            vec![root]
        }
        Some(kind)
            if document.text.value.contains("CronJob")
                && !matches!(kind, "Kustomization" | "Component") =>
        {
            let found;
            (found, is_whole) = nested(root);
            found
        }
        _ => return false,
    };
    let input = opened.input;
    if !is_whole || objects.len() > MOST_ITEMS {
        each(read_in_part(input));
    }
    for object in objects.iter().copied().take(MOST_ITEMS) {
        let pod = object.at(POD);
        let is_oversized = pod.is_some_and(|pod| pod.has_more_values_than(MOST_POD_VALUES));
        let manifest = Manifest {
            root: object,
            is_oversized,
            document: document.text,
            error: document.error.clone(),
            map: opened.map,
            is_certain: opened.is_certain(document.text.span),
            partial: is_oversized
                || document.error.is_some()
                || input
                    .deployment
                    .as_ref()
                    .is_some_and(|deployment| deployment.is_partial),
        };
        if is_oversized {
            each(Document::without_jobs(
                input,
                Body::Skipped(SkipReason::Unread(
                    "a Pod with more than 20,000 values was not read".into(),
                )),
            ));
        }
        let job = lower(
            reader,
            opened,
            &manifest,
            if objects.len() == 1 {
                document.text.span
            } else {
                object.span
            },
        );
        each(Document {
            input,
            jobs: vec![job],
            body: Body::Manifest(manifest),
        });
    }
    !objects.is_empty()
}

fn lower<'a>(
    reader: &Reader<'a>,
    opened: &Opened<'a>,
    manifest: &Manifest<'a>,
    extent: Span,
) -> Job<'a> {
    let context = reader.context;
    let root = manifest.root;
    let schedule = root.at("spec.schedule").and_then(Node::text);
    let anchor = root
        .pair("kind")
        .map_or(extent.before(), |kind| kind.node.span);
    let mut job = Job::new(
        opened.input,
        &scheduler::KUBERNETES,
        &KUBERNETES,
        schedule.map_or(anchor, |schedule| schedule.span),
    );
    job.extent = extent;
    job.name = root.str_at("metadata.name").unwrap_or_default();
    job.notes.namespace = root.str_at("metadata.namespace");
    job.notes.owner = labelled_owner(root);
    job.slots.timeout_key = "activeDeadlineSeconds";
    let setting = |path: &str, key: &str| match manifest.literal(path, key) {
        Some(node) => Setting::Explicit(node, node.span),
        None if manifest.lacks(context, path, key) => Setting::Default(root),
        None => Setting::Unknown,
    };
    fn read<'a, T>(
        setting: Setting<Node<'a>>,
        default: T,
        value: impl Fn(Node<'a>) -> Option<T>,
    ) -> Setting<T> {
        match setting {
            Setting::Explicit(node, span) => {
                value(node).map_or(Setting::Unknown, |value| Setting::Explicit(value, span))
            }
            Setting::Default(_) => Setting::Default(default),
            Setting::Unknown => Setting::Unknown,
        }
    }
    job.zone = read(setting("spec", "timeZone"), Text::default(), Node::text);
    let zone = match job.zone {
        Setting::Explicit(name, _) if context.settings.kubernetes_version >= 25 => {
            context.settings.zones.get(name.value)
        }
        Setting::Unknown => None,
        _ => Some(
            context
                .settings
                .controller_zone
                .clone()
                .unwrap_or_else(|| context.settings.zones.utc()),
        ),
    };
    let trigger = |text: Text<'a>| {
        // Releases 1.22 to 1.28 still accept a zone in front of the fields.
        let prefix = text
            .value
            .strip_prefix("CRON_")
            .unwrap_or(text.value)
            .strip_prefix("TZ=")
            .and_then(|rest| rest.split_once(' '));
        let takes_prefix =
            (22..29).contains(&context.settings.kubernetes_version) && job.zone.is_default();
        match prefix {
            Some((name, fields)) if takes_prefix => {
                let prefix = &text.value[..text.value.len() - fields.len()];
                Trigger {
                    prefix,
                    ..reader.trigger(
                        text.part(fields),
                        &KUBERNETES,
                        context.settings.zones.get(name).as_ref(),
                        None,
                    )
                }
            }
            _ => reader.trigger(text, &KUBERNETES, zone.as_ref(), None),
        }
    };
    job.triggers = vec![schedule.map_or(
        Trigger::new(Text::derived("", anchor), When::Unknown),
        trigger,
    )];
    if manifest.error.is_some() && manifest.is_exact() {
        job.reject("its YAML is broken");
    }
    job.policy.overlap = read(
        setting("spec", "concurrencyPolicy"),
        Overlap::Allow,
        |node| match node.text()?.value {
            "Allow" | "" => Some(Overlap::Allow),
            "Forbid" => Some(Overlap::Postpone),
            "Replace" => Some(Overlap::Replace),
            _ => None,
        },
    );
    let seconds = |path, key| {
        read(setting(path, key), Limit::None, |node| {
            node.integer().map(Limit::Seconds)
        })
    };
    job.policy.deadline = seconds("spec", "startingDeadlineSeconds");
    job.policy.timeout = Some(seconds(JOB, "activeDeadlineSeconds"))
        .filter(|limit| !limit.is_default())
        .unwrap_or(seconds(POD, "activeDeadlineSeconds"));
    job.policy.catch_up = Setting::Default(true);
    job.policy.alert = match manifest
        .literal("spec", "failedJobsHistoryLimit")
        .filter(|limit| limit.integer() == Some(0))
    {
        Some(limit) => Setting::Explicit(None, limit.span),
        None => Setting::Unknown,
    };
    let suspend = manifest
        .literal("spec", "suspend")
        .filter(|node| !manifest.is_conditional(node.span));
    if suspend.and_then(Node::boolean) == Some(true) {
        job.switch_off("it is suspended by `suspend: true`");
    }
    job.slots.schedule = manifest.slot(context, "spec");
    job.slots.work = manifest.slot(context, JOB);
    job.notes.comment = schedule.and_then(|schedule| reader.comment_beside(schedule.span));
    let time = |path: &str| {
        root.str_at(path)?
            .parse::<jiff::Timestamp>()
            .ok()
            .map(|time| time.as_second())
    };
    let status = Status {
        created: time("metadata.creationTimestamp"),
        is_as_created: root.str_at("metadata.generation") == Some("1"),
        last_start: time("status.lastScheduleTime"),
        last_success: time("status.lastSuccessfulTime"),
        is_running: root
            .at("status.active")
            .is_some_and(|jobs| !jobs.items().is_empty()),
    };
    if root.get("status").is_some() && status.last_start.or(status.created).is_some() {
        job.notes.status = Some(reader.arena.alloc(status));
    }
    for container in manifest.containers().iter() {
        add_command(reader, *container, &mut job);
    }
    opened.settle(&mut job);
    if job.fate == Fate::SwitchedOff && manifest.error.is_some() {
        job.assumes = Some(Assumption::UnsetValues);
    }
    let mounted = if job.work.commands.is_empty() {
        Vec::new()
    } else {
        super::siblings::mounted_files(context, opened.input, manifest)
    };
    idioms::recognise(reader, &mut job, &mounted);
    job
}

/// `owner` or `team`, also behind a domain as in `example.org/team`.
pub fn labelled_owner(object: Node<'_>) -> Option<&str> {
    let maps = ["metadata.labels", "metadata.annotations"].map(|path| object.at(path));
    let mut pairs = maps.into_iter().flatten().flat_map(Node::pairs);
    pairs.find_map(|pair| {
        let is_owner = matches!(pair.key.value.rsplit('/').next(), Some("owner" | "team"));
        let value = pair.node.text()?.value;
        (is_owner && !pair.node.is_null() && !value.is_empty()).then_some(value)
    })
}

fn add_command<'a>(reader: &Reader<'a>, container: Node<'a>, job: &mut Job<'a>) {
    let items = ["command", "args"]
        .iter()
        .filter_map(|key| container.get(key))
        .flat_map(Node::items);
    let words = Vec::from_iter(
        items
            .filter_map(|word| word.text())
            .map(|text| Word { text, exact: true }),
    );
    job.work
        .images
        .extend(container.get("image").and_then(|image| image.text()));
    let Some(first) = words.first() else { return };
    let shown = words.iter().map(|word| {
        crate::text::prose::shell_quoted(&crate::text::prose::shortened(word.raw(), 2_000))
            .into_owned()
    });
    let text = Text::derived(reader.keep(&Vec::from_iter(shown).join(" ")), first.span());
    job.work.written = job.work.written.or(Some(text));
    // Without `command` the image's entrypoint decides what the arguments mean, unless they name a shell.
    if container.get("command").is_some() || programs::is(first.name(), Trait::Shell) {
        command::add_words(reader, job, text, &words, Shell::Unknown);
    }
}
