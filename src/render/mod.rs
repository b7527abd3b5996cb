//! Sentences, tables, JSON and Markdown, for both front ends. It knows nothing of how anything was found.

mod assembly;
