//! Reading that is bounded in size and never waits for a pipe or a device.

use rustix::fs::OFlags;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

pub const LARGEST: u64 = 32 << 20;
/// A file whose name says nothing is judged by this much of it.
const HEAD: u64 = 32 << 10;

pub fn too_large() -> io::Error {
    io::Error::new(
        ErrorKind::FileTooLarge,
        format!("it is larger than {} MiB", LARGEST >> 20),
    )
}

pub fn not_regular() -> io::Error {
    io::Error::new(ErrorKind::Unsupported, "it is not a regular file")
}

/// Appends the rest of `reader` to `bytes`.
pub fn limited(reader: impl Read, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    reader.take(LARGEST + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

/// The file and its size. Opening a device can have effects, so a type that is not yet known is looked at first.
fn open(path: &Path, is_regular: bool) -> io::Result<(File, u64)> {
    if !is_regular && !path.metadata()?.is_file() {
        return Err(not_regular());
    }
    let file = File::options()
        .read(true)
        .custom_flags(OFlags::NONBLOCK.bits() as i32)
        .open(path)?;
    let size = file.metadata()?.len();
    Ok((file, size))
}

pub fn whole(path: &Path) -> io::Result<Vec<u8>> {
    job_file(path, false, |_| true).map(Option::unwrap_or_default)
}

/// The permission bits of a file.
pub fn mode(path: &Path) -> Option<u32> {
    Some(path.metadata().ok()?.permissions().mode() & 0o7777)
}

/// Configuration and other text that people write in any Unicode form.
pub fn text(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&whole(path)?).0.into_owned())
}

/// `None` if its beginning shows that the rest is not worth reading.
pub fn job_file(
    path: &Path,
    is_regular: bool,
    is_plausible: impl Fn(&[u8]) -> bool,
) -> io::Result<Option<Vec<u8>>> {
    // `cronlint <(crontab -l)` hands over a pipe that already has its writer.
    let is_inherited = path.starts_with("/dev/fd")
        || path.starts_with("/proc/self/fd")
        || path == Path::new("/dev/stdin");
    if !is_regular && is_inherited && path.metadata()?.file_type().is_fifo() {
        return limited(File::open(path)?, Vec::new()).map(Some);
    }
    let (mut file, size) = open(path, is_regular)?;
    let mut bytes = vec![0; size.min(HEAD) as usize];
    let length = file.read(&mut bytes)?;
    bytes.truncate(length);
    match size {
        _ if !is_plausible(&bytes) => Ok(None),
        _ if size > LARGEST => Err(too_large()),
        _ if length as u64 == size && size > 0 => Ok(Some(bytes)),
        _ => {
            bytes.reserve_exact(size.saturating_sub(length as u64) as usize + 1);
            limited(file, bytes).map(Some)
        }
    }
}
