//! Puppet's operators, conditions and literals.

use super::{Parser, types};
use crate::lang::builtins::lists;
use crate::lang::cursor::{Parsed, is_word};
use crate::lang::eval::{
    Call, Callee, Case, Directive, Entry, Expr, Flow, Function, Lambda, Node, Scoping,
};
use crate::lang::{Value, embedded};
use crate::text::Quoting;

/// Each with how tightly it binds. A longer one comes before its beginning.
const OPERATORS: [(&str, u8); 18] = [
    ("or", 1),
    ("and", 2),
    ("<<", 5),
    (">>", 5),
    ("<=", 3),
    (">=", 3),
    ("<", 3),
    (">", 3),
    ("==", 4),
    ("!=", 4),
    ("+", 6),
    ("-", 6),
    ("*", 7),
    ("/", 7),
    ("%", 7),
    ("=~", 8),
    ("!~", 8),
    ("in", 9),
];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed {
        let target = self.operation(0)?;
        if !self.sees("=") || self.sees("=>") {
            return Ok(target);
        }
        self.cursor.at += 1;
        let name = |target: &Expr| {
            if let Node::Variable(name) = &target.node {
                name.clone()
            } else {
                String::new()
            }
        };
        let names = if let Node::List(targets) = &target.node {
            targets.iter().map(name).collect()
        } else {
            vec![name(&target)]
        };
        let depth = self.cursor.descend()?;
        let value = Box::new(self.expression()?);
        self.cursor.ascend_to(depth);
        Ok(Node::Assign {
            names,
            value,
            scoping: Scoping::New,
        }
        .into())
    }

    pub(super) fn condition(&mut self) -> Parsed {
        let outer = std::mem::replace(&mut self.is_in_condition, true);
        let condition = self.expression();
        self.is_in_condition = outer;
        condition
    }

    fn operator(&mut self) -> Option<(&'static str, u8)> {
        self.skip();
        let cursor = self.cursor;
        let is_other = ["->", "<-", "<~", "+>", "<|", "<<|"]
            .iter()
            .any(|mark| cursor.sees(mark))
            || embedded::sees_end_of_tag(&cursor);
        let is_there = |mark: &str| {
            if is_word(mark.as_bytes()[0]) {
                cursor.sees_word(mark)
            } else {
                cursor.sees(mark)
            }
        };
        if is_other {
            return None;
        }
        OPERATORS
            .into_iter()
            .find(|(mark, _)| mark.as_bytes()[0] == cursor.peek() && is_there(mark))
    }

    fn operation(&mut self, tighter_than: u8) -> Parsed {
        self.skip();
        let start = self.cursor.at;
        let depth = self.cursor.descend()?;
        let mut left = match self.cursor.peek() {
            mark @ (b'!' | b'*' | b'-') if !self.cursor.peek_at(1).is_ascii_digit() => {
                self.cursor.at += 1;
                let operand = self.operation(u8::MAX)?;
                match mark {
                    b'!' => operand.negated(),
                    b'*' => Node::Spread(Box::new(operand)).into(),
                    _ => Node::operator("-", [operand]).into(),
                }
            }
            _ => self.postfix()?,
        };
        while let Some((mark, binding)) = self
            .operator()
            .filter(|(_, binding)| *binding > tighter_than)
        {
            self.cursor.at += mark.len();
            self.cursor.descend()?;
            let operands = [left, self.operation(binding)?];
            left = match mark {
                "or" => Expr::from(Node::Or(Box::new(operands))).into_boolean().node,
                "and" => {
                    Expr::from(Node::And(Box::new(operands)))
                        .into_boolean()
                        .node
                }
                "!~" => Expr::from(Node::operator("=~", operands)).negated().node,
                _ => Node::operator(mark, operands),
            }
            .at(self.cursor.span(start));
        }
        self.cursor.ascend_to(depth);
        Ok(left)
    }

    pub(super) fn postfix(&mut self) -> Parsed {
        self.skip();
        let start = self.cursor.at;
        let is_type = self
            .cursor
            .rest()
            .trim_start_matches(':')
            .starts_with(|c: char| c.is_ascii_uppercase());
        let value = self.primary()?;
        self.suffixes(value, start, is_type)
    }

    pub(super) fn suffixes(&mut self, mut value: Expr, start: usize, is_type: bool) -> Parsed {
        loop {
            // After a blank, a bracket begins a new list.
            let is_attached = !self.cursor.text[..self.cursor.at].ends_with([' ', '\t', '\n']);
            let node = if is_attached && self.cursor.eat("[") {
                let mut keys = self.arguments("]")?;
                match keys.len() {
                    _ if is_type => Node::syntax(
                        Function::variadic(types::with_parameters).selecting(),
                        [value].into_iter().chain(keys).collect(),
                    ),
                    1 => value.index(keys.remove(0)).node,
                    _ => Node::syntax(
                        Function::of(3, lists::counted),
                        [value].into_iter().chain(keys).collect(),
                    ),
                }
            } else if self.sees(".") && self.cursor.peek_at(1) != b'.' {
                self.cursor.at += 1;
                self.skip();
                let name = self.name();
                self.call(name, vec![value])?
            } else if self.eat("?") {
                self.expect("{")?;
                let option = |parser: &mut Self| {
                    Ok((
                        vec![parser.expression()?],
                        parser.expect("=>").and_then(|()| parser.expression())?,
                    ))
                };
                let options = self.separated("}", option)?;
                choice(value, options)
            } else if is_type && (self.sees("<|") || self.sees("<<|")) {
                self.cursor.skip_to("|>");
                self.cursor.take_while(|byte| byte == b'|' || byte == b'>');
                Node::default()
            } else if is_type && !self.is_in_condition && self.eat("{") {
                let named = self.attributes()?;
                self.eat(";");
                self.expect("}")?;
                Call {
                    named,
                    ..Callee::Directive(Directive::ResourceDefaults).with(vec![value])
                }
                .into()
            } else {
                return Ok(value);
            };
            self.cursor.descend()?;
            value = node.at(self.cursor.span(start));
        }
    }

    /// Pairs among the arguments make one hash at their end.
    fn arguments(&mut self, closer: &str) -> Parsed<Vec<Expr>> {
        let mut plain = Vec::new();
        let mut pairs = Vec::new();
        self.separated(closer, |parser| {
            let first = parser.expression()?;
            if parser.eat("=>") {
                pairs.push(Entry::Pair(first, parser.expression()?))
            } else {
                plain.push(first)
            }
            Ok(())
        })?;
        if !pairs.is_empty() {
            plain.push(Node::Map(pairs).into());
        }
        Ok(plain)
    }

    fn call(&mut self, name: &str, mut arguments: Vec<Expr>) -> Parsed<Node> {
        if self.cursor.eat("(") {
            arguments.extend(self.arguments(")")?);
        }
        let mut after_bar = self.cursor;
        after_bar.take_while(|byte| byte.is_ascii_whitespace());
        let opens_block =
            after_bar.eat("|") && !after_bar.rest().trim_start().starts_with(['-', '%', '>']);
        let block = if opens_block && self.eat("|") {
            Some(Lambda {
                parameters: self.parameters("|")?,
                body: self.block()?,
            })
        } else {
            None
        };
        let flow = [
            ("return", Flow::Return),
            ("next", Flow::Continue),
            ("break", Flow::Break),
        ]
        .into_iter()
        .find(|(word, _)| *word == name);
        Ok(match flow {
            Some((_, flow)) => Node::Jump(flow, Box::new(arguments.pop().unwrap_or_default())),
            None => Call {
                block,
                ..Callee::Function(name.trim_start_matches(':').into()).with(arguments)
            }
            .into(),
        })
    }

    fn conditional(&mut self, is_negated: bool) -> Parsed {
        let condition = self.condition()?;
        let then = self.block()?;
        self.cursor.descend()?;
        let otherwise = match () {
            _ if self.eat_word("elsif") => self.conditional(false)?,
            _ if self.eat_word("else") => self.block()?,
            _ => Expr::default(),
        };
        Ok(Node::choice(
            if is_negated {
                condition.negated()
            } else {
                condition
            },
            then,
            otherwise,
        )
        .into())
    }

    fn case(&mut self) -> Parsed {
        let subject = self.condition()?;
        let mut options = Vec::new();
        self.expect("{")?;
        while !self.eat("}") {
            options.push((self.separated(":", Self::expression)?, self.block()?));
        }
        Ok(choice(subject, options).into())
    }

    pub(super) fn primary(&mut self) -> Parsed {
        let start = self.cursor.at;
        let first = self.cursor.peek();
        if first.is_ascii_digit() || first == b'-' {
            return Ok(self.cursor.number());
        }
        if is_word(first) || self.cursor.sees("::") {
            return self.word();
        }
        self.cursor.step();
        let node = match first {
            b'\'' => self.cursor.single_quoted()?.node,
            b'"' => super::strings::double_quoted(&mut self.cursor)?.node,
            b'/' => Node::Constant(Value::Regex(self.cursor.pattern(b'/')?.into())),
            b'@' if self.cursor.eat("(") => self.here_document()?.node,
            // A virtual resource may be realized, and an exported one lands elsewhere.
            b'@' => {
                self.cursor.eat("@");
                Node::choice(Expr::not_modelled(), self.word()?, Expr::default())
            }
            b'$' => {
                let variable = Node::Variable(self.name().into()).at(self.cursor.span(start));
                return if self.opens_resource() {
                    self.resources(variable, start)
                } else {
                    Ok(variable)
                };
            }
            b'[' => Node::List(self.arguments("]")?),
            b'{' => Node::Map(self.separated("}", Self::entry)?),
            b'(' => {
                self.separated(")", Self::expression)?
                    .pop()
                    .unwrap_or_default()
                    .node
            }
            _ => {
                self.cursor.at = start;
                return Err(self.cursor.error("a value is missing"));
            }
        };
        Ok(node.at(self.cursor.span(start)))
    }

    fn entry(&mut self) -> Parsed<Entry> {
        let key = self.key()?;
        self.expect("=>")?;
        Ok(Entry::Pair(key, self.expression()?))
    }

    /// A keyword is a plain word in front of `=>`.
    fn key(&mut self) -> Parsed {
        let before = self.cursor;
        let word = self.cursor.word();
        if matches!(word, "if" | "unless" | "case" | "default") && self.sees("=>") {
            return Ok(Expr::constant(word));
        }
        self.cursor = before;
        self.expression()
    }

    fn opens_resource(&mut self) -> bool {
        let before = (self.cursor, self.resumes_at);
        let opens = !self.is_in_condition && self.eat("{");
        if !opens {
            (self.cursor, self.resumes_at) = before;
        }
        opens
    }

    fn word(&mut self) -> Parsed {
        let start = self.cursor.at;
        self.hyphenated_name();
        let written = self.cursor.since(start, Quoting::Bare);
        let word = &self.cursor.text[start..self.cursor.at];
        let node = match word {
            "" => return Err(self.cursor.error("a name is missing")),
            "if" | "unless" => return self.conditional(word == "unless"),
            "case" => return self.case(),
            "default" => Node::Constant(Value::named_type(word, Vec::new())),
            "true" | "false" => Node::Constant(Value::Bool(word == "true")),
            "undef" => Node::default(),
            _ if self.cursor.rest().trim_start_matches(' ').starts_with('(') && self.sees("(") => {
                self.call(word, Vec::new())?
            }
            _ if word.trim_start_matches(':').starts_with(char::is_uppercase) => {
                Node::Constant(Value::named_type(word, Vec::new()))
            }
            _ if self.opens_resource() => return self.resources(Expr::constant(written), start),
            _ => Node::Constant(written.into()),
        };
        Ok(node.at(self.cursor.span(start)))
    }
}

/// A `case` or a selector. `default` counts last wherever it stands.
fn choice(subject: Expr, mut options: Vec<(Vec<Expr>, Expr)>) -> Node {
    let is_default = |option: &Expr| option.as_constant().is_some_and(types::is_default);
    let default = options
        .iter()
        .position(|(tests, _)| tests.iter().any(is_default));
    let otherwise = default.map(|at| options.remove(at).1).unwrap_or_default();
    let test = |option: Expr| match option.node {
        Node::Spread(list) => Node::operator("in", [Expr::implicit(), *list]).into(),
        _ => Node::directive(Directive::CaseOption, vec![Expr::implicit(), option]).into(),
    };
    let branches = options
        .into_iter()
        .map(|(tests, body)| (tests.into_iter().map(test).collect(), body));
    Node::Case(Box::new(Case {
        subject,
        branches: branches.collect(),
        otherwise,
    }))
}
