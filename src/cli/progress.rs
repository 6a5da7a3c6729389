//! A line on standard error, for work that takes long.

use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

const ERASE_LINE: &str = "\r\x1b[K";

/// Less work than this is over before a thread would pay.
const LEAST_WORK: usize = 500;

/// It shows until it is dropped.
pub struct Progress(Option<(Sender<()>, JoinHandle<()>)>);

impl Progress {
    pub fn after_a_while(
        is_wanted: bool,
        doing: &'static str,
        count: usize,
        noun: &'static str,
    ) -> Progress {
        let start = || {
            let (done, waiting) = mpsc::channel();
            let show = move || {
                let mut seconds = 0;
                while waiting.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout)
                {
                    seconds += 1;
                    let _ = write!(
                        std::io::stderr(),
                        "{ERASE_LINE}{doing} {}, {seconds} s",
                        crate::text::prose::counted(count, noun)
                    );
                }
                let _ = write!(
                    std::io::stderr(),
                    "{}",
                    if seconds > 0 { ERASE_LINE } else { "" }
                );
            };
            (done, std::thread::spawn(show))
        };
        Progress((is_wanted && count >= LEAST_WORK).then(start))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((done, thread)) = self.0.take() {
            drop(done);
            let _ = thread.join();
        }
    }
}
