//! The variables that PAM gives a job before cron adds its own.

use super::Machine;
use std::collections::BTreeMap;

const DEFAULT_FILE: &str = "/etc/environment";

/// Later files win. Both were observed to be read at each start, and nothing in them is expanded.
pub fn variables(machine: &Machine) -> BTreeMap<String, String> {
    let stack = machine.pam_stack().unwrap_or_default();
    let lines = stack
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    let mut files = Vec::from_iter(lines.filter_map(environment_file));
    // cronie's stack reaches `pam_env` through the one that it includes.
    if files.is_empty() && stack.contains("-auth") && machine.text("/etc/pam.d/crond").is_some() {
        files.push(DEFAULT_FILE);
    }
    let texts = Vec::from_iter(files.into_iter().filter_map(|file| machine.text(file)));
    texts
        .iter()
        .flat_map(|text| text.lines())
        .filter_map(assignment)
        .collect()
}

fn environment_file(line: &str) -> Option<&str> {
    let (_, options) = line.split_once("pam_env.so")?;
    let mut options = options.split_whitespace();
    let named = options
        .clone()
        .find_map(|option| option.strip_prefix("envfile="));
    let is_off = options.any(|option| option == "readenv=0");
    (!is_off).then_some(named.unwrap_or(DEFAULT_FILE))
}

/// As pam_env(8) reads a line: a `#` ends it anywhere, and a leading `export` is dropped.
fn assignment(line: &str) -> Option<(String, String)> {
    let code = line.split('#').next()?.trim_start();
    let (name, value) = code
        .strip_prefix("export ")
        .unwrap_or(code)
        .split_once('=')?;
    let is_name = !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let value = match value.strip_prefix(['"', '\'']) {
        Some(rest) => rest.strip_suffix(['"', '\'']).unwrap_or(rest),
        None => value,
    };
    is_name.then(|| (name.into(), value.into()))
}
