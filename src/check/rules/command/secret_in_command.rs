use crate::check::rules::prelude::*;

pub fn job(job: &Job, out: &mut Reporter) {
    let found = job.calls().find_map(|call| {
        let previous = std::iter::once("").chain(call.words.iter().map(Word::raw));
        call.words
            .iter()
            .zip(previous)
            .find(|(word, previous)| secret(call.name, previous, word.raw()).is_some_and(is_literal))
            .map(|(word, _)| word)
    });
    if let Some(word) = found.filter(|word| !word.text.has_hole()) {
        out.report(Note, word.span(), || {
            say("this looks like a password; the scheduler logs the command, and other users can see it in the \
                 process list")
            .help("read it from a file that only the job's user can read")
        });
    }
}

fn secret<'a>(program: &str, previous: &str, word: &'a str) -> Option<&'a str> {
    match (program, previous) {
        (_, "--password") | ("sshpass", "-p") => Some(word),
        ("curl", "-u" | "--user") => Some(word.split_once(':')?.1),
        _ if word.starts_with("-p") && (program.starts_with("mysql") || program.starts_with("mariadb")) => {
            Some(&word[2..])
        }
        _ => {
            let at = memchr::memchr2(b'=', b':', word.as_bytes())?;
            let (name, rest) = (&word[..at], &word[at + 1..]);
            match rest.strip_prefix("//") {
                Some(address) => Some(address.split('/').next()?.split_once('@')?.0.split_once(':')?.1),
                None => ["--password", "PASSWORD", "PASSPHRASE", "MYSQL_PWD", "SECRET_ACCESS_KEY"]
                    .iter()
                    .any(|end| name.ends_with(end))
                    .then_some(rest),
            }
        }
    }
}

fn is_literal(value: &str) -> bool {
    !value.trim_matches(['"', '\'']).is_empty() && !value.contains(['$', '`']) && !value.starts_with('-')
}
