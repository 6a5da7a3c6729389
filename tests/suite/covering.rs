//! For a generated program with unknown inputs, the partial result covers the result for every choice of those inputs.

use crate::support::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const INPUTS: usize = 3;

/// Each changes the map `m`, whose entry `k0` is the job's minute at the end.
#[derive(Debug, Clone)]
enum Statement {
    Set {
        key: usize,
        value: u8,
    },
    Copy {
        to: usize,
        from: usize,
    },
    Merge {
        key: usize,
        value: u8,
    },
    /// Merges with a map that holds `k0` only if the input is true.
    MergeInput(usize),
    If {
        input: usize,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    IfEqual {
        key: usize,
        value: u8,
        then: Vec<Statement>,
    },
    Twice(Vec<Statement>),
}

fn statement() -> impl Strategy<Value = Statement> {
    let simple = prop_oneof![
        (0..2usize, 1..6u8).prop_map(|(key, value)| Statement::Set { key, value }),
        (0..2usize, 0..2usize).prop_map(|(to, from)| Statement::Copy { to, from }),
        (0..2usize, 1..6u8).prop_map(|(key, value)| Statement::Merge { key, value }),
        (0..INPUTS).prop_map(Statement::MergeInput),
    ];
    simple.prop_recursive(3, 12, 3, |inner| {
        let block = || prop::collection::vec(inner.clone(), 0..3);
        prop_oneof![
            3 => (0..INPUTS, block(), block()).prop_map(|(input, then, otherwise)| Statement::If { input, then, otherwise }),
            1 => (0..2usize, 1..6u8, block()).prop_map(|(key, value, then)| Statement::IfEqual { key, value, then }),
            1 => block().prop_map(Statement::Twice),
        ]
    })
}

/// The real meaning. Bit `n` of `inputs` is input `n`.
fn run(program: &[Statement], inputs: usize, map: &mut [u8; 2]) {
    let is_on = |input: &usize| inputs & (1 << input) != 0;
    for statement in program {
        match statement {
            Statement::Set { key, value } | Statement::Merge { key, value } => map[*key] = *value,
            Statement::Copy { to, from } => map[*to] = map[*from],
            Statement::MergeInput(input) if is_on(input) => map[0] = 9,
            Statement::If { input, then, .. } if is_on(input) => run(then, inputs, map),
            Statement::If { otherwise, .. } => run(otherwise, inputs, map),
            Statement::IfEqual { key, value, then } if map[*key] == *value => {
                run(then, inputs, map)
            }
            Statement::Twice(body) => (0..2).for_each(|_| run(body, inputs, map)),
            Statement::MergeInput(_) | Statement::IfEqual { .. } => {}
        }
    }
}

fn ruby(program: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Set { key, value } => format!("m['k{key}'] = {value}\n"),
        Statement::Copy { to, from } => format!("m['k{to}'] = m['k{from}']\n"),
        Statement::Merge { key, value } => format!("m = m.merge('k{key}' => {value})\n"),
        Statement::MergeInput(input) => format!("m = m.merge(node['map{input}'])\n"),
        Statement::If {
            input,
            then,
            otherwise,
        } => format!(
            "if File.exist?('/{input}')\n{}else\n{}end\n",
            ruby(then),
            ruby(otherwise)
        ),
        Statement::IfEqual { key, value, then } => {
            format!("if m['k{key}'] == {value}\n{}end\n", ruby(then))
        }
        Statement::Twice(body) => format!("[1, 2].each do |i|\n{}end\n", ruby(body)),
    };
    program.iter().map(line).collect()
}

fn go_template(program: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Set { key, value } => format!("{{{{- $_ := set $m \"k{key}\" {value} }}}}"),
        Statement::Copy { to, from } => format!("{{{{- $_ := set $m \"k{to}\" $m.k{from} }}}}"),
        Statement::Merge { key, value } => {
            format!("{{{{- $_ := mergeOverwrite $m (dict \"k{key}\" {value}) }}}}")
        }
        Statement::MergeInput(input) => {
            format!("{{{{- $_ := mergeOverwrite $m (lookup \"v1\" \"a\" \"b\" \"{input}\") }}}}")
        }
        Statement::If {
            input,
            then,
            otherwise,
        } => format!(
            "{{{{- if lookup \"v1\" \"a\" \"b\" \"{input}\" }}}}{}{{{{- else }}}}{}{{{{- end }}}}",
            go_template(then),
            go_template(otherwise)
        ),
        Statement::IfEqual { key, value, then } => format!(
            "{{{{- if eq $m.k{key} {value} }}}}{}{{{{- end }}}}",
            go_template(then)
        ),
        Statement::Twice(body) => format!(
            "{{{{- range list 1 2 }}}}{}{{{{- end }}}}",
            go_template(body)
        ),
    };
    program.iter().map(line).collect()
}

fn jinja(program: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Set { key, value } | Statement::Merge { key, value } => {
            format!("{{% do m.update({{'k{key}': {value}}}) %}}")
        }
        Statement::Copy { to, from } => format!("{{% do m.update({{'k{to}': m.k{from}}}) %}}"),
        Statement::MergeInput(input) => format!("{{% do m.update(grains['map{input}']) %}}"),
        Statement::If {
            input,
            then,
            otherwise,
        } => format!(
            "{{% if grains['is{input}'] %}}{}{{% else %}}{}{{% endif %}}",
            jinja(then),
            jinja(otherwise)
        ),
        Statement::IfEqual { key, value, then } => {
            format!("{{% if m.k{key} == {value} %}}{}{{% endif %}}", jinja(then))
        }
        Statement::Twice(body) => format!("{{% for i in [1, 2] %}}{}{{% endfor %}}", jinja(body)),
    };
    program.iter().map(line).collect()
}

fn projects(program: &[Statement]) -> [Vec<(&'static str, String)>; 3] {
    let recipe = format!(
        "m = {{ 'k0' => 1, 'k1' => 2 }}\n{}cron 'a' do\n  minute m['k0']\n  command '/bin/a'\nend\n",
        ruby(program)
    );
    let template = format!(
        "{{{{- $m := dict \"k0\" 1 \"k1\" 2 }}}}{}\n{}",
        go_template(program),
        cronjob("schedule: \"{{ $m.k0 }} * * * *\"")
    );
    let state = format!(
        "{{% set m = {{'k0': 1, 'k1': 2}} %}}{}\n/bin/a:\n  cron.present:\n    - minute: '{{{{ m.k0 }}}}'\n",
        jinja(program)
    );
    [
        vec![
            ("a/metadata.rb", "name 'a'\n".into()),
            ("a/recipes/default.rb", recipe),
        ],
        vec![
            ("Chart.yaml", "name: a\n".into()),
            ("templates/job.yaml", template),
        ],
        vec![("salt/a/init.sls", state)],
    ]
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_partial_result_covers_every_choice_of_inputs(program in prop::collection::vec(statement(), 1..5)) {
        for files in projects(&program) {
            let report = Tree::of(files.clone()).json("");
            let listed = column(&report["jobs"], "schedule");
            for inputs in 0..1 << INPUTS {
                let mut map = [1, 2];
                run(&program, inputs, &mut map);
                let real = format!("{} * * * *", map[0]);
                prop_assert!(listed.iter().any(|partial| covers(partial, &real)), "{real} is not among {listed:?} in {files:?}");
            }
        }
    }
}
