//! Renders one release of a chart.

use super::chart::{self, Chart};
use super::{Release, Templates, documents};
use crate::lang::cursor::Parsed;
use crate::lang::eval::{self, Expr, Machine};
use crate::lang::go_template::{self, Template};
use crate::lang::value::{self, Flavor};
use crate::lang::{Map, Value, yaml};
use crate::model::{Applied, Fate, FileId, Form, Span};
use crate::read::deploy::{Declared, Drafts, Output, ProjectFiles, as_alternative};
use crate::read::mentions::Mentions;
use crate::text::{Text, Traced, path, prose};
use foldhash::HashMap;
use std::sync::{Arc, OnceLock};

/// A library chart writes a whole object in a definition that the page reaches through a few others.
const DEEPEST_SWITCH: usize = 5;

pub struct Renderer<'r, 's> {
    pub drafts: Drafts<'s>,
    pub machine: Machine,
    pub defined: HashMap<String, Arc<Expr>>,
    /// The definitions that are being rendered.
    pub including: Vec<Arc<Expr>>,
    /// Each template's file by the name that `include` knows it under.
    pub by_name: HashMap<String, FileId>,
    /// Up to this depth, branches that do not run are tried, to find jobs that are switched off. A page has depth 1.
    pub explored_depth: usize,
    pub depth: usize,
    /// A definition speaks of jobs, so any page may make one.
    defines_jobs: bool,
    templates: &'r Templates<'r>,
}

/// A template with what it sees as `.`.
struct Page {
    file: FileId,
    name: String,
    root: Value,
    is_enabled: bool,
}

/// Also returns the releases of the project's charts that it declares, as a chart of Argo applications does.
pub fn release(
    project: ProjectFiles,
    templates: &Templates,
    chart: &Chart,
    release: &Release,
    is_partial: bool,
) -> (Output, Vec<Release>) {
    let mut drafts = Drafts::new(
        project,
        Form::Helm,
        if release.place.is_empty() {
            &chart.directory
        } else {
            &release.place
        },
    );
    drafts.target.name = release
        .outer
        .as_ref()
        .map_or(drafts.target.name.clone(), |outer| {
            format!("{outer} ({})", release.name)
        });

    let mut renderer = Renderer {
        drafts,
        machine: Machine::new(&go_template::LANGUAGE),
        defined: Default::default(),
        including: Default::default(),
        by_name: Default::default(),
        explored_depth: 0,
        depth: 0,
        defines_jobs: false,
        templates,
    };
    let given = release
        .values
        .iter()
        .filter(|values| !values.is_null())
        .fold(Value::Null, |merged, next| merged.merged_with(next));
    let values = Value::Map(chart.values(project, &given));
    let mut pages = Vec::new();
    let name = if release.name.is_empty() {
        &chart.name
    } else {
        &release.name
    };
    renderer.drafts.target.assumed_release = release.name.is_empty().then(|| name.clone());
    renderer.drafts.is_partial = is_partial;
    renderer.drafts.target.is_complete = true;
    for file in release.files.iter() {
        renderer.drafts.files.note(*file);
    }
    renderer.prepare(
        chart,
        &values,
        &built_in_objects(project, name),
        (&chart.name, true),
        &mut pages,
    );
    // The other objects matter only beside a job.
    let (likely, others): (Vec<_>, Vec<_>) = pages
        .iter()
        .partition(|page| may_make_a_job(project, page.file));
    let mut texts = Vec::from_iter(likely.iter().filter_map(|page| renderer.deploy(page)));
    if renderer.drafts.len() > 0 {
        texts.extend(others.iter().filter_map(|page| renderer.deploy(page)));
        renderer.drafts.target.objects = texts.iter().flat_map(objects_in).collect();
    }
    super::unread_values::report(&mut renderer.drafts, chart, &values, &texts);
    let asked = renderer.drafts.files.asked();
    let applications = texts.iter().flat_map(documents::split).filter(|document| {
        document.as_str().contains("kind: Application") && document.as_str().contains("chedule")
    });
    let of_document = |document: Traced| {
        super::releases::of_object(project, asked[0], &value::parse(&document, Flavor::Go))
    };
    let outer = renderer.drafts.target.name.clone();
    let inner = applications
        .flat_map(of_document)
        .filter(|inner| inner.chart.is_some())
        .map(|inner| Release {
            files: asked.clone(),
            outer: Some(outer.clone()),
            ..inner
        })
        .collect();
    (renderer.drafts.finish(), inner)
}

fn objects_in(text: &Traced) -> impl Iterator<Item = Applied> {
    let documents = yaml::split(Text::whole(0, text.as_str()))
        .filter(|document| document.value.contains("kind"));
    documents.map(|document| Applied::Rendered(text.part(document.value), OnceLock::new()))
}

fn may_make_a_job(project: ProjectFiles, file: FileId) -> bool {
    let mentions = project.mentions(file);
    let text = project.text(file);
    mentions.cron
        || mentions.release
        || mentions.schedule
        || text.contains("kind: ConfigMap")
        || mentions.fields
        || !names_its_kind(text)
}

fn built_in_objects(project: ProjectFiles, name: &str) -> Map {
    let minor = project.settings.kubernetes_version.to_string();
    let map = |entries: &[(&str, Value)]| Value::Map(Map::of(entries.iter().cloned()));
    let version = Value::from(&*format!("v1.{minor}.0"));
    let kubernetes = map(&[
        ("Version", version.clone()),
        ("GitVersion", version),
        ("Major", "1".into()),
        ("Minor", minor.as_str().into()),
    ]);
    // Helm refuses a release that is named with an underscore or in upper case, which a chart may be.
    let release = [
        (
            "Name",
            name.replace('_', "-").to_lowercase().as_str().into(),
        ),
        ("Namespace", "default".into()),
        ("Service", "Helm".into()),
        ("Revision", Value::count(1)),
        ("IsInstall", Value::Bool(true)),
        ("IsUpgrade", Value::Bool(false)),
    ];
    let helm = map(&[("Version", "v3.19.0".into())]);
    Map::of([
        ("Release", map(&release)),
        (
            "Capabilities",
            map(&[
                ("KubeVersion", kubernetes),
                ("HelmVersion", helm),
                ("APIVersions", Value::empty_list()),
            ]),
        ),
    ])
}

impl Renderer<'_, '_> {
    pub fn parsed(&self, file: FileId) -> Arc<Parsed<Template>> {
        self.templates.get(&self.drafts.files, file)
    }

    /// Collects the templates of a chart and its subcharts, and what they define. A parent's definitions win.
    fn prepare(
        &mut self,
        chart: &Chart,
        values: &Value,
        shared: &Map,
        (name, is_enabled): (&str, bool),
        pages: &mut Vec<Page>,
    ) -> Value {
        let project = self.drafts.project;
        let root = shared.copy();
        let subcharts = Map::default();
        for subchart in &chart.subcharts {
            let place = (
                &*format!("{name}/charts/{}", subchart.name),
                is_enabled && subchart.is_enabled(values),
            );
            subcharts.set(
                &subchart.name,
                self.prepare(subchart, &values.get(&subchart.name), shared, place, pages),
            );
        }
        for dependency in chart
            .remote
            .iter()
            .filter(|dependency| is_enabled && chart::is_enabled(dependency, values))
        {
            let name = dependency
                .get("alias")
                .given()
                .unwrap_or(dependency.get("name"));
            self.drafts
                .loose_values(name.text().as_str(), &values.index(&name));
            self.drafts.target.is_complete = false;
        }
        let metadata: Map = chart
            .metadata
            .entries()
            .into_iter()
            .map(|(key, value)| (Arc::new(key.map_known(prose::capitalized)), value))
            .collect();
        metadata.set("Name", chart.name.as_str().into());
        for key in ["AppVersion", "Version"].iter() {
            metadata.set(key, metadata.get(key).unwrap_or_default().text().into());
        }
        let own = [
            ("Values", values.clone()),
            ("Chart", Value::Map(metadata)),
            ("Files", chart.directory.as_str().into()),
            ("Subcharts", Value::Map(subcharts)),
        ];
        root.extend(&Value::Map(Map::of(own)));
        chart.files().for_each(|file| self.drafts.files.note(file));
        for file in chart.templates.iter().copied() {
            let own_name = format!(
                "{name}/templates/{}",
                project
                    .tree
                    .path(file)
                    .rsplit_once("/templates/")
                    .map_or("", |(_, rest)| rest)
            );
            if project.text(file).contains("define")
                && let Ok(template) = &*self.parsed(file)
            {
                self.defined.extend(template.defined.iter().cloned());
                self.defines_jobs |= project.mentions(file).cron;
            }
            self.by_name.insert(own_name.clone(), file);
            if !path::name(&own_name).starts_with('_')
                && !own_name.ends_with("NOTES.txt")
                && chart.metadata.string_at("type") != "library"
            {
                let root = root.copy();
                root.set(
                    "Template",
                    Value::Map(Map::of([
                        ("Name", own_name.as_str().into()),
                        ("BasePath", (&*format!("{name}/templates")).into()),
                    ])),
                );
                pages.push(Page {
                    file,
                    name: own_name,
                    root: Value::Map(root),
                    is_enabled,
                });
            } else if project.mentions(file).cron
                && project.text(file).contains("CronJob")
                && let Err(error) = &*self.parsed(file)
            {
                self.drafts.unparsed(file, error);
            }
        }
        Value::Map(root)
    }

    pub fn render(&mut self, body: &Expr, dot: &Value) -> Traced {
        let variables = Map::of([(".", dot.clone()), ("$", dot.clone())]);
        self.depth += 1;
        let (text, result) = eval::captured(self, |renderer| {
            eval::in_call(renderer, variables, |renderer| eval::eval(renderer, body))
        });
        self.depth -= 1;
        if self.machine.budget.spent().is_some() && text.is_empty() {
            result.text()
        } else {
            text
        }
    }

    /// Returns the text that the page deploys.
    fn deploy(&mut self, page: &Page) -> Option<Traced> {
        let parsed = self.parsed(page.file);
        let start = Span::new(page.file, 0..0);
        let holds_jobs = self.drafts.project.mentions(page.file).cron;
        let body = match &*parsed {
            Ok(template) => &template.body,
            Err(error) => {
                self.drafts.target.is_complete = false;
                return holds_jobs
                    .then(|| self.drafts.unparsed(page.file, error))
                    .and(None);
            }
        };
        // One template's excess must not cost the others their answer, unless it goes on.
        if self.machine.budget.spent().is_some() && (!holds_jobs || self.drafts.problem_count() > 2)
        {
            return None;
        }
        let text = self.render_page(body, page);
        if self.machine.budget.spent().is_some() {
            self.drafts.report_spent(&self.machine.budget, start);
            return None;
        }
        self.add(
            page,
            &text,
            if page.is_enabled {
                Fate::Active
            } else {
                Fate::SwitchedOff
            },
        );
        self.add_switched_off(body, page, &text);
        page.is_enabled.then_some(text)
    }

    fn render_page(&mut self, body: &Expr, page: &Page) -> Traced {
        let mentions = self.drafts.project.mentions(page.file);
        let includes_its_object =
            self.defines_jobs && !names_its_kind(self.drafts.project.text(page.file));
        self.explored_depth = if includes_its_object {
            DEEPEST_SWITCH
        } else {
            usize::from(mentions.cron || mentions.schedule)
        };
        self.machine = Machine::new(&go_template::LANGUAGE);
        let text = self.render(body, &page.root).with_lone_holes_as_lines();
        if self.machine.budget.spent().is_none() || self.explored_depth == 0 {
            return text;
        }
        // A branch that does not run must not cost the page its answer.
        self.explored_depth = 0;
        self.machine = Machine::new(&go_template::LANGUAGE);
        self.render(body, &page.root).with_lone_holes_as_lines()
    }

    fn add_switched_off(&mut self, body: &Expr, page: &Page, deployed: &Traced) {
        let Some(flipped) =
            eval::with_switches_flipped(self, |renderer| renderer.render(body, &page.root))
        else {
            return;
        };
        // An operator's resource may be deployed with only its schedule left out.
        let is_job = |document: &Traced| documents::sets_a_schedule(document.as_str());
        let known = Vec::from_iter(
            documents::split(deployed)
                .filter(is_job)
                .map(|job| documents::origin(&job)),
        );
        for job in documents::split(&flipped.with_lone_holes_as_lines()).filter(is_job) {
            if !known.contains(&documents::origin(&job)) {
                self.add(page, &job, Fate::SwitchedOff);
            }
        }
        self.machine.budget = Default::default();
    }

    fn add(&mut self, page: &Page, text: &Traced, fate: Fate) {
        let mentions = Mentions::in_bytes(text.as_str().as_bytes());
        if !mentions.cron && !mentions.fields && !documents::sets_a_schedule(text.as_str()) {
            return;
        }
        let is_deployed = fate == Fate::Active;
        self.add_manifests(
            page,
            text,
            &Declared {
                fate,
                ..Declared::default()
            },
        );
        let count = self.drafts.len();
        for document in documents::split(text) {
            super::own_schedulers::read(&mut self.drafts, &document);
        }
        if !is_deployed {
            self.drafts.switch_off_since(count);
        }
    }

    fn add_manifests(&mut self, page: &Page, text: &Traced, declared: &Declared) {
        if !text.has_hole() {
            return self
                .drafts
                .manifest(declared, page.file, &page.name, text.clone());
        }
        let mut settled = Traced::default();
        for document in documents::split(text) {
            let Some(variants) = documents::with_each_schedule(&document) else {
                settled.push(&document);
                continue;
            };
            for (index, variant) in variants.iter().enumerate() {
                let declared = as_alternative(declared, index, variants.len());
                self.drafts
                    .manifest(&declared, page.file, &page.name, variant.clone());
            }
        }
        self.drafts
            .manifest(declared, page.file, &page.name, settled);
    }
}

fn names_its_kind(template: &str) -> bool {
    let has_kind = template.contains("\nkind: ") || template.starts_with("kind: ");
    has_kind && !template.contains("kind: {{")
}
