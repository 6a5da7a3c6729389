//! A snapshot: a gzipped tar archive of plain files. It is read into memory, and nothing of it reaches the disk.
//!
//! Owners, modes and links stand in the index and not in the members, so unpacking one by hand makes no link either.

use super::record::{Record, Refusal};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::io::{self, Read, Write};
use std::path::{Component, Path};

const VERSION: u32 = 1;
const INDEX: &str = "index.json";
const FILES: &str = "root";
/// The host's logs and state. Only a question about runs needs them.
const RECORDS: &str = "records.json";
const LARGEST_UNPACKED: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Index {
    version: u32,
    #[serde(flatten)]
    record: Record,
}

pub struct Archive {
    pub record: Record,
    pub contents: Contents,
}

/// By the path on the host.
#[derive(Debug, Default)]
pub struct Contents(HashMap<String, Vec<u8>>);

impl Contents {
    pub fn file(&self, path: &Path, record: &Record) -> io::Result<Option<Vec<u8>>> {
        if let Some(bytes) = self.0.get(&*path.to_string_lossy()) {
            return Ok(Some(bytes.clone()));
        }
        match record.refusal(path) {
            Some(Refusal::PassedOver) => Ok(None),
            refusal => Err(refusal.map_or_else(not_held, Refusal::error)),
        }
    }
}

pub fn not_held() -> io::Error {
    io::Error::other("the snapshot does not hold it")
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("it is no whole snapshot: {cause}"))
}

pub fn write(
    out: impl Write,
    record: Record,
    files: &[(String, Vec<u8>)],
    records: &[u8],
) -> io::Result<()> {
    let packer = flate2::write::GzEncoder::new(out, flate2::Compression::default());
    let mut archive = tar::Builder::new(packer);
    let mut unpacked = 0;
    let mut add = |name: &str, bytes: &[u8]| {
        unpacked += bytes.len() as u64;
        if unpacked > LARGEST_UNPACKED {
            return Err(oversized());
        }
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(super::staged::PRIVATE);
        header.set_uid(0);
        header.set_gid(0);
        archive.append_data(&mut header, name, bytes)
    };
    let index = Index {
        version: VERSION,
        record,
    };
    add(INDEX, &serde_json::to_vec(&index)?)?;
    for (path, bytes) in files {
        add(&format!("{FILES}{path}"), bytes)?;
    }
    add(RECORDS, records)?;
    archive.into_inner()?.finish()?.flush()
}

fn oversized() -> io::Error {
    io::Error::other(format!(
        "a snapshot may unpack to {} MiB",
        LARGEST_UNPACKED >> 20
    ))
}

pub fn read(place: &Path) -> io::Result<Archive> {
    let mut members = members(place, |name| name != RECORDS)?;
    let index = members
        .remove(INDEX)
        .ok_or_else(|| damaged("it has no index"))?;
    check_version(&index)?;
    let Index { record, .. } = serde_json::from_slice(&index).map_err(damaged)?;
    let on_host =
        |(name, bytes): (String, Vec<u8>)| Some((name.strip_prefix(FILES)?.to_owned(), bytes));
    let contents = Contents(members.into_iter().filter_map(on_host).collect());
    Ok(Archive { record, contents })
}

pub fn read_records(place: &Path) -> io::Result<Vec<u8>> {
    let mut members = members(place, |name| name == RECORDS)?;
    members
        .remove(RECORDS)
        .ok_or_else(|| damaged("it has no records"))
}

/// A later format may differ in all but this key.
fn check_version(index: &[u8]) -> io::Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    match serde_json::from_slice(index).map_err(damaged)? {
        Versioned { version: VERSION } => Ok(()),
        Versioned { version } => Err(io::Error::other(format!(
            "it has format {version}, and this cronlint reads format {VERSION}"
        ))),
    }
}

fn members(place: &Path, is_wanted: impl Fn(&str) -> bool) -> io::Result<HashMap<String, Vec<u8>>> {
    let unpacker = flate2::read::GzDecoder::new(std::fs::File::open(place)?);
    let mut archive = tar::Archive::new(unpacker.take(LARGEST_UNPACKED));
    let members = wanted_members(&mut archive, is_wanted);
    // Only the end of the stream holds the checksum.
    let mut rest = archive.into_inner();
    let ending = io::copy(&mut rest, &mut io::sink());
    if rest.limit() == 0 {
        return Err(oversized());
    }
    ending.and(members).map_err(damaged)
}

fn wanted_members(
    archive: &mut tar::Archive<impl Read>,
    is_wanted: impl Fn(&str) -> bool,
) -> io::Result<HashMap<String, Vec<u8>>> {
    let mut members = HashMap::default();
    for member in archive.entries()? {
        let mut member = member?;
        let kind = member.header().entry_type();
        let path = member.path()?;
        let name = path.to_string_lossy().trim_start_matches("./").to_owned();
        let stays_inside = path
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if !stays_inside || !(kind.is_file() || kind.is_dir()) {
            return Err(io::Error::other(format!(
                "`{name}` is no plain file inside it"
            )));
        }
        if kind.is_file() && is_wanted(&name) {
            let mut bytes = Vec::new();
            member.read_to_end(&mut bytes)?;
            members.insert(name, bytes);
        }
    }
    Ok(members)
}
