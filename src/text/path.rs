//! Paths as text with `/` between the parts, worked out by name alone.

pub fn name(path: &str) -> &str {
    &path[memchr::memrchr(b'/', path.as_bytes()).map_or(0, |at| at + 1)..]
}

pub fn parent(path: &str) -> &str {
    &path[..memchr::memrchr(b'/', path.as_bytes()).unwrap_or(0)]
}

pub fn suffix(path: &str) -> &str {
    let last_mark = path.bytes().rposition(|byte| byte == b'.' || byte == b'/');
    last_mark
        .and_then(|at| path[at..].strip_prefix('.'))
        .unwrap_or_default()
}

pub fn stem(path: &str) -> &str {
    name(path)
        .rsplit_once('.')
        .map_or(name(path), |(stem, _)| stem)
}

/// The directories above a path, nearest first.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at])
}

/// `path` as seen from the absolute `directory`, in which the root is the empty text.
pub fn join(directory: &str, path: &str) -> String {
    let mut whole = if path.starts_with('/') {
        String::new()
    } else {
        directory.trim_end_matches('/').to_owned()
    };
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => whole.truncate(parent(&whole).len()),
            _ => whole.extend(["/", part]),
        }
    }
    whole
}

/// The rest of `path` after `directory`, which is empty if they are the same.
pub fn below<'p>(directory: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(directory)?;
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

/// The way from an absolute directory to an absolute path.
pub fn relative(directory: &str, path: &str) -> String {
    let mut ups = std::iter::once(directory)
        .chain(ancestors(directory))
        .enumerate();
    let (up, rest) = ups
        .find_map(|(up, base)| Some((up, below(base, path)?)))
        .unwrap_or((0, path));
    let way = "../".repeat(up) + rest;
    if way.is_empty() {
        ".".into()
    } else {
        way.trim_end_matches('/').into()
    }
}

/// Whether a name or path matches a pattern in which `*` and `?` stand for anything but `/`, and `**` for anything.
pub fn matches(pattern: &str, path: &str) -> bool {
    // `reached[n]`: the pattern so far can stand for the first n bytes.
    let text = path.as_bytes();
    let mut rest = pattern.as_bytes();
    let mut reached: Vec<bool> = (0..=text.len()).map(|length| length == 0).collect();
    while let Some((&first, after)) = rest.split_first() {
        let crosses = first == b'*' && after.first() == Some(&b'*');
        rest = &after[usize::from(crosses)..];
        if first == b'*' {
            (1..=text.len())
                .for_each(|at| reached[at] |= reached[at - 1] && (crosses || text[at - 1] != b'/'));
        } else {
            (1..=text.len()).rev().for_each(|at| {
                reached[at] = reached[at - 1] && (first == b'?' || first == text[at - 1])
            });
            reached[0] = false;
        }
    }
    reached[text.len()]
}
