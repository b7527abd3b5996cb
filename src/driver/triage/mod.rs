//! Answers a bug report: what it shows, a note to post, and a test to commit.
