//! The files of a git revision, read with the `git` program. Neither the work tree nor the index is touched.

use super::error::{Error, Result};
use super::{DirectoryLink, Entry, Listing, Store, disk, path};
use foldhash::HashMap;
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
        let [mode, _, object, size] = Vec::from_iter(facts.split_whitespace())[..] else {
            return None;
        };
        // An object without a size is a submodule, or is missing from the clone, which reading it will report.
        if size.parse::<u64>().is_ok_and(|size| size > disk::LARGEST) {
            return None;
        }
        Some(Blob {
            path: format!("{top}/{name}"),
            mode: u32::from_str_radix(mode, 8).ok()?,
            name: object.into(),
        })
    };
    Ok(rows.split('\0').filter_map(blob).collect())
}

/// The object of each tracked file that is ignored or outside a sparse checkout, by its path.
fn out_of_sight(top: &str) -> Result<HashMap<String, String>> {
    let listed = |arguments: &[&str]| answer(top, arguments).map(Option::unwrap_or_default);
    let ignored = listed(&[
        "ls-files",
        "-zts",
        "--cached",
        "--ignored",
        "--exclude-standard",
    ])?;
    let all = listed(&["ls-files", "-zts"])?;
    let sparse = all.split('\0').filter(|row| row.starts_with("S "));
    let entry = |row: &str| {
        let (facts, name) = row.split_once('\t')?;
        Some((format!("{top}/{name}"), facts.split(' ').nth(2)?.to_owned()))
    };
    Ok(ignored
        .split('\0')
        .chain(sparse)
        .filter_map(entry)
        .collect())
}

/// A file that the work tree does not show has not been removed. It is left out of both sides, unless it has changed.
fn keep_in_sight(top: &str, present: &Listing, blobs: &mut Vec<Blob>) -> Result<()> {
    let mut hidden = out_of_sight(top)?;
    for entry in &present.entries {
        hidden.remove(&entry.path);
    }
    let edited = answer(top, &["ls-files", "-zm"])?.unwrap_or_default();
    let edited =
        foldhash::HashSet::from_iter(edited.split('\0').map(|name| format!("{top}/{name}")));
    let has_changed = |blob: &&Blob| {
        let is_edited = || edited.contains(&blob.path);
        hidden
            .get(&blob.path)
            .is_some_and(|object| *object != blob.name || is_edited())
    };
    if let Some(blob) = blobs.iter().find(has_changed) {
        let message = format!(
            "{} has changed, but it is ignored or outside the sparse checkout",
            blob.path
        );
        return Err(Error::new("git", message)
            .with_help("bring it into the work tree, or put it in `exclude`".to_owned()));
    }
    blobs.retain(|blob| !hidden.contains_key(&blob.path));
    Ok(())
}

fn is_checked_out(submodule: &Blob) -> bool {
    let directory = std::path::Path::new(&submodule.path);
    !directory.is_symlink() && directory.join(".git").exists()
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
            .ok_or_else(|| {
                std::io::Error::other(
                    "this partial clone lacks a file of that revision; clone it without `--filter`",
                )
            })?;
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

/// A file's text in a revision. It is empty for a tracked file that came later, and `None` for one that git does not know.
pub fn former_text(top: &str, revision: &str, name: &str) -> Result<Option<String>> {
    let former = answer(
        top,
        &[
            "cat-file",
            "blob",
            "--end-of-options",
            &format!("{revision}:{name}"),
        ],
    )?;
    let is_tracked = answer(top, &["ls-files", "--error-unmatch", "--", name])?.is_some();
    Ok(former.or(is_tracked.then(String::new)))
}

/// Adds the files that `revision` has in the repository at `top`, under the paths that they have in its work tree.
pub fn list(
    top: &str,
    revision: &str,
    is_wanted: &dyn Fn(&str) -> bool,
    present: &Listing,
    listing: &mut Listing,
) -> Result<()> {
    const LINK: u32 = 0o120_000;
    const SUBMODULE: u32 = 0o160_000;
    let mut blobs = blobs(top, revision)?;
    for submodule in blobs
        .extract_if(.., |blob| blob.mode == SUBMODULE)
        .filter(is_checked_out)
    {
        listing.repositories.push(submodule.path.clone());
        list(
            &submodule.path,
            &submodule.name,
            is_wanted,
            present,
            listing,
        )?;
    }
    blobs.retain(|blob| is_wanted(&blob.path));
    keep_in_sight(top, present, &mut blobs)?;
    let contents = Vec::from_iter(
        contents(top, &blobs)
            .map_err(failed)?
            .into_iter()
            .map(std::sync::Arc::<[u8]>::from),
    );
    let by_path = HashMap::from_iter(blobs.iter().map(|blob| blob.path.as_str()).zip(&contents));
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
