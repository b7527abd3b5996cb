//! An instruction's place in the source, from the comment that a dump puts after it.

/// In the path of a file that is not the user's own.
const LIBRARY_SIGNS: [&str; 2] = ["site-packages/", "/include/"];

/// The innermost first, and then each call that it was inlined at.
#[derive(Debug, PartialEq)]
pub struct Location(pub Vec<Frame>);

#[derive(Debug, PartialEq)]
pub struct Frame {
    pub path: String,
    /// 0 where a pass has cleared it.
    pub line: u32,
}

impl Location {
    /// From `a.h:3:5 @[ k.hip:12:7 ]`.
    pub(super) fn of_comment(comment: &str) -> Option<Location> {
        let mut frames = Vec::new();
        for place in comment.split(" @[ ") {
            let mut parts = place.trim_end_matches([' ', ']', '{']).split(':');
            frames.push(Frame {
                path: parts.next()?.to_owned(),
                line: parts.next()?.parse().ok()?,
            });
        }
        Some(Location(frames))
    }

    /// Such as `kernel.py:12`. A line of a library is of less use than the user's own.
    pub fn source(&self) -> Option<String> {
        let is_users = |frame: &&Frame| !LIBRARY_SIGNS.iter().any(|sign| frame.path.contains(sign));
        let frame = self.0.iter().find(is_users).or(self.0.first())?;
        if frame.line == 0 {
            return None;
        }
        Some(format!("{}:{}", frame.path.rsplit('/').next()?, frame.line))
    }
}
