//! What each command of a script does to the files, and what it prints.

use super::expansion::{echo, printf};
use super::{Content, File, Setup, Step};
use crate::model::{Launch, Place, Role, Trait, Word};
use crate::read::deploy::declared::{FileSpec, is_surely_directory};
use crate::schedule::daemon::Shell;
use crate::text::{Reason, Traced, path};

/// Programs that start what their own configuration names.
const SUPERVISORS: [&str; 12] = [
    "supervisord",
    "init",
    "my_init",
    "systemd",
    "runsvdir",
    "s6-svscan",
    "openrc",
    "monit",
    "honcho",
    "foreman",
    "forego",
    "eval",
];

/// A mode as `chmod` takes it, applied to the present one. `None` where the result is not known.
fn changed_mode(mode: Option<u32>, change: &str) -> Option<u32> {
    u32::from_str_radix(change, 8).ok().or_else(|| {
        if change.contains([',', '=']) {
            return None;
        }
        let (who, rights) = change.split_once(['+', '-'])?;
        let bits = |letters: &str, table: &[(char, u32)]| {
            table
                .iter()
                .filter(|(letter, _)| letters.contains(*letter))
                .map(|(_, bits)| bits)
                .sum::<u32>()
        };
        let classes = Some(bits(who, &[('u', 0o700), ('g', 0o070), ('o', 0o007)]))
            .filter(|classes| *classes > 0)
            .unwrap_or(0o777);
        let chosen = classes & bits(rights, &[('r', 0o444), ('w', 0o222), ('x', 0o111)]);
        Some(if change.contains('+') {
            mode.unwrap_or(0o644) | chosen
        } else {
            mode? & !chosen
        })
    })
}

impl Setup<'_, '_> {
    /// Returns what the command prints, if that is known.
    pub(super) fn perform(&mut self, step: &Step, piped: Option<Traced>) -> Option<Traced> {
        let call = step.call;
        let arguments = Vec::from_iter(call.arguments().iter().map(|word| self.word(step, word)));
        let operands = Vec::from_iter(
            arguments
                .iter()
                .filter(|word| !word.as_str().starts_with('-'))
                .cloned(),
        );
        let has = |options: &[&str]| {
            arguments
                .iter()
                .any(|word| options.contains(&word.as_str()))
        };
        let input = self.input(step).or(piped);
        // Whatever follows the daemon may keep the container alive.
        self.image.ends_after = None;
        match call.name {
            "" | "export" | "local" | "readonly" | "declare" if !has(&["-p"]) => self.assign(step),
            "echo" => {
                return Some(echo(
                    &arguments,
                    step.command.launch == Launch::Shell(Shell::Dash),
                ));
            }
            "printf" => return printf(&arguments, &mut self.budget),
            "cat" if operands.is_empty() => return input,
            "cat" => {
                let files = call
                    .arguments()
                    .iter()
                    .filter(|word| !word.raw().starts_with('-'));
                return files
                    .map(|word| self.read(step, word))
                    .collect::<Option<Vec<_>>>()
                    .map(|parts| Traced::join(&parts, &Traced::default()));
            }
            "grep" => return input.map(|text| self.tables.filter(step, &arguments, text)),
            "sort" | "uniq" => return input,
            "envsubst" => return input.map(|text| self.expand(&text, true)),
            "tee" => operands.iter().for_each(|name| {
                self.write(step, name.clone(), has(&["-a", "--append"]), input.clone())
            }),
            "crontab" if has(&["-l"]) => return Some(self.tables.list()),
            "crontab" if !has(&["-r", "-e"]) => self.crontab(step, &arguments, input),
            "cd" | "pushd" => {
                self.directory = operands
                    .first()
                    .map_or(String::new(), |name| self.absolute(name))
            }
            "cp" | "install"
                if let [.., from, to] = &arguments[..]
                    && from.as_str() == "/dev/stdin" =>
            {
                self.write(step, to.clone(), false, input)
            }
            "cp" | "mv" | "ln" | "install" => {
                self.offer_own_file(step, &arguments);
                self.copy(call.name, &arguments)
            }
            "rm" | "sed" | "dos2unix" | "chmod" | "chown" => {
                self.change(call.name, &arguments, &operands)
            }
            "apk" | "apt-get" | "apt" | "yum" | "dnf" | "microdnf" => self.packages.extend(
                operands
                    .iter()
                    .map(|name| name.as_str().into())
                    .chain([call.name.into()]),
            ),
            "printenv" | "env" | "export" | "declare" | "set" => {
                self.image.saves_environment |= call.operator() == "|" || !call.redirects.is_empty()
            }
            _ => self.start(step, &operands),
        }
        None
    }

    fn word(&mut self, step: &Step, word: &Word) -> Traced {
        self.expand(&step.script.part(word.raw()), false)
    }

    /// What a program reads from the file that a word names, or from its `<(...)`.
    fn read(&mut self, step: &Step, word: &Word) -> Option<Traced> {
        match word
            .raw()
            .strip_prefix("<(")
            .and_then(|rest| rest.strip_suffix(')'))
        {
            Some(inner) => self.printed_by(&step.script.part(inner)),
            None => {
                let name = self.word(step, word);
                self.sources.insert(self.absolute(&name));
                self.content(&name)
            }
        }
    }

    fn input(&mut self, step: &Step) -> Option<Traced> {
        let redirect = step
            .call
            .redirects
            .iter()
            .rfind(|redirect| redirect.operator.value.starts_with('<'))?;
        let target = self.word(step, &redirect.target);
        let is_quoted = redirect.target.raw().contains(['\'', '"', '\\']);
        match redirect
            .document
            .map(|document| step.script.part(document.value))
        {
            Some(document) => Some(if is_quoted {
                document.quoted_as(crate::text::Quoting::Block)
            } else {
                self.expand(&document, true)
            }),
            None if redirect.operator.value == "<<<" => Some(target.between("", "\n")),
            None => self.read(step, &redirect.target),
        }
    }

    fn assign(&mut self, step: &Step) {
        for (name, value) in step.call.words.iter().filter_map(Word::assignment) {
            let value = self.expand(&step.script.part(value.value), false);
            // What a branch may change is no longer known, unless the script names it only there.
            if step.is_conditional && self.variables.contains_key(name) {
                self.variables.insert(
                    name.into(),
                    crate::lang::Value::unknown(
                        name,
                        Reason::Other("a condition in the script decides it"),
                        value.span(),
                    )
                    .text(),
                )
            } else {
                self.variables.insert(name.into(), value)
            };
        }
    }

    /// What the file holds is not known, but nothing of an earlier start is left in it.
    fn renew(&mut self, name: &Traced) {
        let spec = FileSpec {
            path: name.clone(),
            is_fragment: true,
            ..FileSpec::default()
        };
        self.put(File {
            spec,
            content: Content::Unknown,
            declared: Default::default(),
            is_fresh: true,
        });
    }

    fn copy(&mut self, program: &str, arguments: &[Traced]) {
        let value_of = |option: &str| {
            arguments
                .windows(2)
                .find(|pair| pair[0].as_str() == option)
                .map(|pair| pair[1].as_str())
        };
        let [.., from, to] = arguments else { return };
        let into_directory = is_surely_directory(to.as_str());
        let copies = Vec::from_iter(
            self.matching(from, false)
                .map(|(own, file)| (own.clone(), file.clone())),
        );
        if copies.is_empty()
            && !into_directory
            && self.is_starting
            && self.drafts.kind_at(to).is_some()
        {
            self.renew(to);
        }
        for (own, mut file) in copies {
            self.sources.insert(own.clone());
            file.spec.path = if into_directory {
                to.between("", &format!("/{}", path::name(&own)))
            } else {
                to.clone()
            };
            if program == "install" {
                file.spec.mode = changed_mode(None, value_of("-m").unwrap_or("755"));
            } else if program == "mv" {
                self.files.remove(&own);
            }
            file.spec.owner = if program == "mv" {
                file.spec.owner
            } else {
                self.user.clone()
            };
            if !self.budget.steps(10) || file.text().is_some_and(|text| !self.budget.copy(text)) {
                break;
            }
            self.put(File {
                is_fresh: self.is_starting,
                ..file
            });
        }
    }

    fn change(&mut self, program: &str, arguments: &[Traced], operands: &[Traced]) {
        let has_option = |letters: &[char]| {
            arguments
                .iter()
                .any(|word| word.as_str().starts_with('-') && word.as_str().contains(letters))
        };
        let setting = operands.first().map_or("", Traced::as_str);
        let is_starting = self.is_starting;
        self.image.clears_reboot_marker |= operands
            .iter()
            .any(|name| name.as_str().contains("run/crond."));
        self.image.is_setuid |= program == "chmod"
            && (setting.contains('s') || (setting.len() == 4 && !setting.starts_with('0')));
        let is_recursive = has_option(&['R', 'r']);
        let mut removed = Vec::new();
        if program == "sed" && !has_option(&['i']) {
            let inputs = Vec::from_iter(operands.iter().map(|name| self.absolute(name)));
            self.sources.extend(inputs);
            return;
        }
        for name in operands {
            let table = self.content(name);
            for (own, file) in self.matching(name, is_recursive) {
                match program {
                    "rm" => removed.push(own.clone()),
                    "chmod" => file.spec.mode = changed_mode(file.spec.mode, setting),
                    "chown" => {
                        file.spec.owner = setting
                            .split([':', '.'])
                            .next()
                            .filter(|owner| !owner.is_empty())
                            .map(Into::into)
                    }
                    // Deleting lines and mending line ends leave the other jobs as they are.
                    _ if program == "dos2unix"
                        || setting.contains(r"\r")
                        || setting.ends_with("/d") =>
                    {
                        for text in table.iter() {
                            file.content = Content::Text(text.replace("\r", &Traced::default()))
                        }
                    }
                    _ => file.content = Content::Unknown,
                }
                file.is_fresh |= is_starting && program == "sed";
            }
            if is_starting
                && matches!(program, "rm" | "sed")
                && self.drafts.kind_at(name).is_some()
                && table.is_none()
            {
                self.renew(name);
            }
        }
        for own in removed {
            // A script that sets jobs up often has a branch that takes them down again.
            if !is_starting
                && self.user.is_none()
                && let Some(file) = self.files.remove(&own)
            {
                self.deploy(file);
            }
        }
    }

    /// Any other command: a daemon, a script of the image, or something that is not known.
    fn start(&mut self, step: &Step, operands: &[Traced]) {
        let call = step.call;
        let first = operands.first().map_or("", Traced::as_str);
        let Some(program) = call.program().map(|word| self.word(step, word)) else {
            return;
        };
        let is_by_service = matches!(call.name, "service" | "systemctl" | "rc-service")
            || program.as_str().starts_with("/etc/init.d/");
        // cronie has none of these options.
        let has_busybox_option = |word: &Word| {
            let letters = word.raw().strip_prefix('-').unwrap_or_default();
            !letters.starts_with('-') && letters.contains(['d', 'l', 'b', 'S', 'L'])
        };
        let is_busybox_crond =
            call.name == "crond" && call.arguments().iter().any(has_busybox_option);
        if call.name == "busybox" || is_busybox_crond {
            self.packages.push("busybox".into());
        }
        let names_daemon = |name: &str| matches!(name, "cron" | "crond");
        if let ("supercronic", Some(name)) = (call.name, operands.last()) {
            if let Some(table) = self.content(name) {
                self.install(
                    table,
                    Some(name),
                    None,
                    Place::Supercronic,
                    Default::default(),
                )
            }
            self.drafts.target.daemon = Some(&crate::schedule::dialect::SUPERCRONIC);
        }
        if names_daemon(call.name)
            || call.name == "supercronic"
            || ((is_by_service || call.name == "busybox")
                && operands.iter().any(|word| names_daemon(word.as_str())))
        {
            let slot = match () {
                _ if !self.is_starting => &mut self.image.build_start,
                _ if (is_by_service || call.name == "cron")
                    && self.sh == Shell::Ash
                    && !self.packages.iter().any(|name| name == "openrc") =>
                {
                    &mut self.image.foreign_start
                }
                _ => &mut self.image.daemon_start,
            };
            slot.get_or_insert(step.span());
            let has_option = |letters: &[char]| {
                call.arguments()
                    .iter()
                    .any(|word| word.raw().starts_with('-') && word.raw().contains(letters))
            };
            let is_open = call.arguments().iter().any(|word| word.literal().is_none());
            let stays = call.name == "supercronic" || is_open || has_option(&['f', 'n']);
            if self.is_starting && !step.is_conditional && (!stays || call.operator() == "&") {
                self.image.ends_after = Some(step.span());
            }
            self.image.has_debians_name |= call.name == "cron";
            self.image.daemon_keeps_path |= has_option(&['P']) || is_by_service;
            self.image.daemon_is_raised |= call.has_wrapper(Role::Switch);
        } else if let Some(script) = call.inline_script() {
            let script = self.word(step, script);
            let outer = self.user.clone();
            self.user = if call.is(Trait::Shell) {
                outer.clone()
            } else {
                Some(first.into()).filter(|user: &String| !user.contains(' '))
            };
            self.run(
                &script,
                if call.name == "sh" {
                    self.sh
                } else {
                    Shell::named(call.name)
                },
            );
            self.user = outer;
        } else {
            let is_argument = call.is(Trait::Shell) || matches!(call.name, "." | "source");
            self.run_file(
                if is_argument {
                    operands.first().unwrap_or(&program)
                } else {
                    &program
                },
                is_argument,
                call.is(Trait::Interpreter),
            );
            self.is_opaque |= self.is_starting && SUPERVISORS.contains(&call.name);
        }
    }

    fn run_file(&mut self, name: &Traced, is_shell: bool, is_interpreter: bool) {
        let on_path = || {
            ["/usr/local/bin/", "/usr/bin/", "/bin/"].map(|directory| name.between(directory, ""))
        };
        let text = self
            .content(name)
            .or_else(|| on_path().iter().find_map(|name| self.content(name)));
        let shebang = text
            .as_ref()
            .and_then(|text| text.as_str().lines().next()?.strip_prefix("#!"))
            .unwrap_or_default();
        let is_script = is_shell || shebang.trim_end().ends_with("sh") || shebang.contains("sh ");
        match &text {
            Some(script) if is_script => self.run(
                script,
                if shebang.contains("bash") {
                    Shell::Bash
                } else {
                    Shell::Unknown
                },
            ),
            _ => {
                self.is_opaque |= self.is_starting
                    && (is_shell || (!is_interpreter && name.as_str().ends_with(".sh")))
            }
        }
    }
}
