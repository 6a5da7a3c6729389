//! A counter on standard error, for runs that take long.

use std::cell::Cell;
use std::io::Write;
use std::time::{Duration, Instant};

const QUIET_START: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
const ERASE_LINE: &str = "\r\x1b[K";

pub struct Progress {
    /// When to draw next; never without a terminal.
    due: Cell<Option<Instant>>,
    is_drawn: Cell<bool>,
}

impl Progress {
    pub fn new(is_wanted: bool) -> Progress {
        Progress { due: Cell::new(is_wanted.then(|| Instant::now() + QUIET_START)), is_drawn: Cell::new(false) }
    }

    pub fn step(&self, doing: &str, count: usize, noun: &str) {
        if self.due.get().is_some_and(|due| Instant::now() >= due) {
            let _ = write!(std::io::stderr(), "{ERASE_LINE}{doing} {}", crate::prose::counted(count, noun));
            self.due.set(Some(Instant::now() + REDRAW));
            self.is_drawn.set(true);
        }
    }

    pub fn clear(&self) {
        if self.is_drawn.replace(false) {
            let _ = write!(std::io::stderr(), "{ERASE_LINE}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
