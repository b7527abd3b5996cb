//! Reading an input and writing an output, each whole or not at all.

use anyhow::{Context, Result, ensure};
use std::borrow::Cow;
use std::io::{Read, Write};
use std::path::Path;

/// In bytes. Offsets into an input are 32 bits wide, and cleaning can make it several times longer.
const LARGEST_INPUT: u64 = 1 << 30;
/// Of plain bitcode, and of the wrapper that Apple's targets put around it.
const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

/// A file that holds others: where its mark is, the mark, what it is, and the command that opens it.
const CONTAINERS: [(usize, &[u8], &str, &str); 9] = [
    (0, b"\x1f\x8b", "compressed with gzip", "gunzip"),
    (0, b"\xfd7zXZ\0", "compressed with xz", "unxz"),
    (0, b"\x28\xb5\x2f\xfd", "compressed with zstd", "unzstd"),
    (4, b"1AY&SY", "compressed with bzip2", "bunzip2"),
    (0, b"\x04\x22\x4d\x18", "compressed with lz4", "unlz4"),
    (0, b"PK\x03\x04", "a zip archive", "unzip"),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7z archive", "7z x"),
    (0, b"!<arch>\n", "an ar archive", "ar x"),
    (256, b"\0ustar", "a tar archive", "tar -xf"),
];

pub enum Content {
    Bitcode(Vec<u8>),
    Text(String),
}

impl Content {
    /// `-` is standard input.
    pub fn at(path: &Path) -> Result<Content> {
        let read = || {
            if path == Path::new("-") {
                return Content::of(std::io::stdin().lock(), 0);
            }
            let file = std::fs::File::open(path)?;
            Content::of(&file, file.metadata()?.len())
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// `size` is 0 where it is not known.
    pub fn of(reader: impl Read, size: u64) -> Result<Content> {
        let bytes = read_within_limit(reader, size)?;
        if BITCODE_MAGICS.iter().any(|magic| bytes.starts_with(magic)) {
            return Ok(Content::Bitcode(bytes));
        }
        for (offset, mark, kind, command) in CONTAINERS {
            ensure!(
                !bytes
                    .get(offset..)
                    .is_some_and(|rest| rest.starts_with(mark)),
                "it is {kind}; unpack it first, with `{command}`"
            );
        }
        Ok(Content::Text(match encoding_rs::UTF_8.decode(&bytes).0 {
            // Nothing was changed, so the bytes need no copy.
            Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes)?,
            text => text.into_owned(),
        }))
    }
}

/// `size` is 0 where it is not known.
pub fn read_within_limit(reader: impl Read, size: u64) -> Result<Vec<u8>> {
    let too_large = || format!("it is larger than the limit of {} MiB", LARGEST_INPUT >> 20);
    ensure!(size <= LARGEST_INPUT, too_large());
    let mut bytes = Vec::with_capacity(size as usize + 1);
    reader.take(LARGEST_INPUT + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_INPUT, too_large());
    Ok(bytes)
}

pub fn read_text(path: &Path) -> Result<String> {
    match Content::at(path)? {
        Content::Text(text) => Ok(text),
        Content::Bitcode(_) => anyhow::bail!("{} is bitcode, where text is needed", path.display()),
    }
}

/// Leaves either the whole text in the file or the file as it was.
pub fn write_whole(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> Result<()> {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = target.metadata().ok();
        // Renaming over a device or a pipe would replace it.
        if existing
            .as_ref()
            .is_some_and(|metadata| !metadata.is_file())
        {
            return Ok(std::fs::write(path, &contents)?);
        }
        // A rename needs no right to write the file itself.
        let is_read_only = existing
            .as_ref()
            .is_some_and(|metadata| metadata.permissions().readonly());
        anyhow::ensure!(!is_read_only, "it is read-only");
        let folder = target
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let mut draft =
            tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        draft.write_all(contents.as_ref())?;
        if let Some(metadata) = existing {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.persist(target).map_err(|failure| failure.error)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
