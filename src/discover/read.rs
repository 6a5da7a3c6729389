//! Reading that is bounded in size and never waits for a pipe or a device.

use rustix::fs::OFlags;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::Path;

pub const LARGEST: u64 = 32 << 20;
/// A file whose name says nothing is judged by this much of it.
const HEAD: u64 = 32 << 10;

fn too_large() -> io::Error {
    io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than {} MiB", LARGEST >> 20))
}

/// Appends the rest of `reader` to `bytes`.
pub fn limited(reader: impl Read, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    reader.take(LARGEST + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST { Err(too_large()) } else { Ok(bytes) }
}

/// The file and its size.
fn open(path: &Path) -> io::Result<(File, u64)> {
    // Opening a device can have effects, so its type is looked at first.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::Unsupported, "it is not a regular file"));
    }
    Ok((File::options().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path)?, metadata.len()))
}

pub fn whole(path: &Path) -> io::Result<Vec<u8>> {
    job_file(path, false, |_| true).map(Option::unwrap_or_default)
}

/// Configuration and other text that people write in any Unicode form.
pub fn text(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&whole(path)?).0.into_owned())
}

/// `None` if its beginning shows that the rest is not worth reading.
pub fn job_file(path: &Path, named: bool, is_plausible: impl Fn(&[u8]) -> bool) -> io::Result<Option<Vec<u8>>> {
    // `cronlint <(crontab -l)` hands over a pipe that already has its writer.
    let is_inherited =
        path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd") || path == Path::new("/dev/stdin");
    if named && is_inherited && path.metadata()?.file_type().is_fifo() {
        return limited(File::open(path)?, Vec::new()).map(Some);
    }
    let (file, size) = open(path)?;
    let mut bytes = Vec::with_capacity(size.min(HEAD) as usize + 1);
    (&file).take(HEAD).read_to_end(&mut bytes)?;
    match size {
        _ if !is_plausible(&bytes) => Ok(None),
        _ if size > LARGEST => Err(too_large()),
        _ if (bytes.len() as u64) < HEAD => Ok(Some(bytes)),
        _ => {
            bytes.reserve_exact(size.saturating_sub(HEAD) as usize + 1);
            limited(file, bytes).map(Some)
        }
    }
}
