//! Tokens: punctuation, keywords, names, numbers and strings.

use std::fmt::Display;

use num_bigint::BigInt;
use num_traits::Num;

use super::Parser;
use crate::{Error, Int, Loc, Result, Sym};

const STARTS_KEYWORD: u8 = 1;
const IN_KEYWORD: u8 = 2;
/// In the name after `%`, `^`, `#` or `!`.
pub(super) const IN_NAME: u8 = 4;
const DIGIT: u8 = 8;
const HEX_DIGIT: u8 = 16;
const SPACE: u8 = 32;
const SLASH: u8 = 64;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => STARTS_KEYWORD | IN_KEYWORD | IN_NAME,
            b'0'..=b'9' => DIGIT | IN_KEYWORD | IN_NAME,
            b'$' | b'.' => IN_KEYWORD | IN_NAME,
            b'-' => IN_NAME,
            b'/' => SLASH,
            b' ' | b'\t' | b'\n' | b'\r' | 0 => SPACE,
            _ => 0,
        } | if byte.is_ascii_hexdigit() { HEX_DIGIT } else { 0 };
        byte += 1;
    }
    classes
};

/// What [`Parser::byte_at`] gives past the end. It never occurs in UTF-8.
const END: u8 = 0xFF;

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[byte as usize] & class != 0
}

/// A number as written, without its sign.
#[derive(Clone, Copy)]
pub(super) struct Number<'a> {
    pub text: &'a str,
    pub is_float: bool,
}

impl Number<'_> {
    pub fn is_hex(self) -> bool {
        self.text.starts_with("0x")
    }

    /// The integer, if it fits in `width` bits.
    #[inline]
    pub fn magnitude(self, width: u32) -> Option<Int> {
        let (digits, radix) = self.text.strip_prefix("0x").map_or((self.text, 10), |digits| (digits, 16));
        if let Ok(small) = u64::from_str_radix(digits, radix) {
            return (small.unbounded_shr(width) == 0).then(|| Int::from_u128(width, small.into()));
        }
        let could_fit = digits.trim_start_matches('0').len() <= width as usize / 3 + 1;
        let big = could_fit.then(|| BigInt::from_str_radix(digits, radix).ok())??;
        (big.bits() <= width.into()).then(|| Int::from_big(width, &big))
    }
}

#[inline]
pub(super) fn byte_at(text: &str, at: usize) -> u8 {
    text.as_bytes().get(at).copied().unwrap_or(END)
}

/// The offset just past the string that opens at `at`.
pub(super) fn string_end(text: &str, at: usize) -> Result<usize> {
    let mut at = at + 1;
    loop {
        let rest = &text.as_bytes()[at..];
        at += memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len());
        match [0, 1, 2].map(|ahead| byte_at(text, at + ahead)) {
            [b'"', ..] => return Ok(at + 1),
            [b'\\', b'"' | b'\\' | b'n' | b't', _] => at += 2,
            [b'\\', high, low] if is(high, HEX_DIGIT) && is(low, HEX_DIGIT) => at += 3,
            [b'\\', ..] => return Err(Error::new(Loc::offset(at), "unknown escape in string literal")),
            _ => return Err(Error::new(Loc::offset(at), "expected '\"' in string literal")),
        }
    }
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn byte_at(&self, at: usize) -> u8 {
        byte_at(self.text, at)
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte_at(self.pos)
    }

    #[inline]
    pub(super) fn at_end(&self) -> bool {
        self.pos >= self.text.len()
    }

    #[inline]
    pub(super) fn skip(&self, at: usize, class: u8) -> usize {
        let rest = self.text.as_bytes().get(at..).unwrap_or_default();
        at + rest.iter().position(|&byte| !is(byte, class)).unwrap_or(rest.len())
    }

    /// The eight bytes from offset `at` on, the first one lowest, unless the text ends sooner.
    #[inline(always)]
    pub(super) fn word_at(&self, at: usize) -> Option<u64> {
        self.text.as_bytes().get(at..)?.first_chunk().map(|&bytes| u64::from_le_bytes(bytes))
    }

    /// Moves to the first token at or after offset `at`, which may lie behind.
    #[inline(always)]
    pub fn seek(&mut self, at: usize) {
        // Most tokens are followed by one space or none.
        self.pos = at + usize::from(self.byte_at(at) == b' ');
        if is(self.peek(), SPACE | SLASH) {
            self.skip_blanks();
        }
    }

    fn skip_blanks(&mut self) {
        const SPACES: u64 = u64::from_le_bytes([b' '; 8]);
        let mut at = self.pos;
        loop {
            at += match self.byte_at(at) {
                b'/' if self.byte_at(at + 1) == b'/' => {
                    let rest = &self.text.as_bytes()[at..];
                    memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
                }
                byte if is(byte, SPACE) => {
                    1 + self.word_at(at + 1).map_or(0, |word| (word ^ SPACES).trailing_zeros() as usize / 8)
                }
                _ => return self.pos = at,
            };
        }
    }

    pub(super) fn previous_token_end(&self) -> usize {
        let mut before = self.text[..self.pos].trim_end_matches([' ', '\t']);
        while let Some(earlier) = before.strip_suffix(['\n', '\r']) {
            let line = earlier.rfind(['\n', '\r']).map_or(0, |at| at + 1);
            let code_end = earlier[line..].find("//").map_or(earlier.len(), |at| line + at);
            before = earlier[..code_end].trim_end_matches([' ', '\t']);
        }
        if before.is_empty() { self.pos } else { before.len() }
    }

    /// Whether the next token is this punctuation or keyword.
    #[inline(always)]
    pub fn at(&self, token: &str) -> bool {
        let after = || self.byte_at(self.pos + token.len());
        match *token.as_bytes() {
            [b'-'] => self.peek() == b'-' && after() != b'>',
            [b'{'] => self.peek() == b'{' && after() != b'-',
            [mark] if !is(mark, STARTS_KEYWORD) => self.peek() == mark,
            [first, ..] if first != self.peek() => false,
            _ => {
                self.text.as_bytes()[self.pos..].starts_with(token.as_bytes())
                    && !(is(self.peek(), STARTS_KEYWORD) && is(after(), IN_KEYWORD))
            }
        }
    }

    /// Consumes this punctuation or keyword if it is next.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.seek(self.pos + token.len());
        }
        found
    }

    /// Consumes this punctuation or keyword.
    #[inline(always)]
    pub fn expect(&mut self, token: &str) -> Result {
        if self.eat(token) { Ok(()) } else { Err(self.missing(token)) }
    }

    #[cold]
    fn missing(&self, token: &str) -> Error {
        let message = format_args!("expected '{token}'");
        if is(token.as_bytes()[0], STARTS_KEYWORD) {
            self.op_error(self.pos, message)
        } else {
            self.unexpected(message)
        }
    }

    /// Consumes this punctuation or keyword, or fails with `message`.
    #[inline(always)]
    pub fn expect_or(&mut self, token: &str, message: impl Display) -> Result {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(message)) }
    }

    /// The next token if it is a keyword, or else nothing.
    #[inline]
    pub fn peek_keyword(&self) -> &'a str {
        if is(self.peek(), STARTS_KEYWORD) { &self.text[self.pos..self.skip(self.pos + 1, IN_KEYWORD)] } else { "" }
    }

    /// Consumes a keyword if one is next.
    #[inline]
    pub fn optional_keyword(&mut self) -> Option<&'a str> {
        let keyword = Some(self.peek_keyword()).filter(|keyword| !keyword.is_empty())?;
        self.seek(self.pos + keyword.len());
        Some(keyword)
    }

    /// Consumes a keyword.
    pub fn keyword(&mut self) -> Result<&'a str> {
        self.optional_keyword().ok_or_else(|| self.op_error(self.pos, "expected valid keyword"))
    }

    /// Consumes a keyword or a string if one is next.
    pub fn optional_keyword_or_string(&mut self) -> Result<Option<Sym>> {
        if self.peek() == b'"' { self.string().map(Some) } else { Ok(self.optional_keyword().map(Sym::new)) }
    }

    /// The end of the name whose sigil is at `at`: digits alone, or name characters.
    #[inline]
    pub(super) fn name_end(&self, at: usize) -> usize {
        if is(self.byte_at(at + 1), DIGIT) { self.skip(at + 1, DIGIT) } else { self.skip(at + 1, IN_NAME) }
    }

    /// The value and length of the number at offset `at`, if it has at most six digits and no leading zero.
    #[inline(always)]
    pub(super) fn short_number(&self, at: usize) -> Option<(usize, usize)> {
        const EACH: u64 = u64::from_le_bytes([1; 8]);
        let padded = || self.text.as_bytes()[at..].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let values = self.word_at(at).unwrap_or_else(padded) ^ (EACH * u64::from(b'0'));
        let length = ((values | values.wrapping_add(EACH * 6)) & (EACH * 0xF0)).trailing_zeros() / 8;
        if !(1..=6).contains(&length) || length > 1 && values as u8 == 0 {
            return None;
        }
        // Joins neighbours without a branch: digits into pairs, pairs into fours, fours into the number.
        let digits = values << (64 - 8 * length);
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
        Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as usize, length as usize))
    }

    /// Consumes the name after the `%`, `^`, `#` or `!` that is next.
    pub(super) fn sigil_name(&mut self) -> Result<&'a str> {
        let name = &self.text[self.pos + 1..self.name_end(self.pos)];
        if name.is_empty() {
            return Err(self.error(self.pos, "expected a name"));
        }
        self.seek(self.pos + 1 + name.len());
        Ok(name)
    }

    /// Consumes `@name` or `@"name"` if it is next.
    pub fn optional_symbol_name(&mut self) -> Result<Option<Sym>> {
        if self.peek() != b'@' {
            return Ok(None);
        }
        if let Some(error) = self.bad_token() {
            return Err(error);
        }
        self.pos += 1;
        self.optional_keyword_or_string()
    }

    /// Consumes `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Result<Sym> {
        let name = self.optional_symbol_name()?;
        name.ok_or_else(|| self.op_error(self.pos, "expected valid '@'-identifier for symbol name"))
    }

    /// Consumes a string, and returns what stands between its quotes as written.
    pub(super) fn raw_string(&mut self) -> Result<&'a str> {
        if self.peek() != b'"' {
            return Err(self.op_error(self.pos, "expected string"));
        }
        let raw = &self.text[self.pos + 1..string_end(self.text, self.pos)? - 1];
        self.seek(self.pos + raw.len() + 2);
        Ok(raw)
    }

    /// Consumes a string.
    pub fn string(&mut self) -> Result<Sym> {
        let mut rest = self.raw_string()?;
        let mut bytes = Vec::new();
        while let Some((plain, escape)) = rest.split_once('\\') {
            let (byte, length) = match escape.as_bytes()[0] {
                b'n' => (b'\n', 1),
                b't' => (b'\t', 1),
                quoted @ (b'"' | b'\\') => (quoted, 1),
                _ => (u8::from_str_radix(&escape[..2], 16).unwrap_or_default(), 2),
            };
            bytes.extend(plain.bytes().chain([byte]));
            rest = &escape[length..];
        }
        Ok(if bytes.is_empty() { Sym::new(rest) } else { Sym::from_bytes(&[&bytes, rest.as_bytes()].concat()) })
    }

    /// Consumes decimal digits alone, as in `4xf32`.
    pub(super) fn digits(&mut self) -> &'a str {
        let digits = &self.text[self.pos..self.skip(self.pos, DIGIT)];
        self.seek(self.pos + digits.len());
        digits
    }

    /// Consumes a number without a sign if one is next.
    #[inline]
    pub(super) fn number(&mut self) -> Option<Number<'a>> {
        let start = self.pos;
        let mut end = Some(self.skip(start, DIGIT)).filter(|&end| end > start)?;
        let is_float = self.byte_at(end) == b'.';
        if is_float {
            end = self.skip(end + 1, DIGIT);
            let exponent = end + 1 + usize::from(matches!(self.byte_at(end + 1), b'+' | b'-'));
            if matches!(self.byte_at(end), b'e' | b'E') && is(self.byte_at(exponent), DIGIT) {
                end = self.skip(exponent, DIGIT);
            }
        } else if self.byte_at(end) == b'x' && &self.text[start..end] == "0" && is(self.byte_at(end + 1), HEX_DIGIT) {
            end = self.skip(end + 1, HEX_DIGIT);
        }
        self.seek(end);
        Some(Number { text: &self.text[start..end], is_float })
    }

    /// Consumes an integer, perhaps negative, if one is next.
    pub fn optional_integer<T: TryFrom<i128>>(&mut self) -> Result<Option<T>> {
        let start = self.pos;
        let negative = self.eat("-");
        let Some(number) = self.number().filter(|number| !number.is_float) else {
            if negative {
                return Err(self.unexpected("expected integer value"));
            }
            self.seek(start);
            return Ok(None);
        };
        let value = number.magnitude(64).map(|int| i128::from(int.low_u64()) * if negative { -1 } else { 1 });
        let value = value.and_then(|value| T::try_from(value).ok());
        value.map(Some).ok_or_else(|| self.op_error(start, "integer value too large"))
    }

    /// Consumes an integer, perhaps negative.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        self.optional_integer()?.ok_or_else(|| self.op_error(self.pos, "expected integer value"))
    }

    /// What is wrong with the next token itself, which outranks whatever was expected in its place.
    pub(super) fn bad_token(&self) -> Option<Error> {
        let (at, next) = (self.pos, self.byte_at(self.pos + 1));
        let (at, message) = match self.peek() {
            b'"' => return string_end(self.text, at).err(),
            b'@' if next == b'"' => return string_end(self.text, at + 1).err(),
            b'@' if !is(next, STARTS_KEYWORD) => (at + 1, "@ identifier expected to start with letter or '_'"),
            b'.' if !self.text[at..].starts_with("...") => (at + 1, "expected three consecutive dots for an ellipsis"),
            b'%' if !is(next, IN_NAME) => (at, "invalid SSA name"),
            b'^' if !is(next, IN_NAME) => (at, "invalid block name"),
            b'#' if !is(next, IN_NAME) => (at, "invalid attribute name"),
            b'!' if !is(next, IN_NAME) => (at, "invalid type identifier"),
            END => return None,
            byte if !byte.is_ascii_graphic() || b"$&';\\`~".contains(&byte) => (at, "unexpected character"),
            _ => return None,
        };
        Some(Error::new(Loc::offset(at), message))
    }
}
