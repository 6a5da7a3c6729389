//! Go's `text/template`, with the argument order of the Sprig functions that Helm adds.

use super::Value;
use super::cursor::{Cursor, Parsed, usual_escape};
use super::eval::{Expr, Flow, Lambda, Node};
use crate::text::{Quoting, Traced};
use std::sync::Arc;

#[derive(Default)]
pub struct Template {
    pub body: Expr,
    pub defined: Vec<(String, Arc<Expr>)>,
}

pub fn parse(source: &Traced) -> Parsed<Template> {
    let mut parser = Parser {
        cursor: Cursor::new(source),
        defined: Vec::new(),
    };
    match parser.list()? {
        (body, "") => Ok(Template {
            body,
            defined: parser.defined,
        }),
        (_, word) => Err(parser.cursor.error(format!("`{word}` closes nothing"))),
    }
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    defined: Vec<(String, Arc<Expr>)>,
}

impl<'s> Parser<'s> {
    fn blanks(&mut self) {
        self.cursor.take_while(|byte| byte.is_ascii_whitespace());
    }

    fn close(&mut self) -> Parsed<()> {
        self.blanks();
        let trims = self.cursor.eat("-");
        self.cursor.expect("}}")?;
        if trims {
            self.blanks();
        }
        Ok(())
    }

    /// Text and actions up to `end`, `else` or the end of the file, which is returned.
    fn list(&mut self) -> Parsed<(Expr, &'static str)> {
        let (depth, mut parts) = (self.cursor.descend()?, Vec::new());
        let ending = loop {
            let start = self.cursor.at;
            self.cursor.skip_to("{{");
            let before = &self.cursor.text[start..self.cursor.at];
            let trims = self.cursor.sees("{{-") && self.cursor.peek_at(3).is_ascii_whitespace();
            let text = if trims { before.trim_end() } else { before };
            parts.extend(
                (!text.is_empty()).then(|| Expr::literal_text(self.cursor.source.part(text))),
            );
            let opening = self.cursor.at;
            if !self.cursor.eat(if trims { "{{-" } else { "{{" }) {
                break "";
            }
            self.blanks();
            if let Some(word) = ["end", "else"]
                .into_iter()
                .find(|word| self.cursor.eat_word(word))
            {
                break word;
            }
            parts.push(self.action(opening, text.trim_end_matches(['"', '\'']).ends_with(": "))?);
        };
        self.cursor.ascend_to(depth);
        Ok((Node::Sequence(parts).into(), ending))
    }

    fn action(&mut self, opening: usize, follows_key: bool) -> Parsed {
        if self.cursor.eat("/*") {
            self.cursor.skip_to("*/");
            self.cursor.expect("*/")?;
            return self.close().map(|()| Expr::default());
        }
        let keywords = [
            "if", "with", "range", "define", "block", "template", "break", "continue",
        ];
        let written = match keywords
            .into_iter()
            .find(|word| self.cursor.eat_word(word))
            .unwrap_or_default()
        {
            keyword @ ("if" | "with" | "range") => return self.control(keyword),
            "break" => {
                return self
                    .close()
                    .map(|()| Node::Jump(Flow::Break, Box::default()).into());
            }
            "continue" => {
                return self
                    .close()
                    .map(|()| Node::Jump(Flow::Continue, Box::default()).into());
            }
            keyword @ ("define" | "block") => return self.definition(keyword == "block"),
            "template" => Node::call("include", vec![self.operand()?, self.pipeline()?]).into(),
            _ => {
                let (names, is_new) = self.declaration();
                let value = self.pipeline()?;
                if !names.is_empty() {
                    return self.close().map(|()| {
                        Node::Assign {
                            names,
                            value: Box::new(value),
                            is_new,
                        }
                        .into()
                    });
                }
                value
            }
        };
        self.blanks();
        let span = self
            .cursor
            .source
            .span_of(opening..(self.cursor.at + 2).min(self.cursor.text.len()));
        let ends_line = self.cursor.rest().strip_prefix("}}").is_some_and(|rest| {
            rest.trim_start_matches(['"', '\'', ' '])
                .starts_with(['\n', '\r'])
        });
        self.close()?;
        let written = if follows_key && ends_line {
            Node::call("whole_scalar", vec![written]).at(span)
        } else {
            written
        };
        Ok(Node::Write(Box::new(written)).at(span))
    }

    fn body(&mut self) -> Parsed {
        match self.list()? {
            (body, "end") => self.close().map(|()| body),
            _ => Err(self.cursor.error("`end` is missing")),
        }
    }

    fn definition(&mut self, is_used: bool) -> Parsed {
        let (name, argument) = (self.operand()?, self.pipeline()?);
        self.close()?;
        let body = self.body()?;
        if let Node::Constant(text) = &name.node {
            self.defined
                .push((text.text().as_str().into(), Arc::new(body)));
        }
        Ok(if is_used {
            Node::Write(Box::new(Node::call("include", vec![name, argument]).into())).into()
        } else {
            Expr::default()
        })
    }

    fn control(&mut self, keyword: &str) -> Parsed {
        let (depth, (names, _), subject) =
            (self.cursor.descend()?, self.declaration(), self.pipeline()?);
        self.close()?;
        let (body, ending) = self.list()?;
        self.blanks();
        let otherwise = match (
            ending,
            ["if", "with"]
                .into_iter()
                .find(|word| ending == "else" && self.cursor.eat_word(word)),
        ) {
            (_, Some(next)) => Some(self.control(next)?),
            ("else", _) => Some(self.close().and_then(|()| self.body())?),
            ("end", _) => self.close().map(|()| None)?,
            _ => return Err(self.cursor.error(format!("an `{keyword}` lacks its `end`"))),
        };
        self.cursor.ascend_to(depth);
        let (name, span) = (
            names.last().map_or("%subject", String::as_str),
            subject.span,
        );
        let with_dot = |body: Expr| {
            Node::Scope(Box::new(
                Node::Sequence(vec![
                    Node::assign(".", Expr::variable(name), true).into(),
                    body,
                ])
                .into(),
            ))
            .into()
        };
        let tested = Expr::from(Node::assign(name, subject.clone(), true));
        let node = match keyword {
            "if" => Node::choice(tested, body, otherwise.unwrap_or_default()),
            "with" => Node::choice(tested, with_dot(body), otherwise.unwrap_or_default()),
            _ => {
                let block = Lambda::new(
                    names
                        .iter()
                        .take(names.len().saturating_sub(1))
                        .cloned()
                        .chain([name.into()]),
                    with_dot(body),
                );
                match otherwise {
                    Some(otherwise) => Node::choice(
                        tested,
                        Node::over("each", Expr::variable(name), block).at(span),
                        otherwise,
                    ),
                    None => return Ok(Node::over("each", subject, block).at(span)),
                }
            }
        };
        Ok(Node::Scope(Box::new(node.into())).into())
    }

    /// `$a, $b :=` or `$a =`, if that is what follows.
    fn declaration(&mut self) -> (Vec<String>, bool) {
        let (start, mut names) = (self.cursor, Vec::new());
        self.blanks();
        while self.cursor.eat("$") {
            names.push(format!("${}", self.cursor.word()));
            self.cursor
                .take_while(|byte| byte.is_ascii_whitespace() || byte == b',');
        }
        let is_new = self.cursor.eat(":=");
        if !is_new && !self.cursor.eat("=") {
            (self.cursor, names) = (start, Vec::new());
        }
        (names, is_new)
    }

    fn ends_command(&mut self) -> bool {
        self.blanks();
        self.cursor.is_done()
            || self.cursor.sees("-}}")
            || matches!(self.cursor.peek(), b'|' | b')' | b'}')
    }

    fn pipeline(&mut self) -> Parsed {
        let (depth, mut piped) = (self.cursor.descend()?, None);
        while !self.ends_command() {
            let (start, head, mut arguments) = (self.cursor.at, self.operand()?, Vec::new());
            while !self.ends_command() {
                arguments.push(self.operand()?);
            }
            arguments.extend(piped);
            piped = Some(match head.node {
                _ if arguments.is_empty() => head,
                Node::Call(call) if call.name != "field" => {
                    function(&call.name, arguments).at(self.cursor.span(start))
                }
                Node::Call(call) => method(call.arguments, arguments).at(self.cursor.span(start)),
                _ => head,
            });
            self.cursor.eat("|");
            self.cursor.descend()?;
        }
        self.cursor.ascend_to(depth);
        Ok(piped.unwrap_or_default())
    }

    fn operand(&mut self) -> Parsed {
        self.blanks();
        let start = self.cursor.at;
        let subject = match self.cursor.peek() {
            quote @ (b'"' | b'\'') => {
                self.cursor.at += 1;
                return self
                    .cursor
                    .string((quote, Quoting::Double), &usual_escape, &mut |_| Ok(None));
            }
            b'`' => {
                self.cursor.at += 1;
                let text = self.cursor.take_while(|byte| byte != b'`');
                return self
                    .cursor
                    .expect("`")
                    .map(|()| Expr::constant(self.cursor.source.part(text)));
            }
            b'0'..=b'9' | b'-' => return Ok(self.cursor.number()),
            b'(' => {
                self.cursor.at += 1;
                let ((names, is_new), value) = (self.declaration(), self.pipeline()?);
                self.cursor.expect(")")?;
                // A field of nothing is nothing after parentheses, and an error elsewhere.
                let value = if names.is_empty() {
                    Node::Sequence(vec![value])
                } else {
                    Node::Assign {
                        names,
                        value: Box::new(value),
                        is_new,
                    }
                };
                if self.cursor.sees(".") {
                    Node::call("or_empty", vec![value.into()])
                } else {
                    value
                }
            }
            b'$' => {
                self.cursor.at += 1;
                Node::Variable(format!("${}", self.cursor.word()))
            }
            b'.' => Node::Variable(".".into()),
            _ => match self.cursor.word() {
                "" => {
                    return Err(self
                        .cursor
                        .error("this character cannot stand in an action"));
                }
                "nil" => Node::default(),
                truth @ ("true" | "false") => Node::Constant(Value::Bool(truth == "true")),
                name @ ("dict" | "list") if self.ends_command() => function(name, Vec::new()),
                name => Node::call(name, Vec::new()),
            },
        };
        let mut path = vec![subject.at(self.cursor.span(start))];
        while self.cursor.eat(".") {
            path.extend(
                Some(self.cursor.word())
                    .filter(|name| !name.is_empty())
                    .map(Expr::constant),
            );
        }
        Ok(if path.len() == 1 {
            path.remove(0)
        } else {
            Node::call("field", path).at(self.cursor.span(start))
        })
    }
}

/// `.Files.Get "a"` is `.Get` with the files first.
fn method(mut path: Vec<Expr>, mut arguments: Vec<Expr>) -> Node {
    let name = path
        .pop()
        .map(|name| {
            if let Node::Constant(name) = name.node {
                name.text()
            } else {
                Traced::default()
            }
        })
        .unwrap_or_default();
    arguments.insert(0, Node::call("field", path).into());
    Node::call(&format!(".{}", name.as_str()), arguments)
}

fn function(name: &str, mut arguments: Vec<Expr>) -> Node {
    let name = name.strip_prefix("must").map_or(name.to_owned(), |rest| {
        rest.chars()
            .take(1)
            .flat_map(char::to_lowercase)
            .chain(rest.chars().skip(1))
            .collect()
    });
    if arguments.len() > 200 && matches!(name.as_str(), "and" | "or") {
        return Node::Constant(Value::unknown_from([]));
    }
    let joined = |arguments: Vec<Expr>, node: fn(Box<[Expr; 2]>) -> Node| {
        arguments
            .into_iter()
            .reduce(|all, next| node(Box::new([all, next])).into())
            .unwrap_or_default()
            .node
    };
    let subject_last = match name.as_str() {
        "trimAll" => "trim",
        "trimPrefix" => "trimprefix",
        "trimSuffix" => "trimsuffix",
        "hasPrefix" => "startswith",
        "hasSuffix" => "endswith",
        "splitList" => "split",
        "split" => "split_to_map",
        "has" => "contains",
        "default" => "first_filled",
        "kindIs" | "typeIs" => "is_a",
        "dig" => "dig_or",
        "regexMatch" => "=~",
        "regexFind" => "regex_find",
        same @ ("trunc" | "substr" | "replace" | "join" | "indent" | "nindent" | "contains"
        | "repeat" | "ternary" | "required") => same,
        _ => "",
    };
    if !subject_last.is_empty() && !arguments.is_empty() {
        arguments.rotate_right(1);
        return Node::call(subject_last, arguments);
    }
    let shared = match name.as_str() {
        "and" => return joined(arguments, Node::And),
        "or" => return joined(arguments, Node::Or),
        "list" | "tuple" => return Node::List(arguments),
        "print" => return Node::Concat(arguments),
        "println" => {
            return Node::Concat(vec![
                function("cat", arguments).into(),
                Expr::constant("\n"),
            ]);
        }
        "cat" => {
            return Node::call(
                "join",
                vec![Node::List(arguments).into(), Expr::constant(" ")],
            );
        }
        "dict" => {
            let mut items = arguments.into_iter();
            return Node::Map(
                std::iter::from_fn(|| Some((items.next()?, items.next().unwrap_or_default())))
                    .collect(),
            );
        }
        "add1" => {
            return Node::call(
                "add",
                arguments
                    .into_iter()
                    .chain([Expr::constant(Value::count(1))])
                    .collect(),
            );
        }
        "regexReplaceAll" | "regexReplaceAllLiteral" if arguments.len() == 3 => {
            arguments.swap(0, 1);
            if name.ends_with("Literal") {
                let new = arguments.remove(2);
                arguments.push(
                    Node::call(
                        "replace",
                        vec![new, Expr::constant("$"), Expr::constant("$$")],
                    )
                    .into(),
                );
            }
            "regex_replace"
        }
        // A value that is not set is left to whoever installs the chart, so it must not become "<nil>" first.
        "quote"
            if let [
                Expr {
                    node: Node::Call(inner),
                    ..
                },
            ] = &arguments[..]
                && inner.name == "string" =>
        {
            return Node::call("quote", inner.arguments.clone());
        }
        "eq" | "deepEqual" => "==",
        "ne" => "!=",
        "lt" => "<",
        "le" => "<=",
        "gt" => ">",
        "ge" => ">=",
        "addf" => "+",
        "subf" => "-",
        "mulf" => "*",
        "divf" => "/",
        "float64" => "float",
        "until" | "untilStep" => "range",
        "len" => "length",
        "printf" => "format",
        "toString" => "string",
        "base" => "basename",
        "dir" => "dirname",
        "toYaml" | "toYamlPretty" => "to_yaml",
        "toJson" | "toPrettyJson" | "toRawJson" => "to_json",
        "fromYaml" | "fromJson" | "fromYamlArray" | "fromJsonArray" => "from_yaml",
        "index" => "dig",
        "hasKey" => "has_key",
        "pick" => "only",
        "deepCopy" => "copy",
        "coalesce" => "first_filled",
        "sortAlpha" => "sort",
        other => other,
    };
    Node::call(shared, arguments)
}
