//! A hash that never changes between machines or releases. Baselines and jitter depend on it.

/// FNV-1a over the parts, each followed by a separator, then mixed so that the low bits are usable.
pub fn of_parts<'t>(parts: impl IntoIterator<Item = &'t str>) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    mixed(parts.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, part| {
        step(part.bytes().fold(hash, step), 0xff)
    }))
}

pub fn of(text: &str) -> u64 {
    of_parts([text])
}

pub fn mixed(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
