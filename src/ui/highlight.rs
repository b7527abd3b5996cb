//! Splits a line of MIR into the words that get a style and that the cursor stops on.

use rustc_hash::FxHashMap;
use std::cell::RefCell;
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

#[derive(Clone)]
pub struct Word {
    pub token: Token,
    pub bytes: Range<usize>,
}

const SCOPES: [(&str, Token); 6] = [
    ("variable.mir", Token::Register),
    ("storage.type.mir", Token::Class),
    ("keyword.mir", Token::Opcode),
    ("entity.name.mir", Token::Reference),
    ("support.mir", Token::Flag),
    ("comment.mir", Token::Aside),
];
const MOST_REMEMBERED: usize = 20_000;

thread_local! {
    static HIGHLIGHTER: RefCell<Highlighter> =
        RefCell::new(Highlighter::new().expect("the built-in grammar is valid"));
}

pub fn words(line: &str) -> Rc<[Word]> {
    HIGHLIGHTER.with_borrow_mut(|highlighter| highlighter.words(line))
}

struct Highlighter {
    syntaxes: SyntaxSet,
    scopes: Vec<(Scope, Token)>,
    /// By the shape of a line: digits never change its words, and most lines differ only in those.
    remembered: FxHashMap<String, Rc<[Word]>>,
}

impl Highlighter {
    fn new() -> anyhow::Result<Highlighter> {
        let grammar = include_str!("mir.sublime-syntax");
        let mut syntaxes = SyntaxSetBuilder::new();
        syntaxes.add(SyntaxDefinition::load_from_str(grammar, false, None)?);
        let mut scopes = Vec::new();
        for (name, token) in SCOPES {
            scopes.push((Scope::new(name)?, token));
        }
        Ok(Highlighter {
            syntaxes: syntaxes.build(),
            scopes,
            remembered: FxHashMap::default(),
        })
    }

    fn words(&mut self, line: &str) -> Rc<[Word]> {
        let shape = line.replace(|c: char| c.is_ascii_digit(), "0");
        if let Some(words) = self.remembered.get(&shape) {
            return words.clone();
        }
        if self.remembered.len() >= MOST_REMEMBERED {
            self.remembered.clear();
        }
        let words: Rc<[Word]> = self.parse(line).into();
        self.remembered.insert(shape, words.clone());
        words
    }

    fn parse(&self, line: &str) -> Vec<Word> {
        let operations = ParseState::new(&self.syntaxes.syntaxes()[0])
            .parse_line(line, &self.syntaxes)
            .unwrap_or_default();
        let mut words = Vec::new();
        for pair in operations.windows(2) {
            if let (start, ScopeStackOp::Push(scope)) = pair[0]
                && let (end, ScopeStackOp::Pop(_)) = pair[1]
                && let Some(&(_, token)) = self.scopes.iter().find(|known| known.0 == scope)
            {
                let bytes = start..end;
                words.push(Word { token, bytes });
            }
        }
        words
    }
}
