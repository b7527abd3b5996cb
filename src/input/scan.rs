//! One walk over a text, which cuts it into pieces.

use super::kind::{COMPLAINT, DUMP_END, DUMP_START, Kind, PRINTERS_COMPLAINT};
use super::lines::{Line, lines};
use super::other_passes;
use super::piece::{Form, Passage, Piece};
use super::stage::{self, NEIGHBOURHOODS, Stage};
use rustc_hash::{FxHashMap, FxHashSet};

/// The title of the pass that writes assembly.
const PRINTER: &str = "AMDGPU Assembly Printer";

/// One `*** Bad machine code` report, or the assembly printer's like of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Complaint {
    pub line: usize,
    pub message: String,
    pub function: Option<String>,
    pub instruction: Option<String>,
    /// Whether it is the printer's, and so about the final code.
    pub is_final: bool,
}

#[derive(Default)]
pub struct Scan<'a> {
    /// The MIR that may be worth parsing.
    pub passages: Vec<Passage<'a>>,
    /// The last dump that has left SSA form. It is of use only to tell the target.
    pub late_body: Vec<Line<'a>>,
    pub other_pieces: Vec<Piece>,
    pub complaints: Vec<Complaint>,
    /// The first `define` line for each name, as IR spells it.
    pub definitions: FxHashMap<String, String>,
    /// The triple and the attribute groups.
    pub module_lines: String,
}

struct Scanner<'a> {
    text: &'a str,
    found: Scan<'a>,
    open: Option<Passage<'a>>,
    /// The lines since the last piece that could introduce the next, nearest last.
    introduction: Vec<Line<'a>>,
    /// The form that the last line outside MIR was part of.
    continuing: Option<Form>,
    /// The functions of which a dump in SSA form has been kept.
    dumped: FxHashSet<String>,
    module_keys: FxHashSet<String>,
    checks_show_output: bool,
}

pub fn scan(text: &str) -> Scan<'_> {
    let runs = |pass: &str| {
        text.contains(&format!("-run-pass={pass} ")) || text.contains(&format!("-run-pass {pass} "))
    };
    let (found, open, introduction, continuing, dumped, module_keys) = Default::default();
    let checks_show_output =
        text.contains("RUN:") && NEIGHBOURHOODS.iter().any(|place| runs(place.pass));
    let mut scanner = Scanner {
        text,
        found,
        open,
        introduction,
        continuing,
        dumped,
        module_keys,
        checks_show_output,
    };
    for line in lines(text) {
        if let Some(line) = scanner.extend_open(line) {
            scanner.close();
            scanner.start(line);
        }
    }
    scanner.close();
    drop_repeats(&mut scanner.found);
    disown_other_pairs(text, &mut scanner.found.passages);
    // llc verifies a file as it loads it, and then prints the function with no banner.
    if !scanner.found.complaints.is_empty() && text.contains("MIRParser") {
        for Passage { piece, .. } in &mut scanner.found.passages {
            if piece.form == Form::Dump && piece.stage == Stage::Unstated {
                piece.stage = Stage::Before;
            }
        }
    }
    scanner.found
}

/// A log has the same error for each unit that is compiled, and a reply quotes what it answers.
fn drop_repeats(found: &mut Scan) {
    let mut seen = FxHashSet::default();
    found.complaints.retain(|own| {
        seen.insert((
            own.message.clone(),
            own.function.clone(),
            own.instruction.clone(),
        ))
    });
    let lines: FxHashSet<_> = found.complaints.iter().map(|own| own.line).collect();
    found
        .other_pieces
        .retain(|piece| piece.form != Form::VerifierReport || lines.contains(&piece.line));
    let mut seen = FxHashSet::default();
    found.passages.retain(|passage| {
        let lines = || passage.body.iter().map(|line| line.text.to_string());
        passage.piece.form != Form::Fragment
            || seen.insert((passage.piece.stage, Vec::from_iter(lines())))
    });
}

/// A bare "before" and "after" are about the pass that the text is about.
fn disown_other_pairs(text: &str, passages: &mut [Passage]) {
    let is_bare = |passage: &Passage| {
        passage.beside.is_none() && matches!(passage.piece.stage, Stage::Before | Stage::After)
    };
    let is_result = |passage: &Passage| is_bare(passage) && passage.piece.stage == Stage::After;
    if !passages.iter().any(is_result) {
        return;
    }
    let captioned = passages
        .iter()
        .filter(|passage| passage.piece.form != Form::Dump)
        .find_map(|passage| passage.piece.other_pass.clone());
    let is_paired = passages
        .iter()
        .any(|passage| passage.piece.stage == Stage::Before);
    // As in "Before machine-sink:", and then only "After:".
    let subject = match captioned.filter(|_| !is_paired) {
        None if !stage::names_own_pass(text) => other_passes::first_in(text),
        captioned => captioned,
    };
    let Some(subject) = subject else {
        return;
    };
    for passage in passages.iter_mut().filter(|passage| is_bare(passage)) {
        passage.piece.stage = Stage::Elsewhere;
        passage.piece.other_pass = Some(subject.clone());
    }
}

impl<'a> Scanner<'a> {
    /// Gives the line back if it does not belong to the open piece.
    fn extend_open(&mut self, mut line: Line<'a>) -> Option<Line<'a>> {
        let Some(open) = &mut self.open else {
            return Some(line);
        };
        let form = open.piece.form;
        let in_header = open.body.is_empty();
        match line.kind {
            Kind::Name if line.directive.is_some() && form == Form::MirFile => open.body.push(line),
            Kind::DumpEnd => {
                open.is_closed = true;
                self.close();
            }
            Kind::Fence
            | Kind::Banner
            | Kind::DumpStart
            | Kind::Name
            | Kind::Rule
            | Kind::Complaint => {
                return Some(line);
            }
            Kind::Diff if line.text.starts_with("@@") => open.body.push(Line {
                kind: Kind::Cut,
                ..line
            }),
            Kind::Blank => {}
            Kind::Comment if form == Form::Fragment && is_caption(&line) => return Some(line),
            Kind::Comment => {}
            Kind::Cut if in_header && form != Form::Fragment => {}
            Kind::Label | Kind::Instruction | Kind::BlockList | Kind::Cut => {
                if form != Form::MirFile || !in_header || line.kind != Kind::BlockList {
                    open.body.push(line);
                }
            }
            _ if in_header && form != Form::Fragment && form != Form::CheckLines => {
                open.header.push(line)
            }
            _ => match open.body.last_mut() {
                Some(last) if continues(last, &line) => {
                    last.text.to_mut().extend([" ", &line.text]);
                    last.number = line.number;
                }
                // Between the two ends of a dump, this is a damaged line or a stray message.
                _ if form == Form::Dump && open.is_closed => {
                    line.kind = Kind::Instruction;
                    open.body.push(line);
                }
                _ => return Some(line),
            },
        }
        None
    }

    fn start(&mut self, line: Line<'a>) {
        let form = match line.kind {
            Kind::DumpStart => Form::Dump,
            Kind::Name | Kind::Label | Kind::Instruction if line.directive.is_some() => {
                Form::CheckLines
            }
            Kind::Name => Form::MirFile,
            Kind::Label | Kind::Instruction => Form::Fragment,
            Kind::BlockList if line.text != "}" => Form::Fragment,
            _ => return self.pass_by(line),
        };
        let mut passage = Passage::new(Piece::new(line.number, form));
        let introduction = std::mem::take(&mut self.introduction);
        let is_banner = |line: &&Line| {
            line.kind == Kind::Banner || form == Form::Dump && line.text.starts_with("# After ")
        };
        match introduction.last().filter(is_banner) {
            Some(banner) => {
                (passage.piece.stage, passage.beside) = stage::of_banner(&banner.text);
                if passage.beside.is_none() {
                    passage.piece.other_pass = stage::pass_in_banner(&banner.text);
                }
            }
            None => {
                // A long comment is about the code's meaning, not about where it is from.
                let mut captions = introduction
                    .iter()
                    .rev()
                    .filter(|line| line.kind != Kind::Comment || is_caption(line));
                if let Some(caption) = captions.find_map(|line| stage::of_words(&line.text)) {
                    passage.piece.stage = caption.stage;
                    passage.piece.other_pass = caption.other_pass;
                }
            }
        }
        if let Some(complaint) = self.found.complaints.last_mut()
            && complaint.is_final
            && line.number == complaint.line + 1
        {
            complaint.instruction = Some(line.text.to_string());
            passage.piece.stage = Stage::Elsewhere;
            passage.piece.other_pass = Some(PRINTER.to_owned());
        }
        match line.kind {
            Kind::DumpStart => {
                let title = line
                    .text
                    .split_once(DUMP_START)
                    .map_or("", |(_, title)| title);
                passage.piece.function = Some(
                    title
                        .rsplit_once(':')
                        .map_or(title, |(name, _)| name)
                        .to_owned(),
                );
                passage.is_closed = self.has_end(line.offset);
                passage.header.push(line);
            }
            Kind::Name => {
                passage.piece.function = Some(
                    line.text["name:".len()..]
                        .trim()
                        .trim_matches(['\'', '"'])
                        .to_owned(),
                );
                passage.is_closed = form == Form::MirFile;
            }
            _ => passage.body.push(line),
        }
        self.open = Some(passage);
        self.continuing = None;
    }

    /// Whether the dump that starts here runs to its last line without a break.
    fn has_end(&self, start: usize) -> bool {
        let rest = self.text[start..]
            .split_once('\n')
            .map_or("", |(_, rest)| rest)
            .as_bytes();
        let find = |text: &[u8], mark: &str| memchr::memmem::find(text, mark.as_bytes());
        let own = &rest[..find(rest, DUMP_START).unwrap_or(rest.len())];
        find(own, DUMP_END).is_some_and(|end| find(&own[..end], "```").is_none())
    }

    fn close(&mut self) {
        let Some(mut passage) = self.open.take() else {
            return;
        };
        if passage.piece.form == Form::MirFile {
            // There it is YAML's own mark for the end of a document.
            passage
                .body
                .pop_if(|line| line.kind == Kind::Cut && line.text == "...");
        }
        let properties = passage
            .header
            .first()
            .and_then(|title| title.text.rsplit_once(": "))
            .map(|title| title.1);
        let has_left_ssa = passage.piece.form == Form::Dump
            && properties.is_some_and(|all| {
                !all.contains("IsSSA") && (all.contains("NoPHIs") || all.contains("NoVRegs"))
            });
        if has_left_ssa && passage.beside.is_none() {
            passage.piece.stage = Stage::Elsewhere;
            self.found.late_body = passage.body;
            return self.found.other_pieces.push(passage.piece);
        }
        // Only the register allocator writes this flag.
        let is_allocated = |line: &Line| line.text.contains("renamable $");
        if passage.beside.is_none() && passage.body.iter().any(is_allocated) {
            passage.piece.stage = Stage::Elsewhere;
        }
        // Of the other passes' dumps, the first is nearest to the pass, and is used if there is nothing better.
        let is_first = passage
            .piece
            .function
            .clone()
            .is_none_or(|name| self.dumped.insert(name));
        if passage.piece.stage == Stage::Elsewhere && !is_first {
            return self.found.other_pieces.push(passage.piece);
        }
        self.found
            .passages
            .extend(passage.untangle(self.checks_show_output));
    }

    fn pass_by(&mut self, line: Line<'a>) {
        let form = match line.kind {
            Kind::Complaint => Some(Form::VerifierReport),
            Kind::Ir => Some(Form::Ir),
            Kind::Diff => Some(Form::Diff),
            Kind::Assembly if self.continuing != Some(Form::Diff) => Some(Form::Assembly),
            _ => None,
        };
        if let Some(form) = form.filter(|&form| self.continuing.replace(form) != Some(form)) {
            self.found.other_pieces.push(Piece::new(line.number, form));
            if form == Form::Assembly {
                self.introduction.clear();
            }
        }
        if line.kind == Kind::Fence {
            self.continuing = None;
        }
        match line.kind {
            Kind::Fence if !line.text.contains("<summary>") => {}
            Kind::Ir => self.note_ir(&line.text),
            Kind::Complaint => {
                let of_printer = line.text.split_once(PRINTERS_COMPLAINT);
                let message = match of_printer {
                    Some((_, message)) => message,
                    None => &line.text[COMPLAINT.len()..],
                };
                self.found.complaints.push(Complaint {
                    line: line.number,
                    message: message.trim_matches(['*', ' ']).to_owned(),
                    is_final: of_printer.is_some(),
                    function: None,
                    instruction: None,
                });
            }
            Kind::Prose | Kind::Comment | Kind::Banner | Kind::Fence
                if !line.text.contains("RUN:") =>
            {
                self.note_detail(&line);
                if self.introduction.len() == LONGEST_INTRODUCTION {
                    self.introduction.remove(0);
                }
                self.introduction.push(line);
            }
            _ => {}
        }
    }

    fn note_detail(&mut self, line: &Line) {
        let Some(complaint) = self
            .found
            .complaints
            .last_mut()
            .filter(|last| line.number < last.line + 5)
        else {
            return;
        };
        match line.text.split_once(':') {
            Some(("function", name)) => complaint.function = Some(name.trim().to_owned()),
            Some(("instruction", text)) => complaint.instruction = Some(text.trim().to_owned()),
            _ => {}
        }
    }

    /// A log prints the IR again and again, and only within one printing do the groups' numbers agree.
    fn note_ir(&mut self, line: &str) {
        if let Some((_, rest)) = line
            .strip_prefix("define ")
            .and_then(|rest| rest.split_once('@'))
        {
            let name = rest.split('(').next().unwrap_or(rest).trim_matches('"');
            if !self.found.definitions.contains_key(name) {
                self.found
                    .definitions
                    .insert(name.to_owned(), line.to_owned());
            }
        } else if self
            .module_keys
            .insert(line.split('=').next().unwrap_or(line).to_owned())
        {
            self.found.module_lines.extend([line, "\n"]);
        }
    }
}

/// In bytes: several times the longest instruction that llc prints.
const LONGEST_WRAPPED: usize = 8 << 10;
/// In lines. Words further up are about something else.
const LONGEST_INTRODUCTION: usize = 2;

/// A comment such as `; after:`, which starts the next version of the code.
fn is_caption(line: &Line) -> bool {
    line.directive.is_none()
        && line.text.split_whitespace().count() <= 6
        && stage::of_words(&line.text).is_some()
}

/// Whether a mail program wrapped `last` onto the next line.
fn continues(last: &Line, line: &Line) -> bool {
    let openers = [
        "%",
        "$",
        "::",
        "(",
        "implicit",
        "killed ",
        "undef ",
        "debug-location",
        "target-flags",
        "0, ",
    ];
    let is_unfinished = || {
        last.text.ends_with([',', ':', '='])
            || last.text.matches('(').count() > last.text.matches(')').count()
    };
    matches!(last.kind, Kind::Instruction | Kind::BlockList)
        && line.number == last.number + 1
        && last.text.len() < LONGEST_WRAPPED
        && (is_unfinished() || openers.iter().any(|opener| line.text.starts_with(opener)))
}
