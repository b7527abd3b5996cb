//! Which lane and register hold each element.

use super::{Element, Family, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matrix {
    A,
    B,
    /// D has the same layout.
    C,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub lane: usize,
    /// Counted from the operand's first. A double also takes the next one.
    pub register: usize,
    /// The element's lowest bit.
    pub shift: u32,
}

impl Shape {
    pub fn element(&self, matrix: Matrix) -> Element {
        match matrix {
            Matrix::A => self.factors[0],
            Matrix::B => self.factors[1],
            Matrix::C => self.sum,
        }
    }

    /// The rows and the columns of one block.
    pub fn dimensions(&self, matrix: Matrix) -> (usize, usize) {
        match matrix {
            Matrix::A => (self.size, self.depth),
            Matrix::B => (self.depth, self.size),
            Matrix::C => (self.size, self.size),
        }
    }

    /// How many registers the operand has.
    pub fn registers(&self, matrix: Matrix) -> usize {
        let (rows, columns) = self.dimensions(matrix);
        let bits = self.element(matrix).bits() as usize;
        match (self.family, matrix) {
            (Family::Gfx11Wmma, Matrix::C) => rows * columns / self.wave_size,
            (Family::Gfx11Wmma, _) => self.depth * bits / 32,
            _ => (self.blocks * rows * columns * bits).div_ceil(32 * self.wave_size),
        }
    }

    /// On gfx11 every 16 lanes repeat A and B, and this is the first copy.
    pub fn locate(&self, matrix: Matrix, block: usize, row: usize, column: usize) -> Location {
        let (lane, index) = match matrix {
            Matrix::A => self.factor(block, row, column),
            Matrix::B => self.factor(block, column, row),
            Matrix::C => self.result(block, row, column),
        };
        let stride = match (self.family, matrix) {
            (Family::Gfx11Wmma, Matrix::C) => 32,
            _ => self.element(matrix).bits() as usize,
        };
        Location {
            lane,
            register: index * stride / 32,
            shift: (index * stride % 32) as u32,
        }
    }

    /// The lane, and the element's index in it. `line` is a row of A or a column of B.
    fn factor(&self, block: usize, line: usize, k: usize) -> (usize, usize) {
        match self.family {
            Family::Mfma => {
                let lines = self.size * self.blocks;
                let in_lane = self.depth * lines / 64;
                (k / in_lane * lines + block * self.size + line, k % in_lane)
            }
            Family::Gfx11Wmma => (line, k),
            Family::Gfx12Wmma => {
                // Runs of up to 64 bits go to the two halves of a wave of 32 in turn.
                let bits = self.factors[0].bits() as usize;
                let run = (64 / bits).min(self.depth / 2);
                let lane = k / run % 2 * 16 + line;
                let index = k / (2 * run) * run + k % run;
                self.spread_over_wave(lane, index, (self.depth / 4).max(32 / bits))
            }
        }
    }

    fn result(&self, block: usize, row: usize, column: usize) -> (usize, usize) {
        let size = self.size;
        match self.family {
            Family::Mfma => {
                // A lane holds this many rows that follow one another.
                let height: usize = if self.sum == Element::F64 { 1 } else { 4 };
                let groups = 64 / size;
                let blocks_across = (64 * height).div_ceil(size * size);
                let lane = (row / height % groups * blocks_across + block % blocks_across) * size;
                let index = block * (size * size / 64) + row / (height * groups) * height;
                (lane + column, index + row % height)
            }
            Family::Gfx11Wmma => {
                let groups = self.wave_size / 16;
                (row % groups * 16 + column, row / groups)
            }
            Family::Gfx12Wmma => self.spread_over_wave(row / 8 * 16 + column, row % 8, 4),
        }
    }

    /// On gfx12, a wave of 64 keeps `kept` elements in each of the first 32 lanes, and the rest 32 lanes up.
    fn spread_over_wave(&self, lane: usize, index: usize, kept: usize) -> (usize, usize) {
        if self.wave_size == 32 {
            (lane, index)
        } else {
            (lane + index / kept * 32, index % kept)
        }
    }
}
