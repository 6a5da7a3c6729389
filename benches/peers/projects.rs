//! Generated repositories. Each is made of services, and a service has one job among files that hold none.

use crate::write;
use std::path::Path;

/// In paths and texts, `NAME` stands for the service and `MINUTE` and `HOUR` for its time.
pub struct Tool {
    pub name: &'static str,
    /// The first file holds the time.
    files: &'static [(&'static str, &'static str)],
}

const CRONJOB: &str = "\
apiVersion: batch/v1
kind: CronJob
metadata:
  name: NAME
spec:
  schedule: '5 5 * * *'
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: main, image: 'example/NAME:1'}]
";

const CHART_TEMPLATE: &str = "\
{{- range $name, $job := .Values.jobs }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include \"fullname\" $ }}-{{ $name }}
spec:
  schedule: {{ $job.schedule | quote }}
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            {{- toYaml $job.containers | nindent 12 }}
{{- end }}
";

pub const HELM: Tool = Tool {
    name: "Helm",
    files: &[
        (
            "charts/NAME/values.yaml",
            "jobs:\n  sync:\n    schedule: 'MINUTE HOUR * * *'\n    containers: [{name: main, image: 'example/NAME:1'}]\n",
        ),
        (
            "charts/NAME/Chart.yaml",
            "apiVersion: v2\nname: NAME\nversion: 1.0.0\n",
        ),
        (
            "charts/NAME/templates/_helpers.tpl",
            "{{- define \"fullname\" }}{{ .Chart.Name | trunc 40 | trimSuffix \"-\" }}{{ end }}\n",
        ),
        ("charts/NAME/templates/jobs.yaml", CHART_TEMPLATE),
    ],
};

const KUSTOMIZE: Tool = Tool {
    name: "kustomize",
    files: &[
        (
            "apps/NAME/live/kustomization.yaml",
            "resources: [../base]\nnamePrefix: live-\npatches:\n  - target: {kind: CronJob}\n    patch: |\n      \
             - {op: replace, path: /spec/schedule, value: 'MINUTE HOUR * * *'}\n",
        ),
        (
            "apps/NAME/base/kustomization.yaml",
            "resources: [job.yaml]\n",
        ),
        ("apps/NAME/base/job.yaml", CRONJOB),
    ],
};

const TERRAFORM: Tool = Tool {
    name: "Terraform",
    files: &[
        (
            "stacks/NAME/main.tf",
            "module \"jobs\" {\n  source = \"../../modules/rules\"\n  times = { NAME = \"MINUTE HOUR\" }\n}\n",
        ),
        (
            "modules/rules/main.tf",
            "variable \"times\" {}\nresource \"aws_cloudwatch_event_rule\" \"job\" {\n  for_each = var.times\n  \
             name = each.key\n  schedule_expression = \"cron(${each.value} * * ? *)\"\n}\n",
        ),
    ],
};

const ANSIBLE: Tool = Tool {
    name: "Ansible",
    files: &[
        ("roles/NAME/defaults/main.yml", "NAME_time: 'MINUTE HOUR'\n"),
        (
            "roles/NAME/tasks/main.yml",
            "- template: {src: job.j2, dest: /etc/cron.d/NAME, mode: '0644'}\n",
        ),
        (
            "roles/NAME/templates/job.j2",
            "{{ NAME_time }} * * * {{ NAME_user | default('root') }} /opt/NAME/sync\n",
        ),
        ("playbooks/NAME.yml", "- hosts: NAME\n  roles: [NAME]\n"),
    ],
};

const PUPPET: Tool = Tool {
    name: "Puppet",
    files: &[
        (
            "modules/NAME/manifests/init.pp",
            "class NAME (Integer $hour = HOUR) {\n  site::daily { 'NAME': minute => MINUTE, hour => $hour }\n}\n",
        ),
        (
            "modules/site/manifests/daily.pp",
            "define site::daily ($minute, $hour) {\n  \
             cron { $title: command => \"/opt/${title}/sync\", minute => $minute, hour => $hour }\n}\n",
        ),
    ],
};

const CHEF: Tool = Tool {
    name: "Chef",
    files: &[
        (
            "cookbooks/NAME/attributes/default.rb",
            "default[:NAME][:minute] = 'MINUTE'\ndefault[:NAME][:hour] = 'HOUR'\n",
        ),
        ("cookbooks/NAME/metadata.rb", "name 'NAME'\n"),
        (
            "cookbooks/NAME/recipes/default.rb",
            "cron_d 'NAME' do\n  minute node[:NAME][:minute]\n  hour node[:NAME][:hour]\n  command '/opt/NAME/sync'\nend\n",
        ),
    ],
};

const SALT: Tool = Tool {
    name: "Salt",
    files: &[(
        "salt/NAME/init.sls",
        "/opt/NAME/sync:\n  cron.present:\n    - minute: MINUTE\n    - hour: {{ salt['pillar.get']('NAME:hour', HOUR) }}\n",
    )],
};

const IMAGES: Tool = Tool {
    name: "Dockerfile",
    files: &[
        ("images/NAME/job", "MINUTE HOUR * * * root /opt/sync\n"),
        (
            "images/NAME/sync",
            "#!/bin/sh\nrsync -a /srv/NAME /backup\n",
        ),
        (
            "images/NAME/Dockerfile",
            "FROM debian:12\nRUN apt-get install -y cron rsync\nCOPY job /etc/cron.d/NAME\n\
             COPY --chmod=755 sync /opt/sync\nCMD [\"cron\", \"-f\"]\n",
        ),
    ],
};

pub const TOOLS: [Tool; 8] = [
    HELM, KUSTOMIZE, TERRAFORM, ANSIBLE, PUPPET, CHEF, SALT, IMAGES,
];

/// A file that no job depends on.
pub const PLAIN_FILE: &str = "docs/service0/page0.md";

impl Tool {
    /// The path and text of each file of one service.
    pub fn service(&self, number: usize) -> impl Iterator<Item = (String, String)> {
        let fill = move |text: &str| {
            let text = text.replace("NAME", &format!("service{number}"));
            text.replace("MINUTE", &(number % 60).to_string())
                .replace("HOUR", &(4 + number / 60 % 20).to_string())
        };
        self.files
            .iter()
            .map(move |(path, text)| (fill(path), fill(text)))
    }

    pub fn generate(&self, root: &Path, services: usize) {
        let prose =
            "A page that explains how the service is run and who looks after it.\n".repeat(60);
        write(root, ".git/HEAD", "ref: refs/heads/main\n");
        for number in 0..services {
            self.service(number)
                .for_each(|(path, text)| write(root, &path, &text));
            (0..10).for_each(|page| {
                write(root, &format!("docs/service{number}/page{page}.md"), &prose)
            });
        }
    }
}
