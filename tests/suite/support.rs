//! A scratch tree, and the program run inside it with a pinned clock.

use serde_json::Value;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const NOW: &str = "2026-10-01T10:00:00Z";
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
pub const TIMER: &str = "[Timer]\nOnCalendar=daily\n\n[Install]\nWantedBy=timers.target\n";
pub const SERVICE: &str = "[Service]\nType=oneshot\nExecStart=/usr/local/bin/report\n";
pub const FRIDAY_13TH: &str = "0 0 13 * 5 /usr/local/bin/audit\n";

pub fn cronjob(spec: &str) -> String {
    let pod = "{restartPolicy: Never, containers: [{name: main, image: report}]}";
    let spec: String = spec.lines().map(|line| format!("  {line}\n")).collect();
    let head = "apiVersion: batch/v1\nkind: CronJob\nmetadata:\n  name: report\nspec:\n";
    format!("{head}{spec}  jobTemplate:\n    spec:\n      template:\n        spec: {pod}\n")
}

#[derive(Debug)]
pub struct Answer {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Answer {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }
}

pub fn program(directory: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cronlint"));
    command
        .current_dir(directory)
        .env("TZ", "UTC")
        .env_remove("COLUMNS")
        .env_remove("NO_COLOR")
        .env_remove("CLICOLOR_FORCE");
    command
}

pub fn answer(command: &mut Command, input: &str) -> Answer {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let done = child.wait_with_output().unwrap();
    let [out, err] =
        [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Answer {
        status: done
            .status
            .code()
            .unwrap_or_else(|| panic!("killed: {err}")),
        out,
        err,
    }
}

/// A command on one expression. `line` is split at blanks.
pub fn ask(line: &str, expression: &str) -> Answer {
    answer(
        program(Path::new(PROJECT))
            .args(line.split_whitespace())
            .args(["--now", NOW, "--", expression]),
        "",
    )
}

pub struct Tree(tempfile::TempDir);

impl Tree {
    pub fn of<P: AsRef<Path>, T: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, T)>) -> Tree {
        let tree = Tree(tempfile::tempdir().unwrap());
        for (path, bytes) in files {
            tree.write(path, bytes);
        }
        tree
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    /// With its directories made.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.root().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(&path), bytes).unwrap();
        self.chmod(path, 0o644);
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn chmod(&self, path: impl AsRef<Path>, mode: u32) {
        std::fs::set_permissions(self.path(path), std::fs::Permissions::from_mode(mode)).unwrap();
    }

    pub fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }

    /// `line` is split at blanks.
    pub fn run(&self, line: &str) -> Answer {
        self.pipe(line, "")
    }

    pub fn pipe(&self, line: &str, input: &str) -> Answer {
        answer(
            program(self.root())
                .args(line.split_whitespace())
                .args(["--now", NOW]),
            input,
        )
    }

    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --format json")).json()
    }

    pub fn findings(&self, line: &str) -> Vec<Value> {
        items(&self.json(line)["findings"]).to_vec()
    }

    /// The rules of the errors and warnings.
    pub fn faults(&self, line: &str) -> Vec<String> {
        column(
            &self.json(&format!("{line} --min-severity warning"))["findings"],
            "rule",
        )
    }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("no list: {list}"))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("no text: {value}"))
}

/// One key of each object in a list.
pub fn column(list: &Value, key: &str) -> Vec<String> {
    items(list)
        .iter()
        .map(|item| {
            item[key]
                .as_str()
                .map_or_else(|| item[key].to_string(), Into::into)
        })
        .collect()
}

/// The lines of a file in `tests/corpus/recorded`.
pub fn cases(name: &str) -> Vec<Value> {
    let lines =
        std::fs::read_to_string(format!("{PROJECT}/tests/corpus/recorded/{name}.jsonl")).unwrap();
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub fn pairs(object: &Value) -> impl Iterator<Item = (&String, &str)> {
    object
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key, text(value)))
}

pub fn octal(mode: &str) -> u32 {
    u32::from_str_radix(mode, 8).unwrap()
}

/// Each job as `DECLARED STATE SCHEDULE COMMAND`.
pub fn jobs(files: &[(&str, &str)]) -> Vec<String> {
    let report = Tree::of(files.iter().copied()).json("");
    let line = |job: &Value| {
        format!(
            "{}:{} {} {} {}",
            text(&job["declared"]["path"]),
            job["declared"]["line"],
            text(&job["state"]),
            text(&job["schedule"]),
            job["command"].as_str().unwrap_or("-")
        )
    };
    items(&report["jobs"]).iter().map(line).collect()
}

/// A chart named `app` with these values and one template.
pub fn chart(values: &str, template: &str) -> Vec<(&'static str, String)> {
    vec![
        (
            "Chart.yaml",
            "apiVersion: v2\nname: app\nversion: 1.0.0\n".into(),
        ),
        ("values.yaml", values.into()),
        ("templates/job.yaml", template.into()),
    ]
}

/// A CronJob in block style. `container` holds further lines for its only container.
pub fn cronjob_named(name: &str, spec: &str, container: &str) -> String {
    let indented = |text: &str, margin: &str| {
        String::from_iter(text.lines().map(|line| format!("{margin}{line}\n")))
    };
    let head = format!("apiVersion: batch/v1\nkind: CronJob\nmetadata:\n  name: {name}\nspec:\n");
    let pod = "  jobTemplate:\n    spec:\n      template:\n        spec:\n          restartPolicy: Never\n";
    let first = "          containers:\n            - name: main\n              image: app:1\n";
    format!(
        "{head}{}{pod}{first}{}",
        indented(spec, "  "),
        indented(container, "              ")
    )
}

/// An image that runs Debian's cron, with these instructions in the middle.
pub fn dockerfile(instructions: &str) -> String {
    format!("FROM debian:12\nRUN apt-get install -y cron\n{instructions}\nCMD [\"cron\", \"-f\"]\n")
}

/// One play with these tasks, and perhaps variables.
pub fn playbook(variables: &str, tasks: &str) -> String {
    let indented = |text: &str| String::from_iter(text.lines().map(|line| format!("    {line}\n")));
    let variables = if variables.is_empty() {
        String::new()
    } else {
        format!("  vars:\n{}", indented(variables))
    };
    format!("- hosts: all\n{variables}  tasks:\n{}", indented(tasks))
}

/// Whether some text for each hole makes `partial` equal to `real`.
pub fn covers(partial: &str, real: &str) -> bool {
    let Some((before, rest)) = partial.split_once('‹') else {
        return partial == real;
    };
    let after = rest.split_once('›').unwrap().1;
    let Some(real) = real.strip_prefix(before) else {
        return false;
    };
    (0..=real.len()).any(|length| real.get(length..).is_some_and(|real| covers(after, real)))
}
