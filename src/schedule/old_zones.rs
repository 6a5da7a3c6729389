//! The older zone data of chrono-tz, which stands for a host that was not updated. The build writes the table.

pub const VERSION: &str = env!("OLD_ZONES_VERSION");

/// A line for each set of zones that agree: their names, a colon, and `INSTANT=OFFSET` for each change.
const TABLE: &str = include_str!(concat!(env!("OUT_DIR"), "/old_zones.txt"));

pub fn names() -> impl Iterator<Item = &'static str> {
    TABLE
        .lines()
        .filter_map(|line| line.split_once(':'))
        .flat_map(|(names, _)| names.split_ascii_whitespace())
}

/// A zone's UTC offset at an instant, as far as the table reaches.
pub fn offsets(name: &str) -> impl Fn(i64) -> Option<i64> + use<> {
    let line = memchr::memmem::find(TABLE.as_bytes(), format!(" {name} ").as_bytes())
        .and_then(|at| TABLE[at + 1..].lines().next());
    let changes = line
        .unwrap_or_default()
        .split(' ')
        .filter_map(|change| change.split_once('='));
    let changes: Vec<(i64, Option<i64>)> = changes
        .filter_map(|(at, offset)| Some((at.parse().ok()?, offset.parse().ok())))
        .collect();
    move |instant| {
        changes[..changes.partition_point(|(at, _)| *at <= instant)]
            .last()?
            .1
    }
}
