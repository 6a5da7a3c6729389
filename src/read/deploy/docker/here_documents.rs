//! What Docker takes and the Dockerfile parser does not, above all a here-document behind a command: `RUN cat <<EOF`.

use crate::lang::shell;
use crate::text::{Text, range_in};
use std::ops::Range;

/// The text with blanks in place of those documents, so that offsets stay. Each range leads from a `RUN` to the end
/// of its last document.
pub fn set_aside(text: &str) -> (String, Vec<Range<usize>>) {
    // Docker drops a byte-order mark.
    let mut plain = text
        .strip_prefix('\u{feff}')
        .map_or(text.to_owned(), |rest| format!("   {rest}"));
    let mut runs = Vec::new();
    let mut lines = text.split_inclusive('\n');
    while let Some(first) = lines.next() {
        let mut instruction = range_in(text, first);
        while text[instruction.clone()].trim_end().ends_with('\\')
            && let Some(next) = lines.next()
        {
            instruction.end += next.len();
        }
        if is_reset(&text[instruction.clone()]) {
            plain.replace_range(instruction.start..instruction.start + 1, "#");
        }
        let mut end = instruction.end;
        for delimiter in delimiters(&text[instruction.clone()]) {
            if let Some(last) = lines.find(|line| line.trim() == delimiter) {
                end = range_in(text, last).end;
            }
        }
        if end > instruction.end {
            let blank = text[instruction.end..end]
                .bytes()
                .map(|byte| if byte == b'\n' { '\n' } else { ' ' });
            plain.replace_range(instruction.end..end, &String::from_iter(blank));
            runs.push(instruction.start..end);
        }
    }
    (plain, runs)
}

/// `ENTRYPOINT []` only drops what the base image has, and the parser refuses it.
fn is_reset(instruction: &str) -> bool {
    let words = String::from_iter(instruction.split_whitespace());
    instruction.is_ascii() && words.eq_ignore_ascii_case("ENTRYPOINT[]")
}

fn delimiters(instruction: &str) -> Vec<String> {
    let Some((keyword, command)) = instruction.trim_start().split_once([' ', '\t']) else {
        return Vec::new();
    };
    let first = command
        .split_whitespace()
        .find(|word| !word.starts_with("--"));
    if !keyword.eq_ignore_ascii_case("RUN")
        || !command.contains("<<")
        || first.is_some_and(|word| word.starts_with("<<"))
    {
        return Vec::new();
    }
    let script = shell::parse(Text::whole(0, command.trim_end()));
    let redirects = script
        .commands
        .iter()
        .flat_map(|command| &command.redirects);
    let documents = redirects.filter(|redirect| matches!(redirect.operator.value, "<<" | "<<-"));
    documents
        .map(|redirect| redirect.target.value().into_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_documents_of_a_command_are_blanked() {
        let text = "RUN cat <<'EOF' > /a\nx y\nEOF\nRUN <<EOF\nz\nEOF\nRUN echo '<<B'\nB\n";
        let (plain, runs) = super::set_aside(text);
        assert_eq!(plain, text.replacen("x y\nEOF", "   \n   ", 1));
        assert_eq!(&text[runs[0].clone()], "RUN cat <<'EOF' > /a\nx y\nEOF\n");
    }
}
