//! The language server, as an editor speaks to it.

use crate::support::*;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

struct Editor {
    tree: Tree,
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Editor {
    fn of(tree: Tree) -> Editor {
        let mut server = program(tree.root())
            .arg("server")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut editor = Editor {
            tree,
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
        };
        editor.ask("initialize", json!({ "capabilities": {} }));
        editor.send(Notification::new("initialized".into(), json!({})).into());
        editor
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| json!(Message::read(&mut self.replies).unwrap().unwrap()))
            .find(is_wanted)
            .unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(Request::new(1.into(), method.into(), params).into());
        self.receive(|message| message["id"] == 1)
    }

    fn uri(&self, path: &str) -> String {
        format!("file://{}", self.tree.path(path).display()).replace(' ', "%20")
    }

    fn at(&mut self, method: &str, path: &str, line: u32, character: u32) -> Value {
        let position = json!({ "line": line, "character": character });
        let range = json!({ "start": { "line": line, "character": 0 }, "end": position });
        self.ask(
            &format!("textDocument/{method}"),
            json!({ "textDocument": { "uri": self.uri(path) }, "position": position, "range": range }),
        )["result"]
            .take()
    }

    /// Puts unsaved text in a document, and returns the diagnostics of `watched` that follow.
    fn write(&mut self, path: &str, text: &str, watched: &str) -> Value {
        let params = json!({ "textDocument": { "uri": self.uri(path) }, "contentChanges": [{ "text": text }] });
        self.send(Notification::new("textDocument/didChange".into(), params).into());
        let uri = self.uri(watched);
        let published =
            self.receive(|message| message["params"]["uri"] == uri)["params"]["diagnostics"].take();
        self.ask("flush", json!({}));
        items(&published)
            .iter()
            .filter(|diagnostic| diagnostic["severity"] != 3)
            .cloned()
            .collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server
            .kill()
            .and_then(|()| self.server.wait())
            .unwrap();
    }
}

#[test]
fn unsaved_text_gets_diagnostics_words_fixes_and_its_script() {
    let mut editor = Editor::of(Tree::of([
        (".git/HEAD", ""),
        ("my jobs/crontab", ""),
        ("srv/bin/save", "#!/bin/sh\n"),
    ]));
    let path = "my jobs/crontab";
    let line = "17 4 * * * /bin/echo 😀 $(date +%F)\n5 5 * * * /srv/bin/save\n";
    assert_eq!(
        editor.write(path, line, path)[0]["range"]["start"],
        json!({ "line": 0, "character": 32 })
    );
    assert!(text(&editor.at("hover", path, 0, 1)["contents"]["value"]).contains("04:17"));
    assert_eq!(
        editor.at("inlayHint", path, 1, 99)[0]["label"],
        "at 05:05 every day"
    );
    assert_eq!(
        editor.at("definition", path, 1, 14)[0]["uri"],
        editor.uri("srv/bin/save")
    );
    let actions = editor.at("codeAction", path, 0, 33);
    let uri = editor.uri(path);
    let texts = Vec::from_iter(
        items(&actions)
            .iter()
            .map(|action| text(&action["edit"]["changes"][&uri][0]["newText"])),
    );
    assert!(
        texts[0].starts_with('\\') && texts[1] == "# cronlint: ignore[unescaped-percent]\n",
        "{texts:?}"
    );
    assert_eq!(
        editor.ask("textDocument/unheardOf", json!(null))["error"]["code"],
        -32_601
    );
}

#[test]
fn values_update_the_jobs_that_they_feed_and_a_new_configuration_is_read() {
    let template = cronjob("schedule: {{ .Values.at | quote }}");
    let mut editor = Editor::of(Tree::of([
        ("Chart.yaml", "name: c\n"),
        ("values.yaml", "at: 7 4 * * *\n"),
        ("templates/job.yaml", &template),
    ]));
    assert_eq!(
        editor.write("templates/job.yaml", &template, "templates/job.yaml"),
        json!([])
    );
    assert_eq!(
        editor.at("definition", "templates/job.yaml", 5, 20)[0]["uri"],
        editor.uri("values.yaml")
    );
    assert_eq!(
        column(
            &editor.write("values.yaml", "at: '* 4 * * *'\n", "templates/job.yaml"),
            "code"
        ),
        ["wildcard-minute"]
    );
    editor.write("values.yaml", "at: [{{ broken", "values.yaml");
    editor
        .tree
        .write("cronlint.toml", "[rules]\nwildcard-minute = 'off'\n");
    assert_eq!(
        editor.write("values.yaml", "at: '* 4 * * *'\n", "values.yaml"),
        json!([])
    );
}

#[test]
fn an_edit_renews_what_was_made_from_its_file_and_keeps_the_rest() {
    let template = |minute: u8| format!("{minute} 4 * * * root /bin/report {{{{ name }}}}\n");
    let map = |minute: u8| {
        format!("kind: ConfigMap\ndata:\n  crontab: |\n    {minute} 4 * * * /bin/sweep\n")
    };
    let first = "cron.d/report.j2";
    let second = "map.yaml";
    let mut editor = Editor::of(Tree::of([
        (".git/HEAD", String::new()),
        (first, template(7)),
        (second, map(7)),
    ]));
    let mut faults =
        |path: &str, text: String, watched: &str| items(&editor.write(path, &text, watched)).len();
    assert_eq!(
        [
            faults(first, template(7), first),
            faults(second, map(7), second)
        ],
        [0, 0]
    );
    assert_eq!(
        [
            faults(first, template(61), first),
            faults(second, map(61), second)
        ],
        [1, 1]
    );
    assert_eq!(
        [
            faults(first, template(7), second),
            faults(second, map(7), second)
        ],
        [1, 0]
    );
}

#[test]
fn a_malformed_message_gets_an_error_and_the_next_one_an_answer() {
    let mut editor = Editor::of(Tree::of([("crontab", "")]));
    std::io::Write::write_all(
        editor.server.stdin.as_mut().unwrap(),
        b"Content-Length: 5\r\n\r\n{nope",
    )
    .unwrap();
    // Its id is null, which `Message` cannot hold.
    let refusal = Message::read(&mut editor.replies).unwrap_err();
    assert!(refusal.to_string().contains("malformed"), "{refusal}");
    assert_eq!(
        editor.write("crontab", FRIDAY_13TH, "crontab")[0]["code"],
        "day-rule-or"
    );
}

#[test]
fn an_ignore_comment_stays_out_of_a_folded_command() {
    let tasks = "- cron:\n    name: a\n    minute: 1\n    job: >\n      /bin/dump\n      --to /x/$(date +%F)";
    let mut editor = Editor::of(Tree::of([("site.yml", "")]));
    editor.write("site.yml", &playbook("", tasks), "site.yml");
    let actions = editor.at("codeAction", "site.yml", 7, 30);
    let ignore = items(&actions)
        .iter()
        .find(|action| text(&action["title"]).starts_with("Ignore"))
        .unwrap();
    assert_eq!(
        ignore["edit"]["changes"][editor.uri("site.yml")][0]["range"]["start"]["line"],
        2
    );
}

#[test]
fn neither_a_diagnostic_nor_a_hover_shows_a_secret() {
    let mut editor = Editor::of(Tree::of([("crontab", "")]));
    let diagnostics = editor.write(
        "crontab",
        "17 4 * * * mysqldump -pTango7%Bravo db\n",
        "crontab",
    );
    let said = format!("{diagnostics} {}", editor.at("hover", "crontab", 0, 1));
    assert!(
        said.contains("unescaped-percent") && said.contains("04:17") && !said.contains("Tango7"),
        "{said}"
    );
}
