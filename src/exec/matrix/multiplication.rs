//! One instruction's multiplication, with the place of every element worked out beforehand.

use super::{Element, Family, Lanes, Location, Matrix, Shape};

/// The immediate operands that change what is multiplied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    /// MFMA: in each group of `2^cbsz` blocks, all use the A of block `abid`.
    pub cbsz: u32,
    pub abid: u32,
    /// MFMA: a pattern of the lanes that B is read from.
    pub blgp: u32,
    /// WMMA: whether the integers of A and of B are signed, and whether their sum saturates.
    pub are_signed: [bool; 2],
    pub clamps: bool,
    /// WMMA on gfx11: a 16-bit C and D are in the high half of each register.
    pub in_high_half: bool,
}

/// Making one costs about as much as running it, so keep it.
pub struct Multiplication {
    pub shape: Shape,
    factors: [Element; 2],
    clamps: bool,
    /// Each by block, then row, then column.
    a: Vec<Location>,
    b: Vec<Location>,
    c: Vec<Location>,
}

impl Multiplication {
    /// `None` if the modifiers have no meaning here. On doubles, `blgp` negates instead.
    pub fn new(shape: Shape, modifiers: Modifiers) -> Option<Multiplication> {
        let group = 1_usize.checked_shl(modifiers.cbsz)?;
        let chosen = modifiers.abid as usize;
        let most_blgp = if shape.sum == Element::F64 { 0 } else { 7 };
        let most_blocks = if shape.sum == Element::F64 {
            1
        } else {
            shape.blocks
        };
        if group > most_blocks || chosen >= group || modifiers.blgp > most_blgp {
            return None;
        }
        let a = locations(&shape, Matrix::A, |block| block / group * group + chosen);
        let mut b = locations(&shape, Matrix::B, |block| block);
        for location in &mut b {
            location.lane = lane_for_b(location.lane, modifiers.blgp as usize);
        }
        let mut c = locations(&shape, Matrix::C, |block| block);
        if modifiers.in_high_half && shape.family == Family::Gfx11Wmma && shape.sum.bits() == 16 {
            for location in &mut c {
                location.shift = 16;
            }
        }
        let factors = [0, 1].map(|side| match shape.factors[side] {
            Element::Unsigned(bits) if modifiers.are_signed[side] => Element::Signed(bits),
            element => element,
        });
        Some(Multiplication {
            shape,
            factors,
            clamps: modifiers.clamps && shape.sum.is_integer(),
            a,
            b,
            c,
        })
    }

    /// The numbers that are multiplied or added: by block, then row, then column.
    /// `registers` must have `shape.registers(matrix)` entries, here and in `run`.
    pub fn numbers(&self, matrix: Matrix, registers: &[Lanes]) -> Vec<f64> {
        let (element, locations) = match matrix {
            Matrix::A => (self.factors[0], &self.a),
            Matrix::B => (self.factors[1], &self.b),
            Matrix::C => (self.shape.sum, &self.c),
        };
        let number = |at: &Location| {
            let mut bits = u64::from(registers[at.register][at.lane] >> at.shift);
            if element == Element::F64 {
                bits |= u64::from(registers[at.register + 1][at.lane]) << 32;
            }
            element.number(bits)
        };
        let mut numbers: Vec<f64> = locations.iter().map(number).collect();
        if self.shape.flushes_factors && matrix != Matrix::C {
            for number in &mut numbers {
                if number.abs() < element.least_normal() {
                    *number = 0.0_f64.copysign(*number);
                }
            }
        }
        numbers
    }

    /// `sum` holds C, and is left holding D. Every lane takes part, whatever EXEC is.
    pub fn run(&self, a: &[Lanes], b: &[Lanes], sum: &mut [Lanes]) {
        let Shape { size, depth, .. } = self.shape;
        let a = self.numbers(Matrix::A, a);
        let b = self.numbers(Matrix::B, b);
        let mut totals = self.numbers(Matrix::C, sum);
        let blocks = totals.chunks_mut(size * size).zip(a.chunks(size * depth));
        for ((totals, a), b) in blocks.zip(b.chunks(depth * size)) {
            match (self.shape.sum, size) {
                (Element::F64, _) => accumulate_fused(totals, a, b, size),
                (_, 32) => accumulate::<32>(totals, a, b),
                (_, 16) => accumulate::<16>(totals, a, b),
                _ => accumulate::<4>(totals, a, b),
            }
        }
        for (at, &total) in self.c.iter().zip(&totals) {
            self.write(sum, at, total);
        }
    }

    #[inline]
    fn write(&self, sum: &mut [Lanes], at: &Location, mut total: f64) {
        if self.clamps {
            total = total.clamp(i32::MIN.into(), i32::MAX.into());
        }
        let bits = self.shape.sum.rounded(total);
        let word = &mut sum[at.register][at.lane];
        match self.shape.sum.bits() {
            16 => *word = *word & !(0xffff << at.shift) | (bits as u32) << at.shift,
            32 => *word = bits as u32,
            _ => {
                *word = bits as u32;
                sum[at.register + 1][at.lane] = (bits >> 32) as u32;
            }
        }
    }

    /// The bits of each register of C and D that hold an element.
    pub fn sum_bits(&self) -> u32 {
        if self.shape.family == Family::Gfx11Wmma && self.shape.sum.bits() == 16 {
            0xffff << self.c[0].shift
        } else {
            u32::MAX
        }
    }

    /// Adds to the masks of D's lanes, one for each register, the words that hold a NaN.
    pub fn mark_nans(&self, sum: &[Lanes], marks: &mut [u64]) {
        let is_nan = |&bits: &u32| f32::from_bits(bits).is_nan();
        let is_clear = |lanes: &Lanes| lanes.iter().filter(|bits| is_nan(bits)).count() == 0;
        if self.shape.sum.is_integer()
            || (self.shape.sum == Element::F32 && sum.iter().all(is_clear))
        {
            return;
        }
        let width = self.shape.sum.bits().div_ceil(32) as usize;
        for (at, number) in self.c.iter().zip(self.numbers(Matrix::C, sum)) {
            for lanes in &mut marks[at.register..at.register + width] {
                *lanes |= u64::from(number.is_nan()) << at.lane;
            }
        }
    }

    /// Follows undefined or opaque inputs. Each argument has, for each register, a mask of its marked
    /// lanes. The result has the same for D: the words that depend on a marked one.
    pub fn spread(&self, a: &[u64], b: &[u64], c: &[u64]) -> Vec<u64> {
        let Shape { size, depth, .. } = self.shape;
        let width = self.shape.sum.bits().div_ceil(32) as usize;
        let is_marked = |marks: &[u64], at: &Location| {
            let mut own = marks.iter().skip(at.register).take(width);
            own.any(|lanes| lanes >> at.lane & 1 != 0)
        };
        let mut rows = vec![false; self.shape.blocks * size];
        for (index, at) in self.a.iter().enumerate() {
            rows[index / depth] |= is_marked(a, at);
        }
        let mut columns = vec![false; self.shape.blocks * size];
        for (index, at) in self.b.iter().enumerate() {
            columns[index / (depth * size) * size + index % size] |= is_marked(b, at);
        }
        let mut marks = vec![0; self.shape.registers(Matrix::C)];
        for (index, at) in self.c.iter().enumerate() {
            let column = index / (size * size) * size + index % size;
            if rows[index / size] || columns[column] || is_marked(c, at) {
                for lanes in &mut marks[at.register..at.register + width] {
                    *lanes |= 1 << at.lane;
                }
            }
        }
        marks
    }
}

fn locations(shape: &Shape, matrix: Matrix, source: impl Fn(usize) -> usize) -> Vec<Location> {
    let (rows, columns) = shape.dimensions(matrix);
    let mut all = Vec::with_capacity(shape.blocks * rows * columns);
    for block in 0..shape.blocks {
        for row in 0..rows {
            for column in 0..columns {
                all.push(shape.locate(matrix, source(block), row, column));
            }
        }
    }
    all
}

fn lane_for_b(lane: usize, blgp: usize) -> usize {
    match blgp {
        0 => lane,
        1 => lane % 32,
        2 => lane % 32 + 32,
        3 => (lane + 16) % 64,
        _ => lane % 16 + 16 * (blgp - 4),
    }
}

/// The size is a constant so that a row stays in the host's vector registers.
fn accumulate<const SIZE: usize>(totals: &mut [f64], a: &[f64], b: &[f64]) {
    let (b, _) = b.as_chunks::<SIZE>();
    let (rows, _) = totals.as_chunks_mut::<SIZE>();
    for (totals, factors) in rows.iter_mut().zip(a.chunks(b.len())) {
        let mut row = *totals;
        for (factor, others) in factors.iter().zip(b) {
            for column in 0..SIZE {
                row[column] += factor * others[column];
            }
        }
        *totals = row;
    }
}

fn accumulate_fused(totals: &mut [f64], a: &[f64], b: &[f64], size: usize) {
    for (totals, factors) in totals.chunks_mut(size).zip(a.chunks(b.len() / size)) {
        for (factor, others) in factors.iter().zip(b.chunks(size)) {
            for (total, other) in totals.iter_mut().zip(others) {
                *total = factor.mul_add(*other, *total);
            }
        }
    }
}
