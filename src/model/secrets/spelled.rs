//! Passwords and tokens that a text spells out. It may be a command, or a line of any language that holds one.

use crate::model::programs::{self, PasswordOption, Trait};
use crate::text::secrets::{MASK, is_secret_name, joined};
use crate::text::{path, range_in};
use std::ops::Range;

/// Issuers begin their tokens with these, so that scanners can find them.
const TOKEN_PREFIXES: [&str; 8] = [
    "ghp_",
    "gho_",
    "ghs_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "sk_live_",
];
const WEBHOOKS: [&str; 3] = [
    "hooks.slack.com/services/",
    "discord.com/api/webhooks/",
    "api.telegram.org/bot",
];
const DIRECTORIES: [&str; 13] = [
    "/etc/", "/run/", "/var/", "/home/", "/root/", "/opt/", "/srv/", "/usr/", "/tmp/", "/dev/",
    "/mnt/", "./", "~/",
];

/// The ranges of the secrets in a text, ascending and apart.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner {
        text,
        options: &[],
        earlier: ["", ""],
        found: Vec::new(),
    };
    // A list in JSON may have no blank between its words.
    for word in text
        .split_ascii_whitespace()
        .flat_map(|word| word.split_inclusive("\","))
    {
        // The dash of a YAML list and a line's continuation stand between an option and its value.
        if !matches!(word, "-" | "\\") {
            scanner.read(word);
        }
    }
    joined(scanner.found)
}

/// Whether a value only says where the secret is: a variable, a template's expression, a file or nothing.
pub fn is_reference(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['(', '{'])
            || name
                .trim_end_matches('\\')
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '_')
    });
    let is_switch = ["true", "false", "yes", "no", "null", "undef", "nil", "~"].contains(&value);
    let starts_as_code = [
        "{", "<%", "%{", "`", "var.", "local.", "file:", "env:", "--", MASK,
    ];
    value.is_empty()
        || is_variable
        || is_switch
        || starts_as_code
            .iter()
            .chain(&DIRECTORIES)
            .any(|start| value.starts_with(start))
}

struct Scanner<'t> {
    text: &'t str,
    /// Those of the program whose arguments are being read.
    options: &'static [PasswordOption],
    /// The last word, and the one before it.
    earlier: [&'t str; 2],
    found: Vec<Range<usize>>,
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.".contains(c)
}

fn without_quotes(word: &str) -> &str {
    word.trim_start_matches(['"', '\'', '`', '(', '[', '\\'])
        .trim_end_matches(['"', '\'', ',', ']', '\\'])
}

impl<'t> Scanner<'t> {
    fn read(&mut self, word: &'t str) {
        let bare = without_quotes(word);
        self.options_of_program(word, bare);
        if self.is_value_of_secret() {
            self.take_value(word);
        }
        if word.contains(['=', ':']) {
            self.assignments(word);
            self.addresses(word);
        }
        if TOKEN_PREFIXES.iter().any(|prefix| bare.starts_with(prefix)) {
            self.take_value(bare);
        }
        self.notice_program(bare);
        self.earlier = [bare, self.earlier[0]];
    }

    fn notice_program(&mut self, word: &str) {
        if word.starts_with('-') {
            return;
        }
        // The command may be the value of a key, as in `ExecStart=/usr/bin/mysql`.
        let name = path::name(without_quotes(word.rsplit('=').next().unwrap_or(word)));
        let options = programs::password_options(name);
        let ends_command = matches!(word, "|" | "&&" | "||" | ";");
        if !options.is_empty()
            || ends_command
            || (!self.options.is_empty() && programs::is(name, Trait::Common))
        {
            self.options = options;
        }
    }

    fn options_of_program(&mut self, word: &'t str, bare: &'t str) {
        for option in self.options {
            let attached = bare
                .strip_prefix(option.name)
                .filter(|rest| !rest.is_empty());
            let value = match attached {
                Some(rest) if option.name.starts_with("--") => rest.strip_prefix('='),
                Some(rest) => Some(rest),
                None => (option.takes_next_word && self.earlier[0] == option.name).then_some(word),
            };
            let Some(value) = value else { continue };
            match option.after {
                Some(separator) => self.take_after(separator, value),
                None => self.take_value(value),
            }
        }
    }

    /// Whether the words before the one in hand announce a secret.
    fn is_value_of_secret(&self) -> bool {
        let [last, before_last] = self.earlier;
        let is_header = |word: &str| word.to_ascii_lowercase().ends_with("authorization:");
        match last {
            "Bearer" | "Basic" => true,
            "=" | "=>" | ":=" => is_secret_name(before_last),
            _ if last.starts_with('-') => is_secret_name(last) && last.chars().all(is_in_name),
            _ if last.ends_with(':') => is_secret_name(last),
            _ if matches!(before_last, "ENV" | "ARG") => is_secret_name(last),
            _ => {
                before_last.ends_with(':') && is_header(before_last) && !last.contains(['"', '\''])
            }
        }
    }

    fn assignments(&mut self, word: &'t str) {
        for (at, mark) in word.match_indices(['=', ':']) {
            let before = if mark == ":" {
                word[..at].trim_end_matches('"')
            } else {
                &word[..at]
            };
            let name = before.rsplit(|c| !is_in_name(c)).next().unwrap_or_default();
            let lead = &before[..before.len() - name.len()];
            let value = &word[at + 1..];
            // `artisan webhook:send` and `rake secret:rotate` name a task.
            let is_task = mark == ":"
                && word
                    .chars()
                    .all(|c| c.is_ascii_lowercase() || ":-_".contains(c));
            if is_task && !word.starts_with('-') {
                return;
            }
            if lead.ends_with(['?', '&'])
                && (is_secret_name(name) || matches!(name, "key" | "auth" | "sig"))
            {
                self.take(value.split(['&', '"', '\'']).next().unwrap_or_default());
            } else if is_secret_name(name)
                && !value.is_empty()
                && !value.starts_with([':', '>', '='])
            {
                // `${PASSWORD:-default}`
                self.take_value(if lead.ends_with("${") {
                    value.trim_start_matches('-')
                } else {
                    value
                });
                self.extend_over_variable_line(word);
            }
        }
    }

    /// In a crontab, the value of a variable is the rest of its line, blanks included.
    fn extend_over_variable_line(&mut self, word: &str) {
        let place = range_in(self.text, word);
        let Some(last) = self.found.last_mut().filter(|last| last.end == place.end) else {
            return;
        };
        let starts_line = place.start == 0 || self.text[..place.start].ends_with('\n');
        let rest = self.text[place.end..]
            .lines()
            .next()
            .unwrap_or_default()
            .trim_end();
        let next = rest.split_whitespace().next().unwrap_or_default();
        let is_command = rest.contains(['/', '$', '\\', '='])
            || rest.contains(" -")
            || programs::is(next, Trait::Common);
        if starts_line && !is_command && self.text[place.end..].contains('\n') {
            last.end += rest.len();
        }
    }

    fn addresses(&mut self, word: &'t str) {
        let Some((_, address)) = word.split_once("://") else {
            return;
        };
        if let Some(token) = WEBHOOKS
            .iter()
            .find_map(|start| address.strip_prefix(start))
        {
            return self.take_value(token);
        }
        let authority = address.split('/').next().unwrap_or_default();
        if let Some((_, password)) = authority
            .rsplit_once('@')
            .and_then(|(account, _)| account.split_once(':'))
        {
            self.take(password);
        }
    }

    /// The password in `user:password`.
    fn take_after(&mut self, separator: char, start: &'t str) {
        if let Some((_, password)) = self.value_from(start).split_once(separator) {
            self.take(password.trim_matches(['"', '\'']));
        }
    }

    fn take_value(&mut self, start: &'t str) {
        self.take(self.value_from(start));
    }

    fn take(&mut self, value: &str) {
        let opens_block = value.len() <= 2 && value.starts_with(['|', '>', '[']);
        if !is_reference(value) && !opens_block {
            self.found.push(range_in(self.text, value));
        }
    }

    /// The value that begins where `start` does, without its quotes.
    fn value_from(&self, start: &str) -> &'t str {
        let rest = &self.text[range_in(self.text, start).start..];
        for quote in ["\\\"", "\"", "'"] {
            if let Some(inside) = rest.strip_prefix(quote) {
                let line = inside.lines().next().unwrap_or_default();
                let mut closers = line.match_indices(quote).map(|(at, _)| at);
                return &line[..closers
                    .find(|at| !line[..*at].ends_with('\\'))
                    .unwrap_or(line.len())];
            }
        }
        let word = rest
            .split_ascii_whitespace()
            .next()
            .filter(|_| !rest.starts_with(char::is_whitespace));
        let word = word.unwrap_or_default();
        let end = word.find("\",").or(word.find("\\n")).unwrap_or(word.len());
        word[..end].trim_end_matches(['"', '\'', '`', ';', '&', ',', ']', '}', '\\'])
    }
}

#[cfg(test)]
mod tests {
    use crate::text::secrets::masked;

    #[test]
    fn values_are_found() {
        for (line, shown) in [
            (
                "mysqldump -u a -phush db | gzip -p2",
                "mysqldump -u a -p*** db | gzip -p2",
            ),
            (
                "ExecStart=/usr/bin/mysql -p'two words'",
                "ExecStart=/usr/bin/mysql -p'***'",
            ),
            (
                "Environment=\"API_TOKEN=hush\" A=1",
                "Environment=\"API_TOKEN=***\" A=1",
            ),
            ("PASSPHRASE=two words\n", "PASSPHRASE=***\n"),
            (
                "PGPASSWORD=hush pg_dump db\n",
                "PGPASSWORD=*** pg_dump db\n",
            ),
            (
                "curl -u a:hush https://b:hush@c/d?token=hush&e=1",
                "curl -u a:*** https://b:***@c/d?token=***&e=1",
            ),
            (
                "curl -ua:hush --user=b:hush h",
                "curl -ua:*** --user=b:*** h",
            ),
            (
                "curl -H 'Authorization: token hush' x",
                "curl -H 'Authorization: token ***' x",
            ),
            ("curl -H 'X-Api-Key: hush' x", "curl -H 'X-Api-Key: ***' x"),
            (
                "job --password hush --password-file /etc/a",
                "job --password *** --password-file /etc/a",
            ),
            (
                "[\"ldapsearch\",\"-w\",\"hush\",\"-x\"]",
                "[\"ldapsearch\",\"-w\",\"***\",\"-x\"]",
            ),
            (
                "default['db']['password'] = 'hush'",
                "default['db']['password'] = '***'",
            ),
            ("ENV API_TOKEN hush", "ENV API_TOKEN ***"),
            (
                "AWS_SECRET_ACCESS_KEY=/hush+1 aws s3 ls",
                "AWS_SECRET_ACCESS_KEY=*** aws s3 ls",
            ),
        ] {
            assert_eq!(masked(line, &super::find(line)), shown);
        }
    }

    #[test]
    fn references_are_not() {
        for line in [
            "TOKEN=$(cat /a) PWD=here bypass=1 job",
            "mysql -p db -p$PW -p\"${PW}\"",
            "password: \"{{ vault_password }}\"",
            "job --token /etc/job/token --no-password db",
            "sshpass -f /etc/a ssh -p 22 host",
            "artisan webhook:send && rake app:token:prune",
        ] {
            assert!(super::find(line).is_empty(), "{line}");
        }
    }
}
