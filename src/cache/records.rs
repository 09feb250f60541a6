//! The form of every cache file: a run of records, each a key's length, a value's length, a
//! checksum, the key and the value. Reading stops at the first bad one.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use super::schema;

pub const BUFFER: usize = 64 * 1024;
/// This bounds what a damaged length can make us allocate.
const LARGEST: usize = 64 * 1024 * 1024;

pub fn open(path: &Path) -> Option<BufReader<File>> {
    File::open(path).ok().map(|file| BufReader::with_capacity(BUFFER, file))
}

pub fn for_each(path: &Path, mut visit: impl FnMut(&[u8], &[u8])) {
    let Some(mut file) = open(path) else { return };
    let mut buffer = Vec::new();
    while let Some((key, value)) = read(&mut file, &mut buffer) {
        visit(key, value);
    }
}

pub fn read<'b>(from: &mut impl Read, buffer: &'b mut Vec<u8>) -> Option<(&'b [u8], &'b [u8])> {
    let mut header = [[0; 4]; 3];
    from.read_exact(header.as_flattened_mut()).ok()?;
    let [key_length, value_length, expected] = header.map(u32::from_le_bytes);
    let length = key_length as usize + value_length as usize;
    buffer.resize(Some(length).filter(|length| *length <= LARGEST)?, 0);
    from.read_exact(buffer).ok()?;
    let (key, value) = buffer.split_at(key_length as usize);
    (checksum(key, value) == expected).then_some((key, value))
}

pub fn write(out: &mut impl Write, key: &[u8], value: &[u8]) -> io::Result<()> {
    let header = [key.len() as u32, value.len() as u32, checksum(key, value)];
    out.write_all(&[header.map(u32::to_le_bytes).as_flattened(), key, value].concat())
}

/// It starts from the schema's number, so a record of another schema reads as damaged.
fn checksum(key: &[u8], value: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(schema());
    hasher.update(key);
    hasher.update(value);
    hasher.finalize()
}
