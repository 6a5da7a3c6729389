//! What a Nix file states: sets, lists, strings and `let`. Functions are not run, so all else is unknown.

use super::cursor::{Cursor, Parsed, is_word};
use super::{Map, Value};
use crate::text::{Quoting, Reason, Traced};

const KEYWORDS: [&str; 5] = ["in", "then", "else", "or", "inherit"];
/// Longer ones come first.
const OPERATORS: [&str; 17] = [
    "//", "++", "==", "!=", "<=", ">=", "&&", "||", "->", "|>", "+", "-", "*", "/", "<", ">", "?",
];

/// The body of a function stands for the function, as a module's does for the module.
pub fn file(source: &Traced) -> Parsed<Value> {
    Parser {
        cursor: Cursor::new(source),
        scopes: Vec::new(),
    }
    .expression()
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    /// Innermost last.
    scopes: Vec<Map>,
}

fn is_in_name(byte: u8) -> bool {
    is_word(byte) || matches!(byte, b'-' | b'\'')
}

impl<'s> Parser<'s> {
    fn skip_blanks(&mut self) {
        loop {
            self.cursor.take_while(|byte| byte.is_ascii_whitespace());
            if self.cursor.sees("#") {
                self.cursor.skip_to("\n");
            } else if self.cursor.eat("/*") {
                self.cursor.skip_to("*/");
                self.cursor.eat("*/");
            } else {
                return;
            }
        }
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.skip_blanks();
        self.cursor.eat(mark)
    }

    fn expect(&mut self, mark: &str) -> Parsed<()> {
        self.skip_blanks();
        self.cursor.expect(mark)
    }

    fn next_name(&mut self) -> &'s str {
        self.skip_blanks();
        { self.cursor }.take_while(is_in_name)
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.next_name() == word && self.cursor.eat(word)
    }

    fn unknown(&self, name: &str, start: usize) -> Value {
        Value::unknown(
            name,
            Reason::Other("Nix works it out"),
            self.cursor.span(start),
        )
    }

    fn expression(&mut self) -> Parsed<Value> {
        let depth = self.cursor.descend()?;
        let value = self.compound();
        self.cursor.ascend_to(depth);
        value
    }

    fn compound(&mut self) -> Parsed<Value> {
        let start = self.cursor.at;
        if let Some(parameters) = self.parameters() {
            return self.in_scope(parameters, Self::expression);
        }
        if self.eat_word("let") {
            let names = Map::default();
            return self.in_scope(names.clone(), |parser| {
                parser.bindings(&names, "in")?;
                parser.expression()
            });
        }
        if self.eat_word("with") || self.eat_word("assert") {
            self.expression()?;
            self.expect(";")?;
            return self.expression();
        }
        if self.eat_word("if") {
            self.expression()?;
            for keyword in ["then", "else"] {
                self.expect(keyword)?;
                self.expression()?;
            }
            return Ok(self.unknown("if", start));
        }
        while self.eat("!") || self.eat("-") {}
        let mut value = self.application()?;
        while let Some(operator) = OPERATORS.into_iter().find(|operator| self.eat(operator)) {
            self.eat("!");
            let other = self.application()?;
            value = match operator {
                "//" if value.is_map() && other.is_map() => {
                    value.merged(&other, super::value::MergeDepth::TopLevel)
                }
                "++" if value.is_list() && other.is_list() => {
                    value.items().iter().chain(other.items()).cloned().collect()
                }
                _ => self.unknown("", start),
            };
        }
        Ok(value)
    }

    fn in_scope(
        &mut self,
        names: Map,
        work: impl FnOnce(&mut Self) -> Parsed<Value>,
    ) -> Parsed<Value> {
        self.scopes.push(names);
        let value = work(self);
        self.scopes.pop();
        value
    }

    /// The head of a function, with each of its names as unknown. Anything else leaves the cursor where it was.
    fn parameters(&mut self) -> Option<Map> {
        let before = self.cursor;
        let names = Map::default();
        if self.parameter_list(&names).is_some() && self.eat(":") && !self.cursor.sees("//") {
            return Some(names);
        }
        self.cursor = before;
        None
    }

    fn parameter_list(&mut self, names: &Map) -> Option<()> {
        if self.parameter(names).is_some() && !self.eat("@") {
            return Some(());
        }
        self.eat("{").then_some(())?;
        while !self.eat("}") {
            if !self.eat("...") {
                self.parameter(names)?;
            }
            if self.eat("?") {
                self.expression().ok()?;
            }
            if !self.eat(",") {
                self.eat("}").then_some(())?;
                break;
            }
        }
        if self.eat("@") {
            self.parameter(names)?;
        }
        Some(())
    }

    fn parameter(&mut self, names: &Map) -> Option<()> {
        let name = Some(self.next_name()).filter(|name| !name.is_empty())?;
        let start = self.cursor.at;
        self.cursor.eat(name);
        names.set(name, self.unknown(name, start));
        Some(())
    }

    /// Only the module system's own wrappers are seen through.
    fn application(&mut self) -> Parsed<Value> {
        self.skip_blanks();
        let start = self.cursor.at;
        let first = self.selection()?;
        let function = self.cursor.since(start, Quoting::None);
        let mut arguments = Vec::new();
        while self.sees_operand() {
            arguments.push(self.selection()?);
        }
        let name = function
            .as_str()
            .trim()
            .rsplit('.')
            .next()
            .unwrap_or_default();
        Ok(match (name, &arguments[..]) {
            (_, []) => first,
            ("mkDefault" | "mkForce", [value]) | ("mkIf" | "mkOverride", [_, value]) => {
                value.clone()
            }
            ("mkMerge", [parts]) if parts.is_list() => parts
                .items()
                .iter()
                .filter(|part| part.is_map())
                .fold(Value::Null, |all, part| all.merged_with(part)),
            _ => self.unknown(
                name.split(|c: char| !c.is_ascii_alphanumeric())
                    .next()
                    .unwrap_or_default(),
                start,
            ),
        })
    }

    fn sees_operand(&mut self) -> bool {
        let name = self.next_name();
        let is_name = !name.is_empty() && !name.starts_with('-') && !KEYWORDS.contains(&name);
        is_name || matches!(self.cursor.peek(), b'"' | b'(' | b'[' | b'{') || self.sees_path()
    }

    fn sees_path(&self) -> bool {
        let is_rooted = matches!(self.cursor.peek(), b'/' | b'<')
            && self.cursor.peek_at(1).is_ascii_alphabetic();
        is_rooted
            || ["./", "../", "~/"]
                .iter()
                .any(|start| self.cursor.sees(start))
    }

    fn selection(&mut self) -> Parsed<Value> {
        self.skip_blanks();
        let start = self.cursor.at;
        let depth = self.cursor.descend()?;
        let mut value = self.operand()?;
        while self.cursor.sees(".") && !self.sees_path() {
            self.cursor.step();
            let key = self.key()?;
            value = value
                .as_map()
                .and_then(|map| map.get(key.as_str()))
                .unwrap_or_else(|| self.unknown(&key.with_holes_as(""), start));
        }
        if self.eat_word("or") {
            self.selection()?;
        }
        self.cursor.ascend_to(depth);
        Ok(value)
    }

    fn operand(&mut self) -> Parsed<Value> {
        let start = self.cursor.at;
        if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        if self.eat("[") {
            let mut items = Vec::new();
            while !self.eat("]") {
                items.push(self.selection()?);
            }
            return Ok(items.into_iter().collect());
        }
        self.eat_word("rec");
        if self.eat("{") {
            let set = Map::default();
            self.bindings(&set, "}")?;
            return Ok(set.into());
        }
        if self.eat("\"") {
            return Ok(self.string("\"")?.into());
        }
        if self.eat("''") {
            self.string("''")?;
            return Ok(self.unknown("text", start));
        }
        if self.sees_path() {
            self.cursor
                .take_while(|byte| is_in_name(byte) || b"./~+<>".contains(&byte));
            while self.cursor.eat("${") {
                self.interpolation()?;
                self.cursor
                    .take_while(|byte| is_in_name(byte) || b"./".contains(&byte));
            }
            return Ok(self.unknown("path", start));
        }
        match self.cursor.take_while(is_in_name) {
            "" => Err(self.cursor.error("an expression is missing")),
            truth @ ("true" | "false") => Ok(Value::Bool(truth == "true")),
            "null" => Ok(Value::Null),
            digits if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                Ok(self.cursor.since(start, Quoting::Bare).into())
            }
            name => Ok(self
                .scopes
                .iter()
                .rev()
                .find_map(|scope| scope.get(name))
                .unwrap_or_else(|| self.unknown(name, start))),
        }
    }

    fn interpolation(&mut self) -> Parsed<Traced> {
        /// `let` can double a text with each line.
        const LONGEST: usize = 4_096;
        let start = self.cursor.at;
        let text = self.expression()?.text();
        self.expect("}")?;
        Ok(if text.len() > LONGEST {
            self.unknown("", start).text()
        } else {
            text
        })
    }

    fn string(&mut self, closer: &str) -> Parsed<Traced> {
        let escapes: &[&str] = if closer == "\"" {
            &["\\"]
        } else {
            &["''\\", "''$", "'''"]
        };
        let mut text = Traced::default();
        let mut start = self.cursor.at;
        loop {
            let is_special = |mark: &&str| self.cursor.sees(mark);
            if !escapes.iter().chain(&["${", closer]).any(is_special) {
                if self.cursor.is_done() {
                    return Err(self.cursor.error("a string never closes"));
                }
                self.cursor.step();
                continue;
            }
            text.push(&self.cursor.since(start, Quoting::Double));
            if let Some(escape) = escapes.iter().find(|escape| self.cursor.eat(escape)) {
                let at = self.cursor.at;
                if escape.ends_with('\\') {
                    self.cursor.step();
                }
                let escaped = self.cursor.since(at, Quoting::Double);
                text.push(&match escaped.as_str() {
                    "n" => escaped.decoded_as("\n"),
                    "t" => escaped.decoded_as("\t"),
                    _ => escaped,
                });
            } else if self.cursor.eat("${") {
                text.push(&self.interpolation()?);
            } else {
                self.cursor.eat(closer);
                return Ok(text);
            }
            start = self.cursor.at;
        }
    }

    fn key(&mut self) -> Parsed<Traced> {
        if self.eat("\"") {
            return self.string("\"");
        }
        if self.eat("${") {
            return self.interpolation();
        }
        let start = self.cursor.at;
        if self.cursor.take_while(is_in_name).is_empty() {
            return Err(self.cursor.error("a name is missing"));
        }
        Ok(self.cursor.since(start, Quoting::Bare))
    }

    fn bindings(&mut self, set: &Map, closer: &str) -> Parsed<()> {
        while !(if closer == "in" {
            self.eat_word(closer)
        } else {
            self.eat(closer)
        }) {
            if self.eat_word("inherit") {
                self.inherited(set)?;
                continue;
            }
            let mut path = vec![self.key()?];
            while self.eat(".") {
                self.cursor.descend()?;
                path.push(self.key()?);
            }
            self.expect("=")?;
            let value = self.expression()?;
            self.expect(";")?;
            let depth = self.cursor.descend()?;
            self.cursor.ascend_to(depth + 1 - path.len());
            assign(set, &path, value);
        }
        Ok(())
    }

    fn inherited(&mut self, set: &Map) -> Parsed<()> {
        let has_source = self.eat("(");
        if has_source {
            self.expression()?;
            self.expect(")")?;
        }
        while !self.eat(";") {
            let start = self.cursor.at;
            let name = self.key()?;
            let known = self
                .scopes
                .iter()
                .rev()
                .find_map(|scope| scope.get(name.as_str()));
            let value = match known {
                Some(value) if !has_source => value,
                _ => self.unknown(name.as_str(), start),
            };
            set.insert(name.into(), value);
        }
        Ok(())
    }
}

/// `a.b = 1; a.c = 2;` make one set.
fn assign(set: &Map, path: &[Traced], value: Value) {
    let Some((key, rest)) = path.split_first() else {
        return;
    };
    let earlier = set.get(key.as_str()).unwrap_or_default();
    let value = match rest {
        [] if earlier.is_map() && value.is_map() => earlier.merged_with(&value),
        [] => value,
        _ => {
            let inner = earlier.as_map().cloned().unwrap_or_default();
            assign(&inner, rest, value);
            inner.into()
        }
    };
    set.insert(key.clone().into(), value);
}

#[cfg(test)]
mod tests {
    use crate::text::Traced;

    #[test]
    fn what_a_file_states_is_known_and_the_rest_is_not() {
        for (text, expected) in [
            ("{ a.b = \"x\"; a.c = 1; }", "x"),
            (
                "{ lib, ... }@all: let at = \"x\"; in { a = lib.mkIf (c && !d) { b = \"${at}y\"; }; }",
                "xy",
            ),
            (
                "let b = \"x\"; in { a = { inherit b; } // { c = ''it''${s} ${f ./g.nix}''; }; } # end",
                "x",
            ),
            ("let at = \"x\"; in at: { a.b = at; }", "‹at›"),
            ("{ a.b = if c then \"x\" else \"y\"; }", "‹if›"),
        ] {
            assert_eq!(
                super::file(&Traced::glue(text))
                    .ok()
                    .unwrap()
                    .at("a.b")
                    .text()
                    .as_str(),
                expected,
                "{text}"
            );
        }
    }
}
