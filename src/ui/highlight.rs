//! Splits a line of MIR into the words that get a style and that the cursor stops on.

use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;
use syntect::parsing::{
    ParseState, Scope, ScopeStackOp, SyntaxDefinition, SyntaxSet, SyntaxSetBuilder,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    Register,
    /// With its colon.
    Class,
    Opcode,
    /// A block, a subregister index or a stack slot.
    Reference,
    Flag,
    /// Memory operands, strings and remarks.
    Aside,
}

pub type Words = Rc<[(Token, Range<usize>)]>;

const SCOPES: [(&str, Token); 6] = [
    ("variable.mir", Token::Register),
    ("storage.type.mir", Token::Class),
    ("keyword.mir", Token::Opcode),
    ("entity.name.mir", Token::Reference),
    ("support.mir", Token::Flag),
    ("comment.mir", Token::Aside),
];
const MOST_REMEMBERED: usize = 20_000;

pub struct Highlighter {
    syntaxes: SyntaxSet,
    scopes: Vec<(Scope, Token)>,
    /// By the shape of a line: digits never change its words, and most lines differ only in those.
    remembered: FxHashMap<String, Words>,
}

impl Highlighter {
    pub fn new() -> anyhow::Result<Highlighter> {
        let mut syntaxes = SyntaxSetBuilder::new();
        syntaxes.add(SyntaxDefinition::load_from_str(
            include_str!("mir.sublime-syntax"),
            false,
            None,
        )?);
        let scopes = SCOPES
            .into_iter()
            .map(|(name, token)| Ok((Scope::new(name)?, token)))
            .collect::<anyhow::Result<_>>()?;
        Ok(Highlighter {
            syntaxes: syntaxes.build(),
            scopes,
            remembered: FxHashMap::default(),
        })
    }

    pub fn words(&mut self, line: &str) -> Words {
        let shape = line.replace(|c: char| c.is_ascii_digit(), "0");
        if let Some(words) = self.remembered.get(&shape) {
            return words.clone();
        }
        let operations = ParseState::new(&self.syntaxes.syntaxes()[0])
            .parse_line(line, &self.syntaxes)
            .unwrap_or_default();
        let words = operations.windows(2).filter_map(|pair| match pair {
            [
                (start, ScopeStackOp::Push(scope)),
                (end, ScopeStackOp::Pop(_)),
            ] => self
                .scopes
                .iter()
                .find(|(known, _)| known == scope)
                .map(|&(_, token)| (token, *start..*end)),
            _ => None,
        });
        let words: Words = words.collect();
        if self.remembered.len() >= MOST_REMEMBERED {
            self.remembered.clear();
        }
        self.remembered.insert(shape, words.clone());
        words
    }
}
