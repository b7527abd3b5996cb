//! The places that no program is started from, and no Python module imported from.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct Distrusted {
    /// Folders that were given as input. Anything under one came with it.
    trees: Vec<PathBuf>,
    /// The current folder, and those that hold an input file. What lies deeper, such as a virtual environment, is the user's.
    folders: Vec<PathBuf>,
}

impl Distrusted {
    /// False if it adds nothing.
    pub fn add(&mut self, input: &Path) -> bool {
        let mut places = Vec::from_iter(std::env::current_dir().map(|here| (here, false)));
        if input.is_dir() {
            places.push((input.to_owned(), true));
        } else {
            // A link and its target each have neighbours.
            for file in [std::path::absolute(input), input.canonicalize()] {
                let folder = file.ok().and_then(|file| Some(file.parent()?.to_owned()));
                places.extend(folder.map(|folder| (folder, false)));
            }
        }
        let mut is_new = false;
        for (place, is_tree) in places {
            let Ok(place) = place.canonicalize() else {
                continue;
            };
            let is_in_tree = self.trees.iter().any(|tree| place.starts_with(tree));
            let known = if is_tree {
                &mut self.trees
            } else {
                &mut self.folders
            };
            if !is_in_tree && !known.contains(&place) {
                known.push(place);
                is_new = true;
            }
        }
        is_new
    }

    /// Whether the path, or any link on the way to it, is under a folder that was given as input.
    pub fn is_under_input(&self, path: &Path) -> bool {
        let mut resolved = path.ancestors().filter_map(|step| step.canonicalize().ok());
        resolved.any(|step| self.trees.iter().any(|tree| step.starts_with(tree)))
    }

    pub fn allows_imports_from(&self, folder: &Path) -> bool {
        let is_beside_input = folder
            .canonicalize()
            .is_ok_and(|folder| self.folders.contains(&folder));
        !is_beside_input && !self.is_under_input(folder)
    }
}
