//! Finds the place in the source at which a readfirstlane does what some flips do.
//!
//! The optimiser moves values and drops their locations. So where the build has the IR from before it, the place is
//! found and edited there, and the optimiser is run again, as it would be on the user's edit.

mod roots;

use super::flips::Fix;
use crate::analysis::{Metadata, SourceLine};
use crate::compile::{Code, ScalarValue, Session};
use crate::input::ir_body::{Frame, Locations, Position, Statement};
use crate::input::ir_text;
use crate::open::{Input, SourceFiles};
use roots::Body;
use rustc_hash::FxHashMap;

/// Enough to see through calls and variables, with no pass that moves an instruction.
const INLINING: [&str; 2] = [
    "-passes=cgscc(inline,function(sroa,early-cse))",
    "-inline-threshold=10000",
];

/// An edit to the source, and the flips that it stands for.
#[derive(Clone)]
pub struct SourceEdit {
    pub fix: Fix,
    /// Of the IR from before the optimiser, where there is that.
    pub values: Vec<ScalarValue>,
    pub sites: Vec<Site>,
}

/// A value, as the user can find it.
#[derive(Clone, PartialEq)]
pub struct Site {
    /// `None` for a value with no debug location.
    pub place: Option<Place>,
    /// Whether that is in a function that the kernel calls.
    pub is_inlined: bool,
    /// Its line of IR.
    pub statement: String,
    /// Its line of source, if the file is here.
    pub line: Option<String>,
    pub needs_hiding: bool,
    /// Whether it is an integer of 32 bits.
    pub is_int: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: String,
    pub directory: String,
    pub position: Position,
    /// The function of the source that it is in.
    pub function: String,
}

/// The texts that a `Locator` reads.
pub struct Texts {
    /// What is edited.
    source: Code,
    /// The same with its calls inlined, if they are not yet.
    inlined: Option<Code>,
}

impl Texts {
    pub fn of(input: &Input, session: &Session) -> Option<Texts> {
        let compilation = input.compilation.as_ref()?;
        let Some(optimiser) = &compilation.optimiser else {
            let recipe = &compilation.recipe;
            let source = session
                .as_text(recipe.start.code(), &recipe.compiler)
                .ok()?;
            return Some(Texts {
                source,
                inlined: None,
            });
        };
        let mut inliner = optimiser.clone();
        inliner.flags = inliner.flags.without("-O");
        for flag in INLINING {
            inliner = inliner.with_flag(flag);
        }
        Some(Texts {
            source: session
                .as_text(optimiser.start.code(), &optimiser.compiler)
                .ok()?,
            inlined: Some(session.run(&inliner).ok()?.text.as_str().into()),
        })
    }
}

struct Module<'a> {
    bodies: Vec<(&'a str, &'a str)>,
    locations: Locations<'a>,
    metadata: Metadata,
}

impl<'a> Module<'a> {
    fn of(code: &'a Code) -> Module<'a> {
        let ir = code.text().unwrap_or_default();
        let bodies = ir_text::bodies(ir).into_iter();
        Module {
            bodies: bodies.map(|(name, span)| (name, &ir[span])).collect(),
            locations: Locations::of(ir),
            metadata: Metadata::of(ir),
        }
    }

    fn position(&self, statement: &Statement<'a>) -> Option<Position> {
        self.locations.position(statement.location?)
    }

    fn place(&self, frame: &Frame) -> Option<Place> {
        let SourceLine {
            directory, file, ..
        } = self.metadata.source_line(frame.location)?;
        Some(Place {
            file,
            directory,
            position: frame.position,
            function: frame.function.to_owned(),
        })
    }

    /// The innermost first.
    fn places(&self, statement: &Statement<'a>) -> Vec<Place> {
        let frames = statement
            .location
            .map(|location| self.locations.frames(location));
        frames
            .iter()
            .flatten()
            .filter_map(|frame| self.place(frame))
            .collect()
    }
}

impl Place {
    /// Whether it is in Triton's own functions, or in one with a name that C++ reserves.
    fn is_in_library(&self) -> bool {
        self.function.starts_with("__") || self.directory.ends_with("triton/language")
    }
}

pub struct Locator<'a> {
    inlined: Module<'a>,
    bodies: FxHashMap<&'a str, &'a str>,
    /// Before the optimiser, the last value that each function computes at a place.
    unoptimised: Option<FxHashMap<Place, Vec<(&'a str, Statement<'a>)>>>,
    /// The values at each place that may differ within a wave: their function, and their place in it.
    differing: FxHashMap<Place, Vec<(&'a str, usize)>>,
    mir_locations: Locations<'a>,
    files: SourceFiles,
    wave_size: u32,
}

impl<'a> Locator<'a> {
    pub fn new(input: &'a Input, texts: &'a Texts, wave_size: u32) -> Locator<'a> {
        let inlined = Module::of(texts.inlined.as_ref().unwrap_or(&texts.source));
        let mut differing: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &(function, text) in &inlined.bodies {
            let body = Body::of(text, wave_size, &|_| false);
            for (index, statement) in body.statements.iter().enumerate() {
                if body.may_differ(index)
                    && let Some(place) = inlined.places(statement).into_iter().next()
                {
                    differing.entry(place).or_default().push((function, index));
                }
            }
        }
        Locator {
            bodies: inlined.bodies.iter().copied().collect(),
            inlined,
            unoptimised: texts
                .inlined
                .as_ref()
                .map(|_| values_by_place(&Module::of(&texts.source))),
            differing,
            mir_locations: Locations::of(&input.module.preamble),
            files: SourceFiles::beside(input.source.name.as_ref()),
            wave_size,
        }
    }

    /// The edit at the value's roots, and one at its loads if that is another.
    pub fn edits(&self, fix: &'a Fix) -> Vec<SourceEdit> {
        let Some(text) = self.bodies.get(fix.function.as_str()) else {
            return Vec::new();
        };
        let is_at = |location: &'a str, statement: &Statement<'a>| {
            self.mir_locations.position(location) == self.inlined.position(statement)
        };
        let is_vector_load = |statement: &Statement<'a>| {
            let may_be_it = |load: &'a String| load.is_empty() || is_at(load, statement);
            !statement.operation.contains("addrspace(4)") && fix.loads.iter().any(may_be_it)
        };
        let body = Body::of(text, self.wave_size, &is_vector_load);
        let mut starts = Vec::new();
        if fix.removes_every_waterfall {
            starts = body.scalar_operands();
        }
        for (index, statement) in body.statements.iter().enumerate() {
            let is_read = |value: &'a String| !value.is_empty() && is_at(value, statement);
            if !fix.removes_every_waterfall && fix.values.iter().any(is_read) {
                starts.push(index);
            }
        }
        let is_sealed = |statement: &Statement<'a>| {
            self.inlined
                .places(statement)
                .first()
                .is_some_and(Place::is_in_library)
        };
        let mut choices = Vec::from_iter(
            [true, false].map(|passes_loads| body.roots(&starts, passes_loads, &is_sealed)),
        );
        choices.dedup();
        let choices = choices
            .into_iter()
            .flatten()
            .filter(|roots| !roots.is_empty());
        choices
            .filter_map(|roots| self.edit_at(fix, &body, &roots))
            .collect()
    }

    fn line_at(&self, place: &Place) -> Option<String> {
        let line = place.position.line as usize;
        let stated = SourceLine {
            directory: place.directory.clone(),
            file: place.file.clone(),
            line,
        };
        Some(
            self.files
                .file_of(&stated)?
                .lines
                .get(line - 1)?
                .trim()
                .to_owned(),
        )
    }

    fn edit_at(&self, fix: &Fix, body: &Body<'a>, roots: &[usize]) -> Option<SourceEdit> {
        let mut edit = SourceEdit {
            fix: fix.clone(),
            values: Vec::new(),
            sites: Vec::new(),
        };
        for &root in roots {
            let statement = &body.statements[root];
            let needs_hiding = !body.follows_id(root);
            // A function that also serves values that differ must stay as it is. Its result is then edited.
            let serves_only_roots = |place: &Place| {
                let mut others = self.differing.get(place).into_iter().flatten();
                others.all(|(function, index)| *function == fix.function && roots.contains(index))
            };
            let places = self.inlined.places(statement);
            let place = places
                .iter()
                .find(|place| !place.is_in_library() && serves_only_roots(place))
                .cloned();
            let targets = match &self.unoptimised {
                Some(by_place) => by_place.get(place.as_ref()?)?.clone(),
                None => vec![(fix.function.as_str(), *statement)],
            };
            for (function, target) in targets {
                target.result_type()?;
                edit.values.push(ScalarValue {
                    function: function.to_owned(),
                    name: target.result?.to_owned(),
                    needs_hiding,
                });
            }
            if place.is_none() || edit.sites.iter().all(|site| site.place != place) {
                edit.sites.push(Site {
                    is_inlined: place.is_some() && place.as_ref() != places.last(),
                    line: place.as_ref().and_then(|place| self.line_at(place)),
                    place,
                    statement: format!("{} = {}", statement.result?, statement.operation),
                    needs_hiding,
                    is_int: statement.result_type() == Some("i32"),
                });
            }
        }
        Some(edit)
    }
}

fn values_by_place<'a>(module: &Module<'a>) -> FxHashMap<Place, Vec<(&'a str, Statement<'a>)>> {
    let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &(function, text) in &module.bodies {
        let mut last = FxHashMap::default();
        for statement in text.lines().map(Statement::of) {
            if statement.result.is_some()
                && statement.opcode != "phi"
                && let Some(place) = module.places(&statement).into_iter().next()
            {
                last.insert(place, statement);
            }
        }
        for (place, statement) in last {
            all.entry(place).or_default().push((function, statement));
        }
    }
    all
}
