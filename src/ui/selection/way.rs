#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Forwards,
    Backwards,
}

impl Way {
    /// The places after or before `from`, nearest first.
    pub fn beyond(self, from: usize, length: usize) -> Box<dyn Iterator<Item = usize>> {
        match self {
            Way::Forwards => Box::new(from + 1..length),
            Way::Backwards => Box::new((0..from).rev()),
        }
    }

    /// The same, and then round from the other end, finishing with `from` itself.
    pub fn round(self, from: usize, length: usize) -> impl Iterator<Item = usize> {
        (1..=length).map(move |distance| match self {
            Way::Forwards => (from + distance) % length,
            Way::Backwards => (from + length - distance) % length,
        })
    }
}
