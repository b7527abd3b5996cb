//! The versions of LLVM that mirstep follows.

use std::fmt;

/// Oldest first, as the build script packs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Llvm {
    V19,
    V20,
    V21,
    V22,
    V23,
    V24,
}

impl Llvm {
    pub const ALL: [Llvm; 6] = [
        Llvm::V19,
        Llvm::V20,
        Llvm::V21,
        Llvm::V22,
        Llvm::V23,
        Llvm::V24,
    ];
    pub const OLDEST: Llvm = Llvm::ALL[0];
    pub const NEWEST: Llvm = Llvm::ALL[Llvm::ALL.len() - 1];
    /// For an input that shows no sign of its version, and for AArch64 always.
    pub const DEFAULT: Llvm = Llvm::V22;

    pub fn number(self) -> u32 {
        19 + self as u32
    }

    pub fn from_number(number: u32) -> Option<Llvm> {
        Llvm::ALL.into_iter().find(|llvm| llvm.number() == number)
    }

    /// Any version that mirstep does not know is run as this one.
    pub fn nearest(number: u32) -> Llvm {
        let known = number.clamp(Llvm::OLDEST.number(), Llvm::NEWEST.number());
        Llvm::from_number(known).unwrap_or(Llvm::DEFAULT)
    }

    /// The version that a release of Triton embeds a snapshot of. A later Triton counts as the newest known.
    pub fn major_in_triton(release: &str) -> Option<u32> {
        let numbers = release.split(|next: char| !next.is_ascii_digit());
        let mut numbers = numbers.map(str::parse::<u32>);
        match (numbers.next()?.ok()?, numbers.next()?.ok()?) {
            (3, 4) => Some(21),
            (3, 5 | 6) => Some(22),
            (3, 7 | 8) => Some(23),
            (3, 9..) | (4.., _) => Some(24),
            _ => None,
        }
    }

    /// Whether a release of Triton is later than any whose LLVM mirstep knows.
    pub fn is_later_triton(release: &str) -> bool {
        let mut numbers = release.split(|next: char| !next.is_ascii_digit());
        let mut number = || numbers.next().and_then(|text| text.parse::<u32>().ok());
        (number(), number()) > (Some(3), Some(9))
    }

    /// The very build that mirstep agrees with, to follow the word "LLVM".
    pub fn build(self) -> &'static str {
        match self {
            Llvm::V19 => "19.1.7",
            Llvm::V20 => "20.1.8",
            Llvm::V21 => "21.1.8",
            Llvm::V22 => "22.1.8",
            Llvm::V23 => "23 (snapshot 5f07f818, in Triton 3.8)",
            Llvm::V24 => "24 (snapshot b010a18d, in Triton 3.9)",
        }
    }

    /// Whether that build is from before the version's release.
    pub fn is_snapshot(self) -> bool {
        self >= Llvm::V23
    }
}

/// Why a function is read as the version that it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum VersionSource {
    /// Whoever opens an input sets another.
    #[default]
    Unstated,
    /// The input shows no sign of its version.
    Default,
    /// `--llvm`.
    Asked,
    /// Something in the input, or the compiler that was found. It reads on from the version, as in "from Triton 3.9.0".
    Evidence(String),
    /// This compiler is not the version that the input needs, which is given too.
    StandIn(String, u32),
    /// Only the pass is this version's. Its input is from this other compiler.
    PassInside(String),
    /// Only the pass is this version's. Its input was opened as the other.
    PassBeside(Llvm),
    /// No other version gives the output that the input shows.
    FittingOutput,
    OnlyOneForTarget,
}

impl VersionSource {
    pub fn is_guess(&self) -> bool {
        matches!(self, VersionSource::Default | VersionSource::FittingOutput)
    }
}

impl fmt::Display for VersionSource {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            VersionSource::Unstated => Ok(()),
            VersionSource::Default => write!(out, "default"),
            VersionSource::Asked => write!(out, "from --llvm"),
            VersionSource::Evidence(evidence) => write!(out, "{evidence}"),
            VersionSource::StandIn(compiler, wanted) => {
                write!(out, "{compiler} stands in for {wanted}")
            }
            VersionSource::PassInside(compiler) => write!(out, "only its pass, inside {compiler}"),
            VersionSource::PassBeside(llvm) => write!(out, "only its pass, on {llvm}'s MIR"),
            VersionSource::FittingOutput => {
                write!(out, "a guess, since its output fits that version")
            }
            VersionSource::OnlyOneForTarget => write!(out, "the only one for AArch64"),
        }
    }
}

impl fmt::Display for Llvm {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.number().fmt(formatter)
    }
}

impl std::str::FromStr for Llvm {
    type Err = String;

    fn from_str(text: &str) -> Result<Llvm, String> {
        let known = text.parse().ok().and_then(Llvm::from_number);
        known.ok_or_else(|| format!("mirstep follows LLVM {} to {}", Llvm::OLDEST, Llvm::NEWEST))
    }
}
