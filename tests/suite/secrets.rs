//! A canary that is secret by its origin or its place shows in no command and no format.

use crate::support::*;

/// Its `%` draws a finding that cuts it, and a fix that edits it.
const CANARY: &str = "Tango7Bravo%Kilo9Zulu";
const PIECES: [&str; 2] = ["Tango7", "Kilo9"];

const COMMANDS: [&str; 20] = [
    "check -v",
    "check --format short",
    "check --format json",
    "check --format sarif",
    "check --format github --min-severity note",
    "check --format gitlab",
    "check --format junit",
    "check --format runbook",
    "check --diff --unsafe-fixes --profile strict",
    "list -v",
    "list --format json",
    "review -v",
    "review --format html",
    "review --format json",
    "diff empty . --format pretty -v",
    "diff empty . --format markdown",
    "diff empty . --format json",
    "fleet --spread",
    "simulate --format json",
    "history --log syslog",
];

type Files = Vec<(&'static str, String)>;

fn crontab(line: &str) -> Files {
    vec![("cron.d/job", format!("{line}\n"))]
}

fn ansible(variables: &str, task: &str) -> Files {
    vec![("site.yml", playbook(variables, task))]
}

fn puppet(code: &str) -> Files {
    vec![("manifests/site.pp", code.into())]
}

fn helm(values: &str, container: &str) -> Files {
    chart(
        values,
        &cronjob_named("a", "schedule: '* 3 * * *'", container),
    )
}

fn projects() -> Vec<Files> {
    let task = "- cron: {name: a, hour: '3', job: '/bin/sync {{ login }}'}";
    let resource = "cron { a: hour => 3, command => \"/bin/sync ${login}\" }";
    let recipe = "cron 'a' do\n  hour '3'\n  command '/bin/sync SECRET'\n  sensitive true\nend\n";
    let state = "sync:\n  cron.present:\n    - name: /bin/sync {{ pillar['db']['password'] }}\n    - hour: 3\n";
    let terraform = "variable \"login\" {\n  sensitive = true\n  default = \"SECRET\"\n}\n\
                     resource \"google_cloud_scheduler_job\" \"a\" {\n  schedule = \"1 3 * * ${var.login}\"\n}\n";
    vec![
        crontab("* 3 * * * root mysqldump -uroot -pSECRET db > /srv/dump"),
        crontab(
            "DB_PASSWORD=SECRET\n* 3 * * * root curl -H 'Authorization: token SECRET' https://example.org",
        ),
        crontab("* 3 * * * root curl https://example.org/run?token=SECRET&all=1"),
        vec![
            ("a.timer", TIMER.into()),
            (
                "a.service",
                "[Service]\nExecStart=/usr/bin/mysql \\\n  -pSECRET\n".into(),
            ),
        ],
        vec![(
            "job.yaml",
            cronjob_named(
                "a",
                "schedule: '* 3 * * *'",
                "args:\n  - --password\n  - SECRET",
            ),
        )],
        helm(
            "db:\n  password: SECRET\n",
            "command: [sync, '{{ .Values.db.password }}']",
        ),
        helm(
            "secrets:\n  db: SECRET\n",
            "command: [sh, -c, 'sync {{ .Values.secrets.db }} \"']",
        ),
        helm(
            "login: SECRET\n",
            "command: [mysqldump, '-p{{ .Values.login }}']",
        ),
        ansible("login: SECRET", &format!("{task}\n  no_log: true")),
        ansible(
            "kept: SECRET\nldap_password: '{{ kept }}'\nlogin: '{{ ldap_password | trim }}'",
            task,
        ),
        ansible("login: \"{{ api_token | default('SECRET') }}\"", task),
        ansible(
            "login: SECRET",
            "- cron: {name: a, hour: '3', job: 'mysqldump -p{{ login }}'}",
        ),
        puppet(&format!("$login = Sensitive('SECRET').unwrap\n{resource}")),
        puppet(&format!(
            "class job(Sensitive[String] $login = 'SECRET') {{\n{resource}\n}}"
        )),
        vec![
            ("app/metadata.rb", "name 'app'\n".into()),
            ("app/recipes/default.rb", recipe.into()),
        ],
        vec![
            ("salt/job.sls", state.into()),
            ("pillar/db.sls", "db:\n  password: SECRET\n".into()),
        ],
        vec![("main.tf", terraform.into())],
        vec![(
            "Dockerfile",
            dockerfile(
                "ENV API_TOKEN SECRET\nRUN echo \"* 3 * * * root /a $API_TOKEN\" > /etc/cron.d/a",
            ),
        )],
    ]
}

fn with_canary(files: &Files) -> Tree {
    let tree = Tree::of(
        files
            .iter()
            .map(|(path, text)| (path, text.replace("SECRET", CANARY))),
    );
    tree.write("empty/.keep", "");
    tree.write(
        "syslog",
        "Sep 30 03:00:01 web CRON[1]: (root) CMD (mysql -pTango7Bravo)\n",
    );
    tree
}

#[test]
fn no_command_shows_a_secret() {
    let mut leaks = Vec::new();
    for files in projects() {
        let tree = with_canary(&files);
        assert!(
            !items(&tree.json("")["jobs"]).is_empty(),
            "no job in {files:?}"
        );
        for command in COMMANDS {
            let answer = tree.run(command);
            assert!(answer.status < 2, "{command}: {answer:?}");
            let mut lines = answer.out.lines().chain(answer.err.lines());
            if let Some(line) = lines.find(|line| PIECES.iter().any(|piece| line.contains(piece))) {
                leaks.push(format!("{command} on {files:?}:\n    {line:.300}"));
            }
        }
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

#[test]
fn what_is_worked_out_from_a_secret_is_one_too() {
    let tree = with_canary(&helm(
        "token: SECRET\nuser: ann\n",
        "command: [a, '{{ .Values.token | b64enc }}', '{{ .Values.user }}']",
    ));
    assert_eq!(column(&tree.json("")["jobs"], "command"), ["a *** ann"]);
}

#[test]
fn a_changed_secret_is_a_change_that_does_not_show() {
    let line = |password: &str| format!("17 4 * * * root mysqldump -p{password} db\n");
    let tree = Tree::of([
        ("old/cron.d/a", line("first1")),
        ("new/cron.d/a", line("second2")),
    ]);
    let answer = tree.run("diff old new");
    assert!(
        answer.out.contains("Changed")
            && !answer.out.contains("first1")
            && !answer.out.contains("second2")
    );
}

#[test]
fn a_fix_and_a_patch_file_keep_the_secret_itself() {
    let tree = with_canary(&crontab("17 4 * * * root mysqldump -pSECRET db"));
    tree.run("--diff --unsafe-fixes -o fix.patch");
    tree.run("--fix --unsafe-fixes");
    let mended = r"mysqldump -pTango7Bravo\%Kilo9Zulu db";
    assert!(tree.read("fix.patch").contains(mended) && tree.read("cron.d/job").contains(mended));
}

#[test]
fn no_piece_of_a_secret_becomes_a_jobs_name() {
    let tree = Tree::of([
        (
            "site.yml",
            &*playbook(
                "hook_token: https://hunter2xyz.example/a",
                "- template: {src: a.j2, dest: /etc/cron.d/a}",
            ),
        ),
        (
            "templates/a.j2",
            "7 4 * * * root curl {{ hook_token }}\n9 4 * * * root /opt/b\n",
        ),
    ]);
    assert_eq!(column(&tree.json("list")["jobs"], "name"), ["curl", "b"]);
}
