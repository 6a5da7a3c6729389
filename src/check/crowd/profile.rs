//! The load that one class of jobs puts on the slots after a midnight on which it is due.

use super::load::ROUNDING;
use std::ops::Range;

pub enum Profile {
    /// A load for every slot.
    Dense(Vec<f64>),
    /// The loaded slots, ascending. A fleet has few dense classes, but may have thousands of these.
    Sparse(Vec<(usize, f64)>),
}

impl Profile {
    /// The sum of weights that each lie on a range of slots.
    pub fn of(spans: impl Iterator<Item = (Range<usize>, f64)>) -> Profile {
        let mut loads = Vec::new();
        spans.for_each(|(slots, weight)| {
            if loads.len() <= slots.end {
                loads.resize(slots.end + 1, 0.0);
            }
            loads[slots.start] += weight;
            loads[slots.end] -= weight;
        });
        let (mut level, mut loaded) = (0.0, 0);
        for load in &mut loads {
            level += *load;
            *load = if level > ROUNDING { level } else { 0.0 };
            loaded += usize::from(level > ROUNDING);
        }
        if loaded * 4 > loads.len() {
            return Profile::Dense(loads);
        }
        Profile::Sparse(loads.iter().copied().enumerate().filter(|(_, load)| *load > 0.0).collect())
    }

    /// Adds the loads of `slots` to the beginning of `totals`.
    pub fn add(&self, slots: Range<usize>, totals: &mut [f64]) {
        match self {
            Profile::Dense(loads) => {
                let loads = loads.get(slots.start..slots.end.min(loads.len())).unwrap_or_default();
                totals.iter_mut().zip(loads).for_each(|(total, load)| *total += load);
            }
            Profile::Sparse(loads) => {
                let index = |slot: usize| loads.partition_point(|(at, _)| *at < slot);
                for (slot, load) in &loads[index(slots.start)..index(slots.end.min(slots.start + totals.len()))] {
                    totals[slot - slots.start] += load;
                }
            }
        }
    }
}
