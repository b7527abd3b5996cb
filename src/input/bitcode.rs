//! Reads the producer and the triple of LLVM bitcode, which choose the compiler that reads the rest.

const MAGIC: &[u8] = b"BC\xc0\xde";
const MODULE_BLOCK: u64 = 8;
const IDENTIFICATION_BLOCK: u64 = 13;
const PRODUCER_RECORD: u64 = 1;
const TRIPLE_RECORD: u64 = 2;
const SIX_BIT_CHARACTERS: &[u8; 64] =
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
/// In elements. The records before the triple are all short.
const LONGEST_RECORD: u64 = 1 << 12;

/// Such as `LLVM22.1.8`.
pub fn producer(bitcode: &[u8]) -> Option<String> {
    text_of(bitcode, IDENTIFICATION_BLOCK, PRODUCER_RECORD)
}

pub fn triple(bitcode: &[u8]) -> Option<String> {
    text_of(bitcode, MODULE_BLOCK, TRIPLE_RECORD).filter(|triple| !triple.is_empty())
}

/// How one operand of an abbreviated record is stored.
#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    /// Of elements in the encoding that follows.
    Array,
    Character,
}

struct Block {
    id: u64,
    /// Of the number that starts each entry.
    code_width: u64,
    end: usize,
}

struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

fn text_of(bitcode: &[u8], block_id: u64, record_code: u64) -> Option<String> {
    // Apple's wrapper comes before the magic number.
    let start = memchr::memmem::find(bitcode, MAGIC)? + MAGIC.len();
    let mut bits = Bits {
        bytes: &bitcode[start..],
        at: 0,
    };
    let block = loop {
        bits.fixed(2).filter(|&code| code == 1)?;
        let block = bits.block()?;
        if block.id == block_id {
            break block;
        }
        bits.at = block.end;
    };

    let mut abbreviations = Vec::new();
    loop {
        let mut record = Vec::new();
        match bits.fixed(block.code_width)? {
            0 => return None,
            1 => bits.at = bits.block()?.end,
            2 => abbreviations.push(bits.abbreviation()?),
            3 => {
                record.push(bits.variable(6)?);
                bits.array(Encoding::Variable(6), &mut record)?;
            }
            code => record = bits.abbreviated(abbreviations.get(code as usize - 4)?)?,
        }
        if record.first() == Some(&record_code) {
            let is_plain = |byte: &u8| byte.is_ascii_graphic();
            let characters = record[1..]
                .iter()
                .map(|&value| u8::try_from(value).ok().filter(is_plain).map(char::from));
            return characters.collect();
        }
    }
}

impl Bits<'_> {
    fn fixed(&mut self, width: u64) -> Option<u64> {
        let mut value = 0;
        for place in 0..Some(width).filter(|&width| width <= 32)? {
            let bit = self.bytes.get(self.at / 8)? >> (self.at % 8) & 1;
            value |= u64::from(bit) << place;
            self.at += 1;
        }
        Some(value)
    }

    /// In chunks whose top bit says that another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let payload = width.checked_sub(1).filter(|&payload| payload > 0)?;
        let mut value = 0;
        for shift in (0..64).step_by(payload as usize) {
            let chunk = self.fixed(width)?;
            value |= (chunk & ((1 << payload) - 1)) << shift;
            if chunk >> payload == 0 {
                return Some(value);
            }
        }
        None
    }

    fn block(&mut self) -> Option<Block> {
        let id = self.variable(8)?;
        let code_width = self.variable(4)?;
        self.at = self.at.next_multiple_of(32);
        let words = self.fixed(32)? as usize;
        let end = self.at.checked_add(words.checked_mul(32)?)?;
        Some(Block {
            id,
            code_width,
            end,
        })
    }

    fn abbreviation(&mut self) -> Option<Vec<Encoding>> {
        let mut encodings = Vec::new();
        for _ in 0..self.variable(5)? {
            let is_literal = self.fixed(1)? == 1;
            encodings.push(match if is_literal { 0 } else { self.fixed(3)? } {
                0 => Encoding::Literal(self.variable(8)?),
                1 => Encoding::Fixed(self.variable(5)?),
                2 => Encoding::Variable(self.variable(5)?),
                3 => Encoding::Array,
                4 => Encoding::Character,
                _ => return None,
            });
        }
        Some(encodings)
    }

    fn abbreviated(&mut self, encodings: &[Encoding]) -> Option<Vec<u64>> {
        let mut record = Vec::new();
        let mut encodings = encodings.iter().copied();
        while let Some(encoding) = encodings.next() {
            match encoding {
                Encoding::Array => self.array(encodings.next()?, &mut record)?,
                _ => record.push(self.scalar(encoding)?),
            }
        }
        Some(record)
    }

    fn array(&mut self, element: Encoding, record: &mut Vec<u64>) -> Option<()> {
        let length = self
            .variable(6)
            .filter(|&length| length <= LONGEST_RECORD)?;
        for _ in 0..length {
            record.push(self.scalar(element)?);
        }
        Some(())
    }

    fn scalar(&mut self, encoding: Encoding) -> Option<u64> {
        match encoding {
            Encoding::Literal(value) => Some(value),
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Variable(width) => self.variable(width),
            Encoding::Character => Some(SIX_BIT_CHARACTERS[self.fixed(6)? as usize].into()),
            Encoding::Array => None,
        }
    }
}
