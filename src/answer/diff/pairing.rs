//! Sets the jobs of one side beside those of another, the surest signs first.

use foldhash::HashMap;

/// The jobs of one side by each of their signs, so that many other sides can be set beside it.
pub struct Pairing<const N: usize> {
    by_sign: [HashMap<u64, Vec<usize>>; N],
    count: usize,
}

impl<const N: usize> Pairing<N> {
    pub fn of(signs: impl IntoIterator<Item = [Option<u64>; N]>) -> Pairing<N> {
        let mut pairing = Pairing {
            by_sign: std::array::from_fn(|_| HashMap::default()),
            count: 0,
        };
        for signs in signs {
            pairing.add(signs);
        }
        pairing
    }

    /// Returns the job's position.
    pub fn add(&mut self, signs: [Option<u64>; N]) -> usize {
        for (known, sign) in self.by_sign.iter_mut().zip(signs) {
            if let Some(sign) = sign {
                known.entry(sign).or_default().push(self.count);
            }
        }
        self.count += 1;
        self.count - 1
    }

    /// For each of the others, the position of its counterpart. None is given twice.
    pub fn counterparts(&self, others: &[[Option<u64>; N]]) -> Vec<Option<usize>> {
        let mut found = vec![None; others.len()];
        let mut taken = foldhash::HashSet::default();
        for (rank, known) in self.by_sign.iter().enumerate() {
            let mut waiting = HashMap::default();
            for (slot, signs) in found
                .iter_mut()
                .zip(others)
                .filter(|(slot, _)| slot.is_none())
            {
                let Some((sign, candidates)) =
                    signs[rank].and_then(|sign| known.get_key_value(&sign))
                else {
                    continue;
                };
                let untried = waiting
                    .entry(sign)
                    .or_insert_with(|| candidates.iter().copied());
                *slot = untried.find(|candidate| taken.insert(*candidate));
            }
        }
        found
    }
}
