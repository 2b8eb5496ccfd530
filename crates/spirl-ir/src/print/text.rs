//! The output buffer. Most of what is printed is a few bytes long, so it copies those without calling `memcpy`.

use std::fmt;

const SHORT: usize = 16;

/// Text that is printed often. If short, it is kept padded, to be copied in one move.
pub(crate) struct Snippet {
    padded: [u8; SHORT],
    text: Box<str>,
}

impl Snippet {
    pub fn new(text: &str) -> Self {
        let padded = std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0));
        Self { padded, text: text.into() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// UTF-8 text under construction.
#[derive(Default)]
pub(super) struct Text(pub Vec<u8>);

impl Text {
    #[inline]
    pub fn push(&mut self, ascii: u8) {
        self.0.push(ascii);
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    /// Appends the first `length` bytes of `padded`.
    #[inline]
    pub fn push_prefix<const N: usize>(&mut self, padded: &[u8; N], length: usize) {
        let end = self.0.len() + length;
        self.0.extend_from_slice(padded);
        self.0.truncate(end);
    }

    #[inline]
    pub fn push_snippet(&mut self, snippet: &Snippet) {
        match snippet.text.len() {
            length @ ..=SHORT => self.push_prefix(&snippet.padded, length),
            _ => self.push_str(&snippet.text),
        }
    }

    /// Appends the number in a value's name.
    #[inline]
    pub fn push_number(&mut self, number: u32) {
        if number >= 100_000_000 {
            return self.push_str(itoa::Buffer::new().format(number));
        }
        // Splits it into eight digits, one to a byte, without a branch: halves, then pairs, then digits.
        let halves = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
        let hundreds = (halves * 10_486) >> 20 & 0x0000_007F_0000_007F;
        let pairs = hundreds | (halves - hundreds * 100) << 16;
        let tens = (pairs * 103) >> 10 & 0x000F_000F_000F_000F;
        let digits = tens | (pairs - tens * 10) << 8;
        let zeros = (digits | 1 << 56).trailing_zeros() / 8;
        self.push_prefix(&((digits | 0x3030_3030_3030_3030) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize);
    }

    pub fn into_string(self) -> String {
        String::from_utf8(self.0).expect("only UTF-8 is printed")
    }
}

impl fmt::Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Text;

    #[test]
    fn numbers_print_as_the_standard_library_does() {
        let edges = (0..10).flat_map(|power| [10u32.pow(power) - 1, 10u32.pow(power)]);
        for number in (0..120_000_000).step_by(9973).chain(0..11_000).chain(edges) {
            let mut text = Text::default();
            text.push_number(number);
            assert_eq!(text.into_string(), number.to_string());
        }
    }
}
