//! Asks the real tool for the value of each expression in a file of `tests/corpus/recorded/expressions`, and writes the
//! answers back. To add a case, append `{"expression": "..."}` and run:
//!
//! ```sh
//! cargo run --example record_expressions -- tests/corpus/recorded/expressions/helm.jsonl
//! ```

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::process::Command;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The first line of a file.
#[derive(Deserialize)]
struct Frame {
    files: BTreeMap<String, String>,
    oracle: Oracle,
}

/// A program for the real tool that prints `rNUMBER<<VALUE>>` for each expression.
#[derive(Deserialize)]
struct Oracle {
    path: String,
    head: String,
    each: String,
    tail: String,
    command: String,
}

#[derive(Deserialize, Serialize)]
struct Case {
    expression: String,
    /// `None` if the tool refuses it.
    value: Option<String>,
}

fn main() -> Outcome {
    for file in std::env::args().skip(1) {
        let old = std::fs::read_to_string(&file)?;
        let (first_line, rest) = old.split_once('\n').ok_or("the file has no frame")?;
        let mut cases: Vec<Case> = rest
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?;
        record(&serde_json::from_str(first_line)?, &mut cases)?;
        if cases.iter().all(|case| case.value.is_none()) {
            return Err(format!("{file}: the tool gave no answer at all").into());
        }
        let mut new = format!("{first_line}\n");
        for case in &cases {
            new += &(serde_json::to_string(case)? + "\n");
        }
        std::fs::write(&file, new)?;
    }
    Ok(())
}

/// One expression that is refused ends the whole run, so a batch without any answer is halved.
fn record(frame: &Frame, cases: &mut [Case]) -> Outcome {
    let printed = run(frame, cases)?;
    for (number, case) in cases.iter_mut().enumerate() {
        let answer = printed.split_once(&format!("r{number}<<"));
        case.value = answer.and_then(|(_, rest)| Some(rest.split_once(">>\n")?.0.into()));
    }
    if cases.len() == 1 || cases.iter().any(|case| case.value.is_some()) {
        return Ok(());
    }
    let (first, second) = cases.split_at_mut(cases.len() / 2);
    record(frame, first)?;
    record(frame, second)
}

fn run(Frame { files, oracle }: &Frame, cases: &[Case]) -> Outcome<String> {
    let directory = tempfile::tempdir()?;
    for (path, text) in files {
        write(&directory.path().join(path), text)?;
    }
    let mut program = oracle.head.clone();
    for (number, case) in cases.iter().enumerate() {
        let numbered = oracle.each.replace("NUMBER", &number.to_string());
        program += &numbered.replace("EXPRESSION", &case.expression);
    }
    write(
        &directory.path().join(&oracle.path),
        &(program + &oracle.tail),
    )?;
    let output = Command::new("sh")
        .args(["-c", &oracle.command])
        .current_dir(&directory)
        .output()?;
    Ok(String::from_utf8(output.stdout)?)
}

fn write(path: &Path, text: &str) -> Outcome {
    std::fs::create_dir_all(path.parent().ok_or("a file needs a directory")?)?;
    Ok(std::fs::write(path, text)?)
}
