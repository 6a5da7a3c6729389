//! One machine does the same work twice at the same times. Two conditional copies may be each other's alternative.

use crate::check::crowd::{Member, sharing};
use crate::check::rules::prelude::*;

pub fn fleet(members: &[Member], out: &mut Reporter) {
    for group in sharing(members, |member| member.identity) {
        let first = group[0];
        for copy in group[1..]
            .iter()
            .filter(|copy| copy.span != first.span && !(copy.conditional && first.conditional))
        {
            if (copy.is_selected || first.is_selected)
                && copy.timing.pattern() == first.timing.pattern()
                && copy.timing.zone.name == first.timing.zone.name
                && !out.is_suppressed(first.span)
            {
                out.report(Warning, copy.span, || {
                    say("the same user runs the same command at the same times twice on one host")
                        .help("remove one of them")
                        .related(first.span, "the other copy")
                });
            }
        }
    }
}
