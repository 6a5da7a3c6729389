//! Kubernetes CronJobs.

use super::reader::Opened;
use super::yaml_file::{MOST_ITEMS, read_in_part};
use super::{Body, Document, Reader, command, idioms};
use crate::model::{FileKind, Format, Job, Overlap, Run, Setting, Slot, Span, Text, Trigger, When};
use crate::schedule::dialect::KUBERNETES;
use crate::syntax::template::Masked;
use crate::syntax::yaml::{self, Node};
use std::collections::VecDeque;
use std::rc::Rc;

pub const JOB: &str = "spec.jobTemplate.spec";
pub const POD: &str = "spec.jobTemplate.spec.template.spec";

pub struct Manifest<'a> {
    pub root: Node<'a>,
    pub document: Text<'a>,
    pub error: Option<(Span, String)>,
    pub template: Option<Rc<Masked>>,
    /// It is a patch or was read in part, so what it lacks may be set elsewhere.
    pub partial: bool,
    /// Its namespace, declared among the inputs, has Istio inject a sidecar.
    pub namespace_injects: bool,
}

impl<'a> Manifest<'a> {
    /// Whether the key is certainly absent from the mapping at `path`.
    pub fn lacks(&self, run: Run, path: &str, key: &str) -> bool {
        let map = self.root.at(path);
        let may_add = |template: &Masked| {
            let Some(first) = map.and_then(|map| map.pairs().first()) else { return true };
            let hidden = map.is_some_and(|map| map.pairs().iter().any(|pair| pair.key.has_hole()));
            hidden || template.may_add(self.document.span.range(), Some(column(run, first.key.span)))
        };
        !self.partial
            && map.and_then(|map| map.get(key)).is_none()
            && !map.is_some_and(Node::is_placeholder)
            && !self.template.as_deref().is_some_and(may_add)
    }

    /// A value that no template can change.
    pub fn literal(&self, path: &str, key: &str) -> Option<Node<'a>> {
        let map = self.root.at(path)?;
        let has_alternatives =
            self.template.is_some() && map.pairs().iter().filter(|pair| pair.key.value == key).count() > 1;
        map.get(key).filter(|node| !node.is_placeholder() && !has_alternatives)
    }

    /// The place in front of a block mapping's first key.
    pub fn slot(&self, run: Run, path: &str) -> Option<Slot> {
        let first = self
            .root
            .at(path)?
            .pairs()
            .first()
            .filter(|pair| pair.merged_by.is_none() && self.template.is_none())?
            .key
            .span;
        let source = run.source(first.file);
        let indent = source.slice(Span { end: first.start, ..source.lines_around(first) });
        indent.bytes().all(|byte| byte == b' ').then(|| Slot {
            at: first.before(),
            indent: indent.len(),
            newline: source.newline(),
            appends: false,
        })
    }

    pub fn containers(&self) -> &'a [Node<'a>] {
        self.root.at(POD).and_then(|pod| pod.get("containers")).map_or(&[], Node::items)
    }
}

fn column(run: Run, span: Span) -> usize {
    (span.start - run.source(span.file).lines_around(span).start) as usize
}

fn is_cronjob(node: Node) -> bool {
    let is_batch = node.get("apiVersion").and_then(Node::text).is_none_or(|version| {
        version.is_placeholder() || !version.value.split('/').next().unwrap_or_default().contains('.')
    });
    // No other built-in resource has a job template, so a slip in the kind does not hide the job.
    let has_its_shape = node.str_at("apiVersion").is_some_and(|version| version.starts_with("batch/"))
        && node.at("spec.jobTemplate").is_some();
    has_its_shape || (is_batch && node.str_at("kind").is_some_and(|kind| kind.eq_ignore_ascii_case("CronJob")))
}

/// The CronJobs that another resource carries in order to apply them, as a policy or a sync set does.
/// Also says whether the search was complete.
fn nested(root: Node) -> (Vec<Node>, bool) {
    let (mut found, mut queue, mut visited) = (Vec::new(), VecDeque::from([root]), 0);
    while visited < MOST_ITEMS
        && let Some(node) = queue.pop_front()
    {
        if is_cronjob(node) && node.at("spec.schedule").is_some() && node.at(POD).is_some() {
            found.push(node);
        } else {
            let before = queue.len();
            queue.extend(node.pairs().iter().map(|pair| pair.node).chain(node.items().iter().copied()));
            visited += queue.len() - before;
        }
    }
    found.sort_by_key(|node| node.span);
    (found, queue.is_empty())
}

pub fn read<'a>(
    reader: &Reader<'a>,
    opened: &Opened<'a>,
    document: &yaml::Document<'a>,
    each: &mut dyn FnMut(Document<'a>),
) {
    let root = document.root.unwrap_or(Node { span: document.text.span.before(), value: yaml::Value::Map(&[]) });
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
        _ if is_cronjob(root)
            || (document.error.is_some()
                && document.text.value.lines().any(|line| line.trim_end() == "kind: CronJob")) =>
        {
            vec![root]
        }
        Some(_) if document.text.value.contains("CronJob") => {
            let found;
            (found, is_whole) = nested(root);
            found
        }
        _ => return,
    };
    let (run, file) = (reader.run, opened.text.span.file);
    let path = run.source(file).path.as_str();
    if !is_whole || objects.len() > MOST_ITEMS {
        each(read_in_part(file));
    }
    for object in objects.iter().copied().take(MOST_ITEMS) {
        let has = |path: &str| object.at(path).is_some();
        let is_complete = has("spec.schedule")
            && object.at(POD).is_some_and(|pod| {
                pod.get("containers")
                    .iter()
                    .flat_map(|list| list.items())
                    .any(|container| container.get("image").is_some())
            });
        let named_as_patch = path.contains("patch") || path.contains("overlays/") || path.contains("components/");
        let is_patch = (!is_complete
            && opened.template.is_none()
            && (named_as_patch
                || !has("spec.schedule")
                || object.at(POD).is_none_or(|pod| pod.get("restartPolicy").is_none())))
            || crate::discover::is_listed_as_patch(run, &reader.kustomizations, file);

        let manifest = Manifest {
            root: object,
            document: document.text,
            error: document.error.clone(),
            template: opened.template.clone(),
            partial: is_patch || document.error.is_some(),
            namespace_injects: object
                .str_at("metadata.namespace")
                .is_some_and(|name| reader.meshed.get_or_init(|| meshed_namespaces(reader)).contains(&name)),
        };
        let job = lower(reader, opened, &manifest, if objects.len() == 1 { document.text.span } else { object.span });
        each(Document { file, jobs: vec![job], body: Body::Manifest(manifest) });
    }
}

/// The schedule in the chart's `values.yaml`, if the template takes it from there unchanged.
fn from_values<'a>(reader: &Reader<'a>, schedule: Text<'a>) -> Option<Text<'a>> {
    let expression = reader.run.slice(schedule.span).strip_prefix("{{")?.strip_suffix("}}")?.trim_matches(['-', ' ']);
    let (reference, filter) = expression
        .split_once('|')
        .map_or((expression, "quote"), |(reference, filter)| (reference.trim(), filter.trim()));
    let path = reference
        .trim_start_matches("quote ")
        .trim_start_matches('$')
        .strip_prefix(".Values.")
        .filter(|_| matches!(filter, "quote" | "squote"))?;
    let template = &reader.run.source(schedule.span.file).path;
    let wanted = format!("{}values.yaml", &template[..template.rfind("templates/")?]);
    let (file, values) = (0..).zip(reader.run.inputs).find(|(_, input)| input.source.path == wanted)?;
    let documents = yaml::documents(Text::whole(file, &values.source.text), reader.arena);
    documents
        .iter()
        .find_map(|document| document.root?.at(path)?.text())
        .filter(|text| !text.value.is_empty() && !text.value.contains("{{"))
}

fn lower<'a>(reader: &Reader<'a>, opened: &Opened<'a>, manifest: &Manifest<'a>, extent: Span) -> Job<'a> {
    let (run, root) = (reader.run, manifest.root);
    let schedule = root.at("spec.schedule").and_then(Node::text);
    let anchor = root.pair("kind").map_or(extent.before(), |kind| kind.node.span);
    let mut job = Job::new(Format::CronJob, &KUBERNETES, schedule.map_or(anchor, |schedule| schedule.span));
    (job.extent, job.name, job.timeout_key) =
        (extent, root.str_at("metadata.name").unwrap_or_default(), "activeDeadlineSeconds");
    let setting = |path: &str, key: &str| match manifest.literal(path, key) {
        Some(node) => Setting::Explicit(node, node.span),
        None if manifest.lacks(run, path, key) => Setting::Default(root),
        None => Setting::Unknown,
    };
    fn read<'a, T>(setting: Setting<Node<'a>>, default: T, value: impl Fn(Node<'a>) -> Option<T>) -> Setting<T> {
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
        Setting::Explicit(name, _) if run.settings.kubernetes_version >= 25 => run.settings.zones.get(name.value),
        Setting::Unknown => None,
        _ => Some(run.settings.controller_zone.clone().unwrap_or_else(|| run.settings.zones.utc())),
    };
    let trigger = |text: Text<'a>| {
        let text = from_values(reader, text).unwrap_or(text);
        // Releases 1.22 to 1.28 still accept a zone in front of the fields.
        let prefix = text
            .value
            .strip_prefix("CRON_")
            .unwrap_or(text.value)
            .strip_prefix("TZ=")
            .and_then(|rest| rest.split_once(' '));
        match prefix.filter(|_| (22..29).contains(&run.settings.kubernetes_version) && job.zone.is_default()) {
            Some((name, fields)) => {
                reader.trigger(text.part(fields), &KUBERNETES, run.settings.zones.get(name).as_ref(), None)
            }
            None => reader.trigger(text, &KUBERNETES, zone.as_ref(), None),
        }
    };
    job.triggers =
        vec![schedule.map_or(Trigger { text: Text::derived("", anchor), key: "", when: When::Unknown }, trigger)];
    job.rejected =
        matches!(job.triggers[0].when, When::Rejected(..)) || (manifest.error.is_some() && manifest.template.is_none());
    job.overlap = read(setting("spec", "concurrencyPolicy"), Overlap::Allow, |node| match node.text()?.value {
        "Allow" | "" => Some(Overlap::Allow),
        "Forbid" => Some(Overlap::Postpone),
        "Replace" => Some(Overlap::Replace),
        _ => None,
    });
    let seconds = |path, key| read(setting(path, key), None, |node| Some(Some(node.integer()?)));
    job.deadline = seconds("spec", "startingDeadlineSeconds");
    job.timeout = Some(seconds(JOB, "activeDeadlineSeconds"))
        .filter(|limit| !limit.is_default())
        .unwrap_or(seconds(POD, "activeDeadlineSeconds"));
    job.catch_up = Setting::Default(true);
    job.alert = match manifest.literal("spec", "failedJobsHistoryLimit").filter(|limit| limit.integer() == Some(0)) {
        Some(limit) => Setting::Explicit(None, limit.span),
        None => Setting::Unknown,
    };
    job.dormant = manifest.literal("spec", "suspend").and_then(Node::boolean) == Some(true)
        || (manifest.partial && manifest.error.is_none());
    (job.schedule_slot, job.run_slot) = (manifest.slot(run, "spec"), manifest.slot(run, JOB));
    job.comment = schedule.and_then(|schedule| {
        comment_beside(opened.text, run.source(extent.file).lines_around(schedule.span), schedule.span)
    });
    for container in manifest.containers().iter().take(64) {
        let words: Vec<Text> = ["command", "args"]
            .iter()
            .filter_map(|key| container.get(key))
            .flat_map(Node::items)
            .filter_map(|word| word.text())
            .take(1_000)
            .collect();
        let Some(first) = words.first() else { continue };
        let shown = words
            .iter()
            .map(|word| crate::prose::shell_quoted(crate::prose::shortened(word.value, 2_000).as_ref()).into_owned())
            .collect::<Vec<_>>()
            .join(" ");
        let text = Text::derived(reader.keep(&shown), first.span);
        job.written = job.written.or(Some(text));
        // Without `command` the image's entrypoint decides what the arguments mean, unless they name a shell.
        if container.get("command").is_some() || first.value.ends_with("sh") {
            command::add_arguments(reader, &mut job, text, words.into_iter());
        }
    }
    opened.steer(&mut job);
    idioms::recognise(reader, &mut job);
    job
}

/// The comment that ends the schedule's line or stands on the line above.
fn comment_beside(file: Text, line: Span, value: Span) -> Option<Text> {
    let rest = file.range(value.end as usize..line.end as usize);
    let above = file.value.get(..line.start as usize)?.lines().next_back().map(|line| file.part(line).trim());
    rest.value
        .find('#')
        .map(|at| rest.from(at))
        .or(above.filter(|line| line.value.starts_with('#')))
        .filter(|comment| !comment.value.contains("cronlint:"))
}

fn meshed_namespaces<'a>(reader: &Reader<'a>) -> Vec<&'a str> {
    const LABEL: &str = "istio-injection";
    let files = (0..).zip(reader.run.inputs);
    let files = files.filter(|(_, input)| input.kind == FileKind::Yaml && input.source.text.contains(LABEL));
    let roots = files
        .flat_map(|(file, _)| yaml::documents(reader.open(file).text, reader.arena))
        .filter_map(|document| document.root);
    let is_labelled =
        |root: &Node| root.at("metadata.labels").and_then(|labels| labels.str_at(LABEL)) == Some("enabled");
    roots
        .filter(|root| root.str_at("kind") == Some("Namespace") && is_labelled(root))
        .filter_map(|root| root.str_at("metadata.name"))
        .collect()
}
