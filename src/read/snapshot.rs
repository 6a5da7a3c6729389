//! The files of a host as a snapshot holds them: without password hashes, and environment files by their names alone.

use super::host::{Machine, detect, packages};
use crate::lang::shell;
use crate::model::{Context, Text, Word};
use crate::text::path;
use foldhash::HashSet;
use std::path::Path;

const ACCOUNT_TABLES: [&str; 3] = ["/etc/passwd", "/etc/shadow", "/etc/group"];

/// Everything that has been read from the host so far, by its path there.
pub fn files(context: Context, machine: &Machine) -> Vec<(String, Vec<u8>)> {
    let real = |path: &str| {
        Some(
            machine
                .resolve(Path::new(path))
                .ok()?
                .0
                .to_string_lossy()
                .into_owned(),
        )
    };
    let job_files = HashSet::from_iter(
        context
            .inputs
            .all
            .iter()
            .filter_map(|input| real(input.host_path()?)),
    );
    let accounts = ACCOUNT_TABLES.map(real);
    let package_list = real(packages::STATUS);
    let zone_source = real(&format!("{}/tzdata.zi", detect::ZONEINFO));
    let os_release = ["/etc/os-release", "/usr/lib/os-release"].map(real);
    let reduced = |path: &String, bytes: Vec<u8>| {
        let text = String::from_utf8_lossy(&bytes);
        let this = Some(path.clone());
        if accounts.contains(&this) {
            without_passwords(&text).into_bytes()
        } else if package_list == this {
            machine.packages().as_status().into_bytes()
        } else if zone_source == this {
            text.lines().next().unwrap_or_default().into()
        } else if !job_files.contains(path)
            && !os_release.contains(&this)
            && is_environment(path, &text)
        {
            names_only(&text).into_bytes()
        } else {
            bytes
        }
    };
    let paths = machine.record().files_read();
    let with_content = |path: String| {
        let bytes = reduced(&path, machine.bytes(&path)?);
        Some((path, bytes))
    };
    paths.into_iter().filter_map(with_content).collect()
}

/// The second column of each table may hold a hash.
fn without_passwords(table: &str) -> String {
    let row = |line: &str| {
        let (name, rest) = line.split_once(':')?;
        Some(format!("{name}:x:{}\n", rest.split_once(':')?.1))
    };
    table.lines().filter_map(row).collect()
}

/// By its place or its name, or because it is mostly assignments and no script.
fn is_environment(file: &str, text: &str) -> bool {
    let mut words = path::name(file).split(['.', '-', '_']);
    let is_named = words.any(|word| {
        matches!(
            word,
            "env" | "environment" | "envrc" | "secrets" | "credentials"
        )
    });
    let is_placed = file.starts_with("/etc/default/") || file.starts_with("/etc/sysconfig/");
    let lines = Vec::from_iter(
        text.lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#')),
    );
    let assigns =
        |line: &&&str| shell::is_assignment(line.trim_start_matches("export").trim_start());
    let assignments = lines.iter().filter(assigns).count();
    let is_script = text.starts_with("#!");
    is_placed
        || (assignments > 0
            && (assignments == lines.len()
                || (!is_script && (is_named || 2 * assignments >= lines.len()))))
}

/// The shell's parser tells a name from a line of a long value.
fn names_only(text: &str) -> String {
    let script = shell::parse_any_length(Text::whole(0, text));
    let words = script.commands.iter().flat_map(|command| &command.words);
    words
        .filter_map(Word::assignment)
        .map(|(name, _)| format!("{name}=\n"))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn nothing_of_a_value_or_a_comment_is_left() {
        let text = "# was hunter2\nexport A=one\nKEY='first\nQUJD=\nlast'\nlogin --password two\n";
        assert!(super::is_environment("/srv/app/.env", text));
        assert_eq!(super::names_only(text), "A=\nKEY=\n");
    }
}
