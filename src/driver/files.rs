use crate::input::LARGEST_INPUT;
use anyhow::{Context, Result, ensure};
use std::io::{Read, Write};
use std::path::Path;

/// `-` is standard input.
pub fn read_whole(path: &Path) -> Result<Vec<u8>> {
    let too_large = || format!("it is larger than the limit of {} MiB", LARGEST_INPUT >> 20);
    let read = || {
        let mut bytes = Vec::new();
        if path == Path::new("-") {
            std::io::stdin().take(LARGEST_INPUT + 1).read_to_end(&mut bytes)?;
        } else {
            let file = std::fs::File::open(path)?;
            let size = file.metadata()?.len();
            ensure!(size <= LARGEST_INPUT, too_large());
            bytes.reserve(size as usize + 1);
            file.take(LARGEST_INPUT + 1).read_to_end(&mut bytes)?;
        }
        ensure!(bytes.len() as u64 <= LARGEST_INPUT, too_large());
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Leaves either the whole text in the file or the file as it was.
pub fn write_whole(path: &Path, text: &str) -> Result<()> {
    let write = || -> Result<()> {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = target.metadata().ok();
        // Renaming over a device or a pipe would replace it.
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(std::fs::write(path, text)?);
        }
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut draft = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        draft.write_all(text.as_bytes())?;
        if let Some(metadata) = existing {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.persist(target).map_err(|failure| failure.error)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
