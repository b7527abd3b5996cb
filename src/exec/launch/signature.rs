//! The parameters of the IR function, as far as they say where arguments go.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Integer(u32),
    Float(u32),
    /// Into global, constant or flat memory.
    Pointer,
}

impl Scalar {
    pub fn bytes(self) -> u32 {
        match self {
            Scalar::Integer(bits) | Scalar::Float(bits) => bits.div_ceil(8),
            Scalar::Pointer => 8,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    pub element: Scalar,
    /// More than one for a vector.
    pub count: u32,
    pub is_inreg: bool,
    /// An integer that is really a pointer into LDS or the stack.
    pub is_address: bool,
    pub is_sign_extended: bool,
    /// From `range`: the first number that it may be, and the first after those.
    pub range: Option<(i128, i128)>,
    /// It has `nofpclass`.
    pub forbids_some_floats: bool,
}

impl Parameter {
    /// With no promises.
    pub fn new(element: Scalar, count: u32, is_inreg: bool) -> Parameter {
        Parameter {
            element,
            count,
            is_inreg,
            is_address: false,
            is_sign_extended: false,
            range: None,
            forbids_some_floats: false,
        }
    }

    pub fn bytes(self) -> u32 {
        self.element.bytes() * self.count
    }

    /// In a kernel's argument segment, this is also the room that it takes.
    pub fn alignment(self) -> u32 {
        match (self.element, self.count) {
            (Scalar::Integer(65..), 1) => 8,
            _ => self.bytes().next_power_of_two(),
        }
    }
}

#[derive(Default)]
pub struct Signature {
    /// Up to the first whose layout is not known: a structure, an array, or one passed in memory.
    pub parameters: Vec<Parameter>,
    pub count: usize,
    /// Whether any parameter after those is `inreg`.
    pub has_later_inreg: bool,
}

impl Signature {
    /// `list` is what stands between the parentheses of the `define` line.
    pub fn read(list: &str) -> Signature {
        let mut texts = split_at_top_level(list);
        // A pass lists the hidden arguments that it preloads, and they keep their own place and values.
        texts.retain(|text| !text.contains("\"amdgpu-hidden-argument\""));
        let parameters: Vec<_> = texts.iter().map_while(|text| parameter(text)).collect();
        Signature {
            has_later_inreg: texts[parameters.len()..].iter().any(|text| is_inreg(text)),
            count: texts.len(),
            parameters,
        }
    }
}

/// Up to the first whose layout is not known.
pub fn parameters(function: &crate::mir::Function) -> Vec<Parameter> {
    Signature::read(function.parameters.as_deref().unwrap_or_default()).parameters
}

fn split_at_top_level(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let pieces = list.split(|next| {
        match next {
            '(' | '<' | '[' | '{' => depth += 1,
            ')' | '>' | ']' | '}' => depth -= 1,
            _ => {}
        }
        next == ',' && depth == 0
    });
    pieces
        .map(str::trim)
        .filter(|piece| !piece.is_empty())
        .collect()
}

fn is_inreg(text: &str) -> bool {
    text.split_whitespace().any(|word| word == "inreg")
}

fn parameter(text: &str) -> Option<Parameter> {
    const MOST_ELEMENTS: u32 = 1024;
    if text.contains("byref(") || text.contains("byval(") {
        return None;
    }
    let (count, element) = match text.strip_prefix('<') {
        Some(vector) => {
            let (count, element) = vector.split_once('>')?.0.split_once(" x ")?;
            (count.trim().parse().ok()?, scalar(element)?)
        }
        None => (1, scalar(text)?),
    };
    let is_whole_bytes = count == 1 || !matches!(element, Scalar::Integer(bits) if bits % 8 != 0);
    (is_whole_bytes && (1..=MOST_ELEMENTS).contains(&count)).then_some(Parameter {
        is_address: text.starts_with("ptr") && element == Scalar::Integer(32),
        is_sign_extended: text.contains(" signext"),
        range: range(text),
        forbids_some_floats: text.contains(" nofpclass("),
        ..Parameter::new(element, count, is_inreg(text))
    })
}

/// From an attribute such as `range(i32 0, 1024)`.
fn range(text: &str) -> Option<(i128, i128)> {
    let (_, rest) = text.split_once(" range(")?;
    let (start, end) = rest
        .split_once(' ')?
        .1
        .split_once(')')?
        .0
        .split_once(", ")?;
    Some((start.parse().ok()?, end.parse().ok()?))
}

fn scalar(text: &str) -> Option<Scalar> {
    let mut words = text.split_whitespace();
    Some(match words.next()? {
        "half" => Scalar::Float(16),
        "bfloat" => Scalar::Integer(16),
        "float" => Scalar::Float(32),
        "double" => Scalar::Float(64),
        "ptr" => match words
            .next()
            .and_then(|word| word.strip_prefix("addrspace("))
        {
            None | Some("0)" | "1)" | "4)") => Scalar::Pointer,
            Some("2)" | "3)" | "5)" | "6)") => Scalar::Integer(32),
            Some("8)") => Scalar::Integer(128),
            Some(_) => return None,
        },
        word => Scalar::Integer(
            word.strip_prefix('i')?
                .parse()
                .ok()
                .filter(|bits| (1..=128).contains(bits))?,
        ),
    })
}
