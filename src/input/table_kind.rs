//! Tells a crontab with a user column from one without, by the words that follow the schedule.

use crate::model::TableKind;
use std::sync::LazyLock;

pub fn is_known_account(word: &str) -> bool {
    matches!(
        word,
        "root"
            | "www-data"
            | "apache"
            | "nginx"
            | "postgres"
            | "nobody"
            | "daemon"
            | "list"
            | "news"
            | "munin"
            | "ubuntu"
            | "ec2-user"
            | "deploy"
            | "www"
            | "jenkins"
            | "smmsp"
            | "logcheck"
            | "amavis"
            | "clamav"
            | "zabbix"
            | "nagios"
    )
}

pub fn is_common_command(word: &str) -> bool {
    const COMMANDS: &str = "cd test [ if for while sh bash zsh env exec command export source . sleep echo printf \
                            date find rm mv cp cat touch mkdir chmod chown tar gzip rsync curl wget php python \
                            python2 python3 perl ruby node java docker podman kubectl flock timeout nice ionice nohup \
                            sudo su run-parts systemctl service logger chronic cronic run-one certbot make npm yarn \
                            bundle rake drush wp ssh scp restic borg rclone pg_dump mysqldump psql logrotate umask \
                            true time cronlint kill pkill killall pgrep ps grep sed awk aws apt-get apt dnf yum \
                            reboot shutdown sync ls df du lock-wrapper run-with-lockfile s6-setuidgid \
                            docker-compose podman-compose composer poetry pipenv conda pm2 lxc incus";
    static KNOWN: LazyLock<foldhash::HashSet<&str>> = LazyLock::new(|| COMMANDS.split(' ').collect());
    KNOWN.contains(word)
}

pub fn could_be_account(word: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    word.bytes().all(allowed)
        && word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && ![".sh", ".py", ".pl", ".php"].iter().any(|suffix| word.ends_with(suffix))
}

/// What the first two words after the schedule suggest.
pub fn suggested(first: &str, second: &str) -> Option<TableKind> {
    if is_known_account(first) {
        Some(TableKind::System)
    } else if !could_be_account(first)
        || second.is_empty()
        || second.starts_with(['-', '>', '<', '|', '&', ';'])
        || second.starts_with("2>")
        || is_common_command(first)
    {
        Some(TableKind::User)
    } else {
        (second.starts_with(['/', '(', '$', '~'])
            || crate::syntax::shell::is_assignment(second)
            || is_common_command(second))
        .then_some(TableKind::System)
    }
}
