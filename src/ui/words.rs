//! The menu that explains the terms in a text.

use super::menu::{Item, Menu};
use crate::analysis::glossary::{define, define_all};
use crate::mir::target::Subtarget;

/// `word` comes first. Choosing an entry gives its definition, to be explained in turn. `None` if there is no term.
pub fn menu<C: Clone>(
    word: Option<&str>,
    text: &str,
    subtarget: &Subtarget,
    choice_of: impl Fn(String) -> C,
) -> Option<Menu<C>> {
    let mut definitions = define_all(text, subtarget);
    if let Some(first) = word.and_then(|word| define(word, subtarget)) {
        definitions.retain(|other| other.meaning != first.meaning);
        definitions.insert(0, first);
    }
    let mut items = Vec::new();
    for found in definitions {
        let item = Item::prose(format!("{}\n    {}", found.term, found.meaning));
        items.push(item.choosing(choice_of(found.meaning)));
    }
    (!items.is_empty()).then(|| Menu::new("Words (Enter explains those in a definition)", items))
}
