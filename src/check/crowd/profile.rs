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
    /// The sum of weights that each lie on a range of slots. Most lie within the first `usual` ones.
    pub fn of(usual: usize, spans: impl Iterator<Item = (Range<usize>, f64)>) -> Profile {
        let mut loads = Vec::with_capacity(usual + 1);
        spans.for_each(|(slots, weight)| {
            if loads.len() <= slots.end {
                loads.resize(slots.end + 1, 0.0);
            }
            loads[slots.start] += weight;
            loads[slots.end] -= weight;
        });
        let mut level = 0.0;
        for load in &mut loads {
            level += *load;
            *load = level;
        }
        Profile::of_loads(loads)
    }

    fn of_loads(mut loads: Vec<f64>) -> Profile {
        for load in loads.iter_mut() {
            *load = if *load > ROUNDING { *load } else { 0.0 };
        }
        if loads.iter().filter(|load| **load > 0.0).count() * 4 > loads.len() {
            return Profile::Dense(loads);
        }
        Profile::Sparse(
            loads
                .iter()
                .copied()
                .enumerate()
                .filter(|(_, load)| *load > 0.0)
                .collect(),
        )
    }

    pub fn is_dense(&self) -> bool {
        matches!(self, Profile::Dense(_))
    }

    fn len(&self) -> usize {
        match self {
            Profile::Dense(loads) => loads.len(),
            Profile::Sparse(loads) => loads.last().map_or(0, |(slot, _)| slot + 1),
        }
    }

    /// What is left when a part of this load is taken away.
    pub fn without(&self, part: &Profile) -> Profile {
        let mut loads = vec![0.0; self.len()];
        part.add(0..self.len(), &mut loads);
        loads.iter_mut().for_each(|load| *load = -*load);
        self.add(0..self.len(), &mut loads);
        Profile::of_loads(loads)
    }

    /// Adds the loads of `slots` to the beginning of `totals`. A sparse profile returns the highest total that it made.
    pub fn add(&self, slots: Range<usize>, totals: &mut [f64]) -> f64 {
        let mut highest = 0.0;
        match self {
            Profile::Dense(loads) => {
                let loads = loads
                    .get(slots.start..slots.end.min(loads.len()))
                    .unwrap_or_default();
                for (total, load) in totals.iter_mut().zip(loads) {
                    *total += load;
                }
            }
            Profile::Sparse(loads) => {
                let index = |slot: usize| loads.partition_point(|(at, _)| *at < slot);
                for (slot, load) in
                    &loads[index(slots.start)..index(slots.end.min(slots.start + totals.len()))]
                {
                    let total = &mut totals[slot - slots.start];
                    *total += load;
                    highest = if *total > highest { *total } else { highest };
                }
            }
        }
        highest
    }
}
