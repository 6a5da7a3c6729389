//! Divides a project's inputs into units of work. They depend on the files alone, so the output does not on the threads.

use crate::model::{Context, FileKind, Input, Place};
use crate::read::native::Share;
use crate::read::native::crontab::Prepared;
use std::sync::{Arc, OnceLock};

/// One unit of work holds about this much text.
const BYTES_PER_UNIT: usize = 24 << 10;
/// With fewer units than this, threads would idle beside a long crontab, so it is divided too.
const ENOUGH_UNITS: usize = 32;

pub enum Unit<'a> {
    Inputs(&'a [Input]),
    /// The first share to be worked on prepares the crontab for all.
    Lines {
        input: &'a Input,
        place: Place,
        share: Share,
        crontab: Arc<OnceLock<Prepared<'a>>>,
    },
}

pub fn units(context: Context<'_>) -> Vec<Unit<'_>> {
    let size = |input: &Input| context.source(input.file).text.len() + 100;
    let mut bytes = 0;
    let fits = |one: &Input, next: &Input| {
        bytes += size(one);
        (bytes < BYTES_PER_UNIT && size(next) < BYTES_PER_UNIT) || std::mem::take(&mut bytes) == 0
    };
    let groups = Vec::from_iter(context.inputs.all.chunk_by(fits));
    let mut units = Vec::new();
    for inputs in &groups {
        let input = &inputs[0];
        let count = (size(&inputs[0]) / BYTES_PER_UNIT).min(ENOUGH_UNITS);
        match input.kind {
            FileKind::Crontab(place) if count > 1 && groups.len() < ENOUGH_UNITS => {
                let crontab = Arc::default();
                let shares = (0..count).map(|index| Share { index, count });
                units.extend(shares.map(|share| Unit::Lines {
                    input,
                    place,
                    share,
                    crontab: Arc::clone(&crontab),
                }));
            }
            _ => units.push(Unit::Inputs(inputs)),
        }
    }
    units
}
