//! Properties of source maps, and of evaluating projects that have been damaged at random.

use super::{NOW, seeded};
use crate::check::Depth;
use crate::check::analysis::{Arenas, Keep, analyze};
use crate::model::Settings;
use crate::read::Project;
use crate::text::{Origin, Quoting, Span, Traced};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use std::sync::LazyLock;

type Files = Vec<(String, String)>;

static PROJECTS: LazyLock<Vec<Files>> = LazyLock::new(|| {
    let lines = include_str!("../../tests/corpus/recorded/deployed.jsonl")
        .lines()
        .chain(include_str!("../../tests/corpus/recorded/reports.jsonl").lines());
    let files = |case: serde_json::Value| {
        let files = case
            .get("files")
            .unwrap_or(&case["broken"])
            .as_object()
            .unwrap();
        files
            .iter()
            .map(|(path, text)| (path.clone(), text.as_str().unwrap().to_owned()))
            .collect()
    };
    lines
        .map(|line| files(serde_json::from_str(line).unwrap()))
        .collect()
});

const MARKS: &[&str] = &[
    "",
    "{{",
    "}}",
    "{%",
    "${",
    "<%",
    "\"",
    "'",
    "\\",
    "(",
    "[",
    "{",
    "}",
    "|",
    "\n",
    " ",
    "é",
    "$",
    "-",
    "<<",
    "@(",
    "*",
    "99999999999",
];

/// Every piece that claims to be written somewhere is the very text of that place.
fn leads_back<'t>(
    traced: (&str, &crate::text::SourceMap),
    written: impl Fn(Span) -> &'t str,
) -> bool {
    let (text, map) = traced;
    map.origins(0..text.len())
        .all(|(range, origin)| !matches!(origin, Origin::Written(span, _) if written(span) != &text[range.clone()]))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_source_map_leads_back_to_the_text_that_it_came_from(text in "[aé \n]{0,24}", cuts: Vec<(Index, Index)>) {
        let whole = Traced::written(&text, Span::default(), Quoting::None);
        let at = |index: &Index| text.floor_char_boundary(index.index(text.len() + 1));
        let parts = Vec::from_iter(cuts.iter().take(5).map(|(from, to)| whole.slice(at(from).min(at(to))..at(from).max(at(to)))));
        let made = Traced::join(&parts, &Traced::glue("-")).replace("a ", &whole.trim()).trim();
        prop_assert!(leads_back((made.as_str(), made.map()), |span| &text[span.range()]));
    }

    #[test]
    fn a_damaged_project_is_evaluated_to_an_end_with_true_origins(project: Index, damage in prop::collection::vec((any::<(Index, Index)>(), 0..6_usize, select(MARKS)), 0..4)) {
        let mut files = project.get(&PROJECTS).clone();
        for ((file, place), length, mark) in damage {
            let (_, text) = file.get_mut(&mut files);
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.ceil_char_boundary(start + length), mark);
        }
        let settings = Settings::new(NOW);
        let project = Project::in_memory(&Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), text.as_bytes()))), &settings);
        let (tree, mut arenas) = (&project.tree, Arenas::default());
        for source in project.inputs.all.iter().map(|input| tree.source(input.file)) {
            prop_assert!(source.map.as_ref().is_none_or(|map| leads_back((&source.text, map), |span| tree.source(span.file).slice(span))), "{}", source.text);
        }
        let analysis = analyze(&project, &settings, &mut arenas, Depth::Full, Keep::Nothing);
        prop_assert!(analysis.findings.iter().all(|finding| tree.listed().contains(&finding.span.file)));
    }
}
