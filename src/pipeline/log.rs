//! Finds the dumps in a log of `-print-after-all` or `-print-changed`. A log on disk is read a dump at a time.

use crate::input::{DUMP_END, DUMP_START};
use rustc_hash::{FxHashMap, FxHasher};
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

const BANNER: &str = "*** IR Dump ";
/// Fewer dumps than this are a selection, and would lay one pass's work at another's door.
const FEWEST_DUMPS: usize = 10;

pub struct Log<'a> {
    store: Store<'a>,
    functions: FxHashMap<String, Compile>,
}

enum Store<'a> {
    Text(&'a str),
    File(Arc<Mutex<File>>),
}

/// The dumps of one function. Of a log that holds several compiles of it, they are the first.
#[derive(Default)]
struct Compile {
    entries: Vec<Entry>,
    /// The pass of the last "Before" banner.
    about_to_run: Option<String>,
    is_over: bool,
}

struct Entry {
    pass: String,
    bytes: Range<usize>,
    digest: u64,
    is_allocated: bool,
    has_copies: bool,
}

/// A machine function as one pass left it.
#[derive(Clone)]
pub struct Dump {
    /// As llc's options spell it, where the banner says.
    pub pass: String,
    digest: u64,
    text: DumpText,
}

#[derive(Clone)]
enum DumpText {
    Held(Arc<str>),
    InFile(Arc<Mutex<File>>, Range<usize>),
}

impl Dump {
    pub fn new(pass: &str, text: &str) -> Dump {
        Dump {
            pass: pass.to_owned(),
            digest: 0,
            text: DumpText::Held(text.into()),
        }
    }

    /// Whether both are from one log, and the same to the letter.
    pub fn repeats(&self, other: &Dump) -> bool {
        self.digest == other.digest
    }

    /// From `# Machine code for function` to its last instruction.
    pub fn text(&self) -> io::Result<Arc<str>> {
        match &self.text {
            DumpText::Held(text) => Ok(text.clone()),
            DumpText::InFile(file, range) => {
                let mut bytes = vec![0; range.len()];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(range.start as u64))?;
                file.read_exact(&mut bytes)?;
                Ok(String::from_utf8_lossy(&bytes).into())
            }
        }
    }
}

impl<'a> Log<'a> {
    pub fn of_text(text: &'a str) -> Log<'a> {
        Log {
            functions: scan(text.as_bytes()).unwrap_or_default(),
            store: Store::Text(text),
        }
    }

    pub fn of_file(file: &Arc<Mutex<File>>) -> io::Result<Log<'a>> {
        let mut reading = file.lock().unwrap_or_else(PoisonError::into_inner);
        reading.rewind()?;
        Ok(Log {
            functions: scan(BufReader::with_capacity(1 << 16, &mut *reading))?,
            store: Store::File(file.clone()),
        })
    }

    fn entries(&self, function: &str) -> &[Entry] {
        let compile = self.functions.get(function);
        compile.map_or(&[], |compile| &compile.entries)
    }

    /// Whether it follows the function pass by pass to the end.
    pub fn is_whole(&self, function: &str) -> bool {
        let entries = self.entries(function);
        let is_final = |last: &Entry| last.is_allocated && !last.has_copies;
        entries.len() >= FEWEST_DUMPS && entries.last().is_some_and(is_final)
    }

    /// In order.
    pub fn dumps(&self, function: &str) -> Vec<Dump> {
        let mut dumps: Vec<Dump> = Vec::new();
        for entry in self.entries(function) {
            let text = match (&self.store, dumps.last()) {
                (_, Some(last)) if last.digest == entry.digest => last.text.clone(),
                (Store::Text(text), _) => DumpText::Held(text[entry.bytes.clone()].into()),
                (Store::File(file), _) => DumpText::InFile(file.clone(), entry.bytes.clone()),
            };
            dumps.push(Dump {
                pass: entry.pass.clone(),
                digest: entry.digest,
                text,
            });
        }
        dumps
    }
}

fn scan(mut reader: impl BufRead) -> io::Result<FxHashMap<String, Compile>> {
    let mut functions: FxHashMap<String, Compile> = FxHashMap::default();
    let mut line = Vec::new();
    let mut banner = None;
    let mut open: Option<(String, Entry, FxHasher)> = None;
    let mut end = 0;
    let copy = memchr::memmem::Finder::new(" COPY ");
    loop {
        let start = end;
        line.clear();
        end += reader.read_until(b'\n', &mut line)?;
        if line.is_empty() {
            return Ok(functions);
        }
        if !matches!(line.trim_ascii_start().first(), Some(b'#' | b'*' | b';')) {
            if let Some((_, entry, hasher)) = &mut open {
                hasher.write(&line);
                entry.has_copies |= entry.is_allocated && copy.find(&line).is_some();
            }
            continue;
        }
        let remark = String::from_utf8_lossy(&line);
        if let Some((_, rest)) = remark.split_once(BANNER) {
            banner = Some(rest.trim_end().to_owned());
        } else if remark.contains(DUMP_END) {
            if let Some((name, mut entry, hasher)) = open.take() {
                entry.bytes.end = start;
                entry.digest = hasher.finish();
                functions.entry(name).or_default().add(entry);
            }
        } else if let Some((_, title)) = remark.split_once(DUMP_START)
            && let Some((name, properties)) = title.rsplit_once(": ")
            && let Some(banner) = banner.take()
        {
            let compile = functions.entry(name.to_owned()).or_default();
            open = compile.pass_before(&banner).map(|pass| {
                let entry = Entry {
                    pass,
                    bytes: start..start,
                    digest: 0,
                    is_allocated: properties.contains("NoVRegs"),
                    has_copies: false,
                };
                (name.to_owned(), entry, FxHasher::default())
            });
        }
    }
}

impl Compile {
    /// The pass that left the dump under this banner.
    fn pass_before(&mut self, banner: &str) -> Option<String> {
        match banner.split_once(' ')? {
            ("After", rest) => Some(pass_in(rest).to_owned()),
            // What one pass is given is what the one before it left.
            ("Before", rest) => {
                let earlier = self.about_to_run.replace(pass_in(rest).to_owned());
                Some(earlier.unwrap_or("amdgpu-isel".to_owned()))
            }
            _ => None,
        }
    }

    fn add(&mut self, entry: Entry) {
        let was_allocated = self.entries.last().is_some_and(|last| last.is_allocated);
        self.is_over |= was_allocated && !entry.is_allocated && self.entries.len() >= FEWEST_DUMPS;
        if !self.is_over {
            self.entries.push(entry);
        }
    }
}

/// From `SI Fold Operands (si-fold-operands) on f ***`, or the new pass manager's `SIFoldOperandsPass on f ***`.
fn pass_in(banner: &str) -> &str {
    let banner = banner.split(" ***").next().unwrap_or(banner);
    let end = banner
        .find(") on ")
        .or(banner.strip_suffix(')').map(str::len));
    let argument = end.and_then(|end| banner[..end].rsplit_once('('));
    match argument {
        Some((_, argument)) => argument,
        None => banner.split(" on ").next().unwrap_or(banner),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_style_of_banner_names_the_pass_that_left_the_dump() {
        let dump = |banner: &str, name: &str| {
            format!("{banner}\n# {DUMP_START}{name}: IsSSA\n# {DUMP_END} {name}.\n")
        };
        let log = [
            dump("# *** IR Dump After Machine CSE (machine-cse) ***:", "f"),
            dump("# *** IR Dump After Other (other) ***:", "g"),
            dump("*** IR Dump After Sink (late) (machine-sink) on f ***", "f"),
            dump("; *** IR Dump After MachineLICMPass on f ***", "f"),
        ]
        .concat();
        let dumps = Log::of_text(&log).dumps("f");
        let passes: Vec<_> = dumps.iter().map(|dump| dump.pass.as_str()).collect();
        assert_eq!(passes, ["machine-cse", "machine-sink", "MachineLICMPass"]);
    }
}
