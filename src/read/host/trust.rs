//! The owners, modes and links that make a daemon ignore a crontab.

use crate::model::{Context, Input, Place, Stat};
use crate::schedule::daemon::{Daemon, Trust};

/// What is wrong with the file, and the command that mends it. `owner` is the user whose table it is.
pub fn fault(
    context: Context,
    input: &Input,
    owner: Option<&str>,
    daemon: &Daemon,
) -> Option<(String, &'static str)> {
    if input.kind.is_in(Place::Elsewhere) {
        return None;
    }
    let stat = input.stat?;
    let host = context.host_of(input.file);
    let root = host
        .and_then(|host| host.stat("/etc").ok()?)
        .map_or(0, |etc| etc.uid);
    let user = owner.map(|name| {
        host.and_then(|host| host.account(name))
            .map_or(stat.uid, |account| account.uid)
    });
    judge(daemon.trust, stat, root, user)
}

/// `root` is the owner of `/etc`, who stands for root in an image that an ordinary user unpacked.
fn judge(trust: Trust, stat: Stat, root: u32, user: Option<u32>) -> Option<(String, &'static str)> {
    let is_root = |uid| uid == 0 || uid == root;
    let mode = format!("its mode is {:04o}", stat.mode);
    match (trust, user) {
        (Trust::Unrecorded, _) => None,
        _ if !is_root(stat.uid) && (trust == Trust::RootOwnsAll || user != Some(stat.uid)) => {
            Some(("it does not belong to root".into(), "chown root"))
        }
        (Trust::RootOwnsAll, _) => None,
        (Trust::Debian, Some(_)) if stat.mode != 0o600 => Some((mode, "chmod 600")),
        (Trust::Debian, None) if stat.mode & 0o022 != 0 => Some((mode, "chmod 644")),
        (Trust::Cronie, _) if stat.mode & 0o533 != 0o400 => Some((
            mode,
            if user.is_some() {
                "chmod 600"
            } else {
                "chmod 644"
            },
        )),
        (Trust::Debian, Some(_)) if stat.link_uid.is_some() => {
            Some(("it is a symbolic link".into(), ""))
        }
        (Trust::Debian, None) if stat.link_uid.is_some_and(|uid| !is_root(uid)) => {
            Some(("the link does not belong to root".into(), "chown -h root"))
        }
        _ if stat.links > 1 && (trust == Trust::Debian || user.is_some()) => {
            Some(("it has a second hard link".into(), ""))
        }
        _ => None,
    }
}
