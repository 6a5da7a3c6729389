//! What a manifest defines and uses, found by a search. Parsing every manifest of a large site takes longer than an
//! edit may. The search may name too much, which costs a parse; a test shows that it misses nothing the parser finds.

use crate::lang::cursor::is_word;
use memchr::memmem::Finder;
use std::sync::LazyLock;

/// No more bytes than this are looked at on either side of a mark.
const REACH: usize = 300;
const KEYWORDS: [&str; 4] = ["class", "define", "function", "type"];

#[derive(Default)]
pub struct Outline<'s> {
    /// Each keyword with its name.
    pub defined: Vec<(&'s str, &'s str)>,
    pub used: Vec<&'s str>,
    pub speaks_of_jobs: bool,
}

impl<'s> Outline<'s> {
    pub fn of(text: &'s str) -> Outline<'s> {
        let mut used = Vec::from_iter(declared_types(text).chain(created_types(text)));
        used.sort_unstable();
        used.dedup();
        Outline {
            defined: definitions(text),
            used,
            speaks_of_jobs: false,
        }
    }
}

fn definitions(text: &str) -> Vec<(&str, &str)> {
    static FINDERS: LazyLock<[Finder; 4]> = LazyLock::new(|| KEYWORDS.map(Finder::new));
    let mut defined = Vec::new();
    for (keyword, finder) in KEYWORDS.into_iter().zip(&*FINDERS) {
        for at in finder.find_iter(text.as_bytes()) {
            let rest = after(text, at + keyword.len());
            if !rest.starts_with(char::is_whitespace) {
                continue;
            }
            let starts_statement = line_before(text, at)
                .is_some_and(|before| before.is_empty() || before.ends_with(['}', ';']));
            if starts_statement {
                defined.push((keyword, leading_name(rest)));
            }
        }
    }
    defined
}

/// The names before `{`, and the classes of `class { 'name':`.
fn declared_types(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'{', text.as_bytes()).filter_map(|brace| {
        if text[..brace].ends_with('$') {
            return None;
        }
        let before = line_before(text, text[..brace].trim_ascii_end().len())?;
        let (head, name) = before.split_at(before.trim_end_matches(is_in_name).len());
        if name.is_empty() || matches!(head.trim_end(), "define" | "class") {
            return None;
        }
        match name.trim_start_matches(':') {
            "class" => Some(leading_name(after(text, brace + 1))),
            name => Some(name),
        }
    })
}

/// The first argument of `create_resources`, `ensure_resource` and their like.
fn created_types(text: &str) -> impl Iterator<Item = &str> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new("_resource"));
    FINDER.find_iter(text.as_bytes()).filter_map(|at| {
        line_before(text, at)?;
        let rest = after(text, at).trim_start_matches(is_in_name);
        Some(leading_name(rest.trim_start().strip_prefix('(')?))
    })
}

/// Each word that could name a class.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c))
        .map(|word| word.trim_matches(':'))
}

fn is_in_name(c: char) -> bool {
    c == ':' || u8::try_from(c).is_ok_and(is_word)
}

fn leading_name(text: &str) -> &str {
    let text = text.trim_start().trim_start_matches(['\'', '"', ':']);
    let end = text.find(|c| !is_in_name(c)).unwrap_or(text.len());
    text[..end].trim_end_matches(':')
}

fn after(text: &str, at: usize) -> &str {
    &text[at..text.floor_char_boundary(at + REACH)]
}

/// What stands on its line before a place, without blanks at either end. `None` in a comment.
fn line_before(text: &str, at: usize) -> Option<&str> {
    let near = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
    let start = memchr::memrchr(b'\n', near.as_bytes()).map_or(0, |end| end + 1);
    Some(near[start..].trim_ascii()).filter(|before| !before.starts_with('#'))
}

#[cfg(test)]
mod tests {
    use super::Outline;
    use crate::lang::puppet;
    use crate::text::Traced;

    #[test]
    fn the_search_finds_the_definitions_that_the_parser_finds() {
        for text in [
            "class a::b {}\n",
            "class\ta::b($x = 1) inherits a {}\n",
            "define\n  a::b (\n) {\n}\n",
            "class a {} define a::b() {}\n",
            "# class old {}\nfunction a::f() { 1 }\n",
        ] {
            let manifest = puppet::manifest(&Traced::glue(text)).ok().unwrap();
            let mut parsed =
                Vec::from_iter(manifest.definitions.iter().map(|it| it.name.to_string()));
            let mut found =
                Vec::from_iter(Outline::of(text).defined.into_iter().map(|(_, name)| name));
            parsed.sort();
            found.sort_unstable();
            assert_eq!(found, parsed, "{text}");
        }
    }

    #[test]
    fn each_way_to_declare_a_type_counts_as_a_use() {
        for text in [
            "a::job { 'x': }",
            "::a::job\n{\n 'x': }",
            "@@a::job{'x':}",
            "class c { a::job { 'x': } }",
            "class {\n 'a::job': }",
            "create_resources(\n  'a::job', $all)",
            "ensure_resource (a::job, 'x')",
        ] {
            assert!(Outline::of(text).used.contains(&"a::job"), "{text}");
        }
    }
}
