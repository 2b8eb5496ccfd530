//! What [`Printer::put`] takes.

use std::fmt::{self, Display, Write};

use super::Printer;
use crate::{Attr, Block, Float, Sym, Type, Value};

/// Something that a [`Printer`] can print.
pub trait Print {
    /// Prints it.
    fn print(&self, p: &mut Printer);
}

/// Items with `, ` between them, for [`Printer::put`] and for `format!`. A slice prints so too.
#[derive(Clone, Copy)]
pub struct List<I>(pub I);

/// Types in single quotes with `, ` between them, as diagnostics list them.
#[derive(Clone, Copy)]
pub struct Quoted<'a>(pub &'a [Type]);

impl<I: IntoIterator<Item: Print> + Clone> Print for List<I> {
    #[inline]
    fn print(&self, p: &mut Printer) {
        p.each(self.0.clone(), |p, item| item.print(p));
    }
}

impl<I: IntoIterator<Item: Display> + Clone> Display for List<I> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut items = self.0.clone().into_iter().enumerate();
        items.try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    }
}

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        List(self.0.iter().map(|ty| format!("'{ty}'"))).fmt(f)
    }
}

impl Printer<'_> {
    /// Prints each item with `print`, with `, ` between them.
    #[inline]
    pub fn each<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        let mut is_first = true;
        for item in items {
            if !std::mem::take(&mut is_first) {
                self.out.push_str(", ");
            }
            print(self, item);
        }
    }

    /// Prints a string in quotes, with escapes.
    pub fn string(&mut self, bytes: &[u8]) {
        self.out.push(b'"');
        for &byte in bytes {
            match byte {
                b'\\' => self.out.push_str("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte),
                _ => _ = write!(self.out, "\\{byte:02X}"),
            }
        }
        self.out.push(b'"');
    }

    /// Prints a name as a keyword if it can be one, or else as a string.
    pub fn keyword_or_string(&mut self, name: &[u8]) {
        let is_keyword = name.first().is_some_and(|first| first.is_ascii_alphabetic() || *first == b'_')
            && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(byte));
        if is_keyword { self.out.0.extend_from_slice(name) } else { self.string(name) }
    }

    /// Prints `@name`.
    pub fn symbol(&mut self, name: Sym) {
        self.out.push(b'@');
        self.keyword_or_string(name.bytes());
    }
}

macro_rules! print_as {
    ($($($ty:ty),+ => |$item:ident, $p:ident| $print:expr;)*) => {$($(
        impl Print for $ty {
            #[inline]
            fn print(&self, $p: &mut Printer) {
                let $item = self;
                $print;
            }
        }
    )+)*};
}

print_as! {
    str, String, Sym, std::borrow::Cow<'_, str> => |text, p| p.out.push_str(text);
    i32, i64, u32, u64, usize => |number, p| p.out.push_str(itoa::Buffer::new().format(*number));
    bool => |value, p| p.out.push_str(if *value { "true" } else { "false" });
    fmt::Arguments<'_> => |arguments, p| _ = p.out.write_fmt(*arguments);
    Float => |float, p| p.float(*float);
    Value => |value, p| p.value(*value);
    Block => |block, p| p.block_name(*block);
    Type => |ty, p| p.ty(*ty);
    Attr => |attr, p| p.attr(*attr);
}

impl<T: Print + ?Sized> Print for &T {
    #[inline]
    fn print(&self, p: &mut Printer) {
        (**self).print(p);
    }
}

impl<T: Print> Print for Option<T> {
    fn print(&self, p: &mut Printer) {
        self.iter().for_each(|item| item.print(p));
    }
}

impl<T: Print> Print for [T] {
    #[inline]
    fn print(&self, p: &mut Printer) {
        List(self).print(p);
    }
}

impl<T: Print> Print for crate::Few<T> {
    fn print(&self, p: &mut Printer) {
        self[..].print(p);
    }
}

macro_rules! print_tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Print, $($rest: Print),*> Print for ($first, $($rest),*) {
            #[inline]
            #[allow(non_snake_case)]
            fn print(&self, p: &mut Printer) {
                let ($first, $($rest),*) = self;
                $first.print(p);
                $($rest.print(p);)*
            }
        }
        print_tuples!($($rest)*);
    };
}

print_tuples!(A B C D E F G H I J K L);
