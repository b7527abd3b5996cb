//! Adds files to a folder: all of them, or none.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

const DRAFT_PREFIX: &str = ".mirstep-draft-";

/// Fails now where `write_folder` would later, after a long search.
pub fn check_writable(folder: &Path) -> Result<()> {
    draft_for(folder)
        .map(drop)
        .with_context(|| format!("cannot write {}", folder.display()))
}

/// A file of the same name is replaced, and any other is kept.
pub fn write_folder(folder: &Path, files: &[(String, String)]) -> Result<()> {
    let write = || -> Result<()> {
        let draft = draft_for(folder)?;
        let (new, old) = (draft.path().join("new"), draft.path().join("old"));
        fs::create_dir(&new)?;
        for (name, text) in files {
            ensure!(!folder.join(name).is_dir(), "{name} is a folder");
            fs::write(new.join(name), text)?;
        }
        if !folder.exists() {
            fs::create_dir_all(folder.parent().unwrap_or(folder))?;
            return Ok(fs::rename(new, folder)?);
        }
        fs::create_dir(&old)?;
        let mut moves = Vec::new();
        for (name, _) in files {
            if folder.join(name).symlink_metadata().is_ok() {
                moves.push((folder.join(name), old.join(name)));
            }
            moves.push((new.join(name), folder.join(name)));
        }
        Ok(rename_all(&moves)?)
    };
    write().with_context(|| format!("cannot write {}", folder.display()))
}

/// In the folder, or the nearest above it that exists, since a rename cannot leave its file system.
fn draft_for(folder: &Path) -> Result<tempfile::TempDir> {
    let folder = std::path::absolute(folder)?;
    let nearest = folder
        .ancestors()
        .find(|path| path.exists())
        .unwrap_or(&folder);
    ensure!(nearest.is_dir(), "{} is not a folder", nearest.display());
    Ok(tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .tempdir_in(nearest)?)
}

fn rename_all(moves: &[(PathBuf, PathBuf)]) -> std::io::Result<()> {
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = fs::rename(from, to) {
            for (from, to) in moves[..done].iter().rev() {
                fs::rename(to, from)?;
            }
            return Err(error);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(names: &[&str], text: &str) -> Vec<(String, String)> {
        names
            .iter()
            .map(|&name| (name.to_owned(), text.to_owned()))
            .collect()
    }

    fn contents(folder: &Path) -> Vec<String> {
        let mut all = Vec::new();
        for entry in fs::read_dir(folder).unwrap().flatten() {
            let text = fs::read_to_string(entry.path()).unwrap_or_default();
            all.push(format!("{}={text}", entry.file_name().display()));
        }
        all.sort();
        all
    }

    #[test]
    fn a_second_write_adds_and_replaces() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("deep/out");
        write_folder(&folder, &files(&["a", "b"], "1")).unwrap();
        write_folder(&folder, &files(&["b", "c"], "2")).unwrap();
        assert_eq!(contents(&folder), ["a=1", "b=2", "c=2"]);
    }

    #[test]
    fn a_failure_leaves_things_as_they_were() {
        let root = tempfile::tempdir().unwrap();
        assert!(write_folder(&root.path().join("out"), &files(&["a", "no/such"], "1")).is_err());
        assert!(contents(root.path()).is_empty());
        write_folder(root.path(), &files(&["a"], "1")).unwrap();
        // The second `b` has been moved already when its turn comes.
        assert!(write_folder(root.path(), &files(&["a", "b", "b"], "2")).is_err());
        assert_eq!(contents(root.path()), ["a=1"]);
    }
}
