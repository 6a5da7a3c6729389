//! Schedules that no resource of the project was seen to use, and start-up scripts that write crontabs.

use super::evaluation::Evaluation;
use crate::lang::Value;
use crate::lang::eval::{Expr, Node};
use crate::lang::hcl::Block;
use crate::model::Form;
use crate::read::deploy::{Declared, install_script};
use crate::read::native::declarations::is_cron_shaped;
use crate::text::{Reason, Traced};

const NO_CONSUMER: Reason = Reason::Other("its consumer is not in the project");

impl Evaluation<'_, '_> {
    /// The variables of a module that is called have defaults, which are no jobs unless they are used.
    pub fn loose_literals(&mut self) {
        let project = self.modules.project;
        for file in self
            .visited
            .clone()
            .into_iter()
            .filter(|file| super::speaks(project, *file))
        {
            let parsed = self.modules.parsed(file);

            for block in parsed
                .iter()
                .flat_map(|body| &body.blocks)
                .filter(|block| matches!(block.kind.as_str(), "locals" | "module" | "resource"))
            {
                self.literals_in(block, block.labels.last().map_or("", String::as_str));
            }
        }
    }

    fn literals_in(&mut self, block: &Block, owner: &str) {
        for (name, _, value) in block
            .attributes
            .iter()
            .filter(|(name, ..)| name != "description")
        {
            let name = if owner.is_empty() {
                name.clone()
            } else {
                format!("{owner}.{name}")
            };
            value.for_each(&mut |part| self.literal(part, &name));
        }
        for inner in block.blocks.iter() {
            self.literals_in(inner, owner);
        }
    }

    fn literal(&mut self, part: &Expr, name: &str) {
        let piece = |part: &Expr| match &part.node {
            Node::Constant(value) => value.text(),
            Node::Variable(name) => Value::unknown(name, NO_CONSUMER, part.span).text(),
            _ => Value::unknown("", NO_CONSUMER, part.span).text(),
        };
        let text = match &part.node {
            Node::Constant(Value::Text(text)) if part.span.is_some() => Traced::clone(text),
            Node::Concat(parts) => {
                Traced::join(&Vec::from_iter(parts.iter().map(piece)), &Traced::default())
            }
            _ => return,
        };
        let Some(span) = text.span() else { return };
        if is_cron_shaped(&text) {
            self.drafts.files.note(span.file);
            self.drafts.guessed_schedule(
                &Declared {
                    name: Some(name.into()),
                    form: Some(Form::Value),
                    ..Declared::at(span)
                },
                &Value::Null,
                &text.into(),
            );
        } else if text.as_str().contains("cron") && text.as_str().contains('\n') {
            self.drafts.files.note(span.file);
            install_script::read_alone(&mut self.drafts, &text);
        }
    }
}
