//! The files of a git revision, read with the `git` program. Neither the work tree nor the index is touched.

use super::error::{Error, Result};
use super::{DirectoryLink, Entry, Listing, Store, disk, path};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};

struct Blob {
    path: String,
    mode: u32,
    name: String,
}

fn git(top: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command
        .args(["-C", top, "-c", "core.fsmonitor=false"])
        .args(arguments)
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1");
    command.stdin(Stdio::null()).stderr(Stdio::null());
    command
}

fn failed(cause: std::io::Error) -> Error {
    Error::new("git", format!("cannot run git: {cause}"))
}

fn answer(top: &str, arguments: &[&str]) -> Result<Option<String>> {
    let done = git(top, arguments).output().map_err(failed)?;
    Ok(done.status.success().then(|| {
        String::from_utf8_lossy(&done.stdout)
            .trim_end_matches('\n')
            .into()
    }))
}

fn blobs(top: &str, revision: &str) -> Result<Vec<Blob>> {
    let Some(tree) = answer(
        top,
        &[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{tree}}"),
        ],
    )?
    else {
        let is_shallow = answer(top, &["rev-parse", "--is-shallow-repository"])?
            .is_some_and(|said| said == "true");
        let help = if is_shallow {
            "this clone is shallow: fetch that revision, or check out with `fetch-depth: 0`"
        } else {
            "name a commit, a branch or a tag, such as `origin/main`"
        };
        return Err(Error::new(
            "git",
            format!("git does not know the revision `{revision}`"),
        )
        .with_help(help.to_owned()));
    };
    let rows = answer(top, &["ls-tree", "-rzl", "--full-tree", &tree])?
        .ok_or_else(|| Error::new("git", format!("git cannot list `{revision}`")))?;
    let blob = |row: &str| {
        let (facts, name) = row.split_once('\t')?;
        let [mode, "blob", object, size] = Vec::from_iter(facts.split_whitespace())[..] else {
            return None;
        };
        let is_readable = size.parse::<u64>().is_ok_and(|size| size <= disk::LARGEST);
        Some(Blob {
            path: format!("{top}/{name}"),
            mode: u32::from_str_radix(mode, 8).ok()?,
            name: object.into(),
        })
        .filter(|_| is_readable)
    };
    Ok(rows.split('\0').filter_map(blob).collect())
}

fn contents(top: &str, blobs: &[Blob]) -> std::io::Result<Vec<Vec<u8>>> {
    let mut child = git(top, &["cat-file", "--batch"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (Some(mut requests), Some(replies)) = (child.stdin.take(), child.stdout.take()) else {
        return Ok(Vec::new());
    };
    let names = String::from_iter(blobs.iter().flat_map(|blob| [blob.name.as_str(), "\n"]));
    let asking = std::thread::spawn(move || requests.write_all(names.as_bytes()));
    let mut replies = BufReader::new(replies);
    let next = |_| {
        let mut header = String::new();
        replies.read_line(&mut header)?;
        let size: usize = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse().ok())
            .ok_or_else(|| std::io::Error::other("an object is missing from this clone"))?;
        let mut bytes = vec![0; size + 1];
        replies.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    };
    let all = blobs.iter().map(next).collect();
    drop(replies);
    let _ = (asking.join(), child.wait());
    all
}

/// Adds the files that `revision` has in the repository at `top`, under the paths that they have in its work tree.
pub fn list(
    top: &str,
    revision: &str,
    is_wanted: impl Fn(&str) -> bool,
    listing: &mut Listing,
) -> Result<()> {
    const LINK: u32 = 0o120_000;
    let mut blobs = blobs(top, revision)?;
    blobs.retain(|blob| is_wanted(&blob.path));
    let contents = Vec::from_iter(
        contents(top, &blobs)
            .map_err(failed)?
            .into_iter()
            .map(std::sync::Arc::<[u8]>::from),
    );
    let by_path =
        foldhash::HashMap::from_iter(blobs.iter().map(|blob| blob.path.as_str()).zip(&contents));
    for (blob, bytes) in blobs.iter().zip(&contents) {
        let link = (blob.mode == LINK)
            .then(|| path::join(path::parent(&blob.path), &String::from_utf8_lossy(bytes)));
        match link
            .as_deref()
            .map_or(Some(&bytes), |target| by_path.get(target))
        {
            Some(bytes) => listing.entries.push(Entry {
                path: blob.path.clone(),
                project: top.len(),
                store: Store::Memory((*bytes).clone(), Some(blob.mode & 0o777)),
                link,
            }),
            None => listing
                .directory_links
                .extend(link.map(|target| DirectoryLink {
                    path: blob.path.clone(),
                    project: top.len(),
                    target,
                })),
        }
    }
    Ok(())
}
