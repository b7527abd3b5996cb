//! What a decision was made from. Each pass declares its own kinds with `facts!`.

use super::{Kind, Role};
use crate::mir::target::{Bank, Class, Opcode, OperandName};
use crate::mir::{BlockId, InstId, Reg, VReg};
use crate::passes::aarch64::{BankFacts, SelectedFacts};
use crate::passes::fix_sgpr_copies::{Score, SgprFacts};

#[derive(Clone, Debug, PartialEq)]
pub enum Facts {
    Sgpr(SgprFacts),
    Selected(SelectedFacts),
    Bank(BankFacts),
    Crash(Crash),
}

impl Facts {
    /// The register that the decision acted on because of the bank that it was in.
    pub fn value_read(&self) -> Option<Reg> {
        match self {
            Facts::Sgpr(facts) => facts.value_read(),
            Facts::Selected(facts) => facts.value_read(),
            Facts::Bank(facts) => facts.value_read(),
            Facts::Crash(_) => None,
        }
    }

    /// The instructions other than the subject that the facts name.
    pub fn witnesses(&self) -> Vec<(Role, InstId)> {
        let named = match *self {
            Facts::Sgpr(SgprFacts::ScalarCopy { user, .. } | SgprFacts::Fold { user, .. }) => {
                vec![(Role::User, user)]
            }
            Facts::Sgpr(SgprFacts::AgprUses { refused_by, .. }) => {
                vec![(Role::RefusedBy, refused_by)]
            }
            Facts::Sgpr(SgprFacts::M0Write { other, .. }) => vec![(Role::Other, other)],
            Facts::Selected(SelectedFacts::Flags { reader, .. }) => {
                vec![(Role::ReadsFlags, reader)]
            }
            Facts::Selected(SelectedFacts::LaneFold { user, .. }) => vec![(Role::CopiesOn, user)],
            Facts::Bank(BankFacts::Choose {
                decider,
                stopped_at,
                ..
            }) => {
                vec![(Role::Decided, decider), (Role::DepthLimit, stopped_at)]
            }
            _ => Vec::new(),
        };
        named
            .into_iter()
            .filter_map(|(role, inst)| Some((role, inst?)))
            .collect()
    }

    /// The arithmetic of a score, whether it is a copy's first or a later one.
    pub fn score(&self) -> Option<Score> {
        match self {
            Facts::Sgpr(facts) => facts.score(),
            _ => None,
        }
    }
}

impl std::ops::Deref for Facts {
    type Target = dyn FactSheet;

    fn deref(&self) -> &Self::Target {
        match self {
            Facts::Sgpr(facts) => facts,
            Facts::Selected(facts) => facts,
            Facts::Bank(facts) => facts,
            Facts::Crash(crash) => crash,
        }
    }
}

impl From<SgprFacts> for Facts {
    fn from(facts: SgprFacts) -> Facts {
        Facts::Sgpr(facts)
    }
}

impl From<SelectedFacts> for Facts {
    fn from(facts: SelectedFacts) -> Facts {
        Facts::Selected(facts)
    }
}

impl From<BankFacts> for Facts {
    fn from(facts: BankFacts) -> Facts {
        Facts::Bank(facts)
    }
}

/// Facts, for readers that treat every kind alike.
pub trait FactSheet {
    fn kind(&self) -> Kind;
    fn verdict(&self) -> &'static str;
    /// The LLVM function that makes this decision. Empty where LLVM has none.
    fn llvm_function(&self) -> &'static str;
    /// Each fact under its name in JSON. To ask for one fact, match on `Facts` instead.
    fn values(&self) -> Vec<(&'static str, Value)>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Absent,
    Flag(bool),
    Number(i64),
    Name(&'static str),
    Reg(Reg),
    Inst(InstId),
    Block(BlockId),
}

macro_rules! values {
    ($($from:ty => $convert:expr;)*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Value {
                $convert(value)
            }
        }
    )*};
}

values! {
    bool => Value::Flag;
    i64 => Value::Number;
    u32 => |number: u32| Value::Number(number.into());
    u64 => |number: u64| Value::Number(number as i64);
    &'static str => Value::Name;
    Class => |class: Class| Value::Name(class.name());
    Bank => |bank: Bank| Value::Name(bank.name());
    Opcode => |opcode: Opcode| Value::Name(opcode.name());
    OperandName => |name: OperandName| Value::Name(name.name());
    Reg => Value::Reg;
    VReg => |reg: VReg| Value::Reg(reg.into());
    InstId => Value::Inst;
    BlockId => Value::Block;
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::Absent, Into::into)
    }
}

/// Declares verdict enums. A variant may name its own LLVM function with `#[strum(props(llvm = ".."))]`.
macro_rules! verdicts {
    ($($(#[$attribute:meta])* $name:ident $variants:tt)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumProperty, strum::VariantNames)]
        #[strum(serialize_all = "kebab-case", const_into_str)]
        $(#[$attribute])*
        pub enum $name $variants
    )*};
}
pub(crate) use verdicts;

/// Declares a pass's kinds of decision, as `Variant(Kind, "LLVM function") -> Verdict { facts }`.
/// Facts after a semicolon serve only the explanation, and are left out of `values`.
macro_rules! facts {
    ($name:ident { $(
        $(#[$attribute:meta])*
        $variant:ident($kind:ident, $llvm:literal) -> $verdict:ty {
            $($field:ident: $type:ty),* $(,)? $(; $($unlisted:ident: $unlisted_type:ty),*)?
        }
    )* }) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name {$(
            $(#[$attribute])*
            $variant { verdict: $verdict, $($field: $type,)* $($($unlisted: $unlisted_type),*)? }
        ),*}

        impl $crate::passes::record::FactSheet for $name {
            fn kind(&self) -> $crate::passes::Kind {
                match self { $(Self::$variant { .. } => $crate::passes::Kind::$kind),* }
            }

            fn verdict(&self) -> &'static str {
                match self { $(Self::$variant { verdict, .. } => verdict.into()),* }
            }

            fn llvm_function(&self) -> &'static str {
                match self {
                    $(Self::$variant { verdict, .. } => strum::EnumProperty::get_str(verdict, "llvm").unwrap_or($llvm)),*
                }
            }

            fn values(&self) -> Vec<(&'static str, $crate::passes::Value)> {
                match *self { $(Self::$variant { $($field,)* .. } => vec![$((stringify!($field), $field.into())),*]),* }
            }
        }
    };
}
pub(crate) use facts;

/// Why llc would not survive this point. A release build has no assertions, so it mostly dies of a bad pointer.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Crash {
    /// It asks for the class of a register that has none.
    NoClass(Reg),
    NoDefinition(Reg),
    /// It needs a class or a part like this one in another bank, and there is none.
    NoEquivalent(Class),
    NotImplemented(Opcode),
    /// An operand is missing, or is not of the kind that LLVM takes for granted.
    UnexpectedOperand,
    NoCallFrame,
    /// The instruction that it is scanning moves to another block, so it never meets the end of its own.
    EndlessScan,
}

impl FactSheet for Crash {
    fn kind(&self) -> Kind {
        Kind::Crash
    }

    fn verdict(&self) -> &'static str {
        self.into()
    }

    fn llvm_function(&self) -> &'static str {
        match self {
            Crash::NoClass(_) => "MachineRegisterInfo::getRegClass",
            Crash::NoDefinition(_) => "MachineRegisterInfo::getVRegDef",
            Crash::NoEquivalent(_) => "MachineRegisterInfo::createVirtualRegister",
            Crash::NotImplemented(_) => "llvm_unreachable",
            Crash::UnexpectedOperand => "MachineInstr::getOperand",
            Crash::EndlessScan => "SIFixSGPRCopies::run",
            Crash::NoCallFrame => "SIInstrInfo::legalizeOperands",
        }
    }

    fn values(&self) -> Vec<(&'static str, Value)> {
        match *self {
            Crash::NoClass(reg) | Crash::NoDefinition(reg) => vec![("register", reg.into())],
            Crash::NoEquivalent(class) => vec![("class", class.into())],
            Crash::NotImplemented(opcode) => vec![("opcode", opcode.into())],
            Crash::UnexpectedOperand | Crash::NoCallFrame | Crash::EndlessScan => Vec::new(),
        }
    }
}
