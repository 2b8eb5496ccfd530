//! Values and memory at run time.

use std::cell::RefCell;
use std::rc::Rc;

use spirl_ir::prelude::*;

/// Why a run stops: undefined behaviour, or something that the interpreter lacks.
pub struct Trap(pub String);

/// The outcome of running an op, or part of one.
pub type Ran<T = ()> = std::result::Result<T, Trap>;

/// Stops the run.
#[cold]
pub fn trap<T>(cause: impl std::fmt::Display) -> Ran<T> {
    Err(Trap(cause.to_string()))
}

/// A value at run time.
#[derive(Clone, Default)]
pub enum Val {
    /// Poison, or what was never written. It stands for every part of a composite.
    #[default]
    Poison,
    Scalar(Scalar),
    /// The elements of a vector in row-major order, or the members of a SPIR-V composite.
    List(Rc<[Val]>),
    View(Rc<View>),
    Pointer(Pointer),
}

impl PartialEq for Val {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(a), Self::Scalar(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            _ => false,
        }
    }
}

impl Val {
    pub fn list(items: impl IntoIterator<Item = Val>) -> Self {
        Self::List(items.into_iter().collect())
    }

    /// Part `index` of a composite; a scalar stands for all its lanes.
    pub fn lane(&self, index: usize) -> Val {
        if let Self::List(items) = self { items.get(index).cloned().unwrap_or_default() } else { self.clone() }
    }

    /// The first `count` parts.
    pub fn lanes(&self, count: usize) -> Vec<Val> {
        (0..count).map(|index| self.lane(index)).collect()
    }

    /// The integer, for a use that poison makes undefined.
    pub fn int(&self) -> Ran<&Int> {
        match self {
            Self::Scalar(Scalar::Int(int)) => Ok(int),
            _ => trap("a condition, an index or a bound is poison"),
        }
    }

    /// The signed integer, for a use that poison makes undefined.
    pub fn number(&self) -> Ran<i64> {
        self.int().map(Int::low_i64)
    }

    /// The boolean, for a use that poison makes undefined.
    pub fn truth(&self) -> Ran<bool> {
        self.int().map(|int| !int.is_zero())
    }

    pub fn view(&self) -> Ran<Rc<View>> {
        if let Self::View(view) = self { Ok(view.clone()) } else { trap("a memref is poison") }
    }

    pub fn pointer(&self) -> Ran<Pointer> {
        if let Self::Pointer(pointer) = self { Ok(pointer.clone()) } else { trap("a pointer is poison") }
    }
}

impl<T: Into<Scalar>> From<T> for Val {
    fn from(scalar: T) -> Self {
        Self::Scalar(scalar.into())
    }
}

/// A block of memory, addressed in steps.
pub enum Storage {
    /// What a host can see. A step is a bit.
    Bytes(Vec<u8>),
    /// What only the program sees. A step is a scalar.
    Cells(Vec<Val>),
}

/// A shared block of memory.
#[derive(Clone)]
pub struct Memory(pub Rc<RefCell<Storage>>);

/// The most scalars that one allocation or value may hold.
pub const MAX_CELLS: u64 = 1 << 26;

impl Memory {
    pub fn bytes(bytes: Vec<u8>) -> Self {
        Self(Rc::new(RefCell::new(Storage::Bytes(bytes))))
    }

    pub fn cells(count: u64, fill: Val) -> Ran<Self> {
        if count > MAX_CELLS {
            return trap(format_args!(
                "an allocation of {count} scalars is over the interpreter's limit of {MAX_CELLS}"
            ));
        }
        Ok(Self(Rc::new(RefCell::new(Storage::Cells(vec![fill; count as usize])))))
    }

    pub fn is_bytes(&self) -> bool {
        matches!(*self.0.borrow(), Storage::Bytes(_))
    }

    /// Its length in steps.
    pub fn steps(&self) -> u64 {
        match &*self.0.borrow() {
            Storage::Bytes(bytes) => 8 * bytes.len() as u64,
            Storage::Cells(cells) => cells.len() as u64,
        }
    }

    /// The bytes that a host can see, which are then gone from it.
    pub fn take_bytes(&self) -> Vec<u8> {
        if let Storage::Bytes(bytes) = &mut *self.0.borrow_mut() { std::mem::take(bytes) } else { Vec::new() }
    }

    /// The steps that a scalar of `width` bits takes.
    pub fn step(&self, width: u32) -> u64 {
        if self.is_bytes() { stored_bits(width).into() } else { 1 }
    }

    fn check(&self, at: u64, width: u32) -> Ran {
        if at.saturating_add(self.step(width)) > self.steps() {
            trap("an access is out of the bounds of its buffer")
        } else {
            Ok(())
        }
    }

    /// The scalar of type `ty`, which has `width` bits, at step `at`.
    pub fn read(&self, at: u64, ty: Type, width: u32) -> Ran<Val> {
        self.check(at, width)?;
        Ok(match &*self.0.borrow() {
            Storage::Cells(cells) => cells[at as usize].clone(),
            Storage::Bytes(bytes) => {
                let (stored, shift) = (stored_bits(width), (at % 8) as u32);
                let bits = Int::from_le_bytes(
                    stored + shift,
                    &bytes[at as usize / 8..][..(stored + shift).div_ceil(8) as usize],
                );
                Scalar::from_bits(ty, bits.lshr(shift).resize(width, false)).into()
            }
        })
    }

    /// Writes a scalar of `width` bits at step `at`.
    pub fn write(&self, at: u64, width: u32, value: Val) -> Ran {
        self.check(at, width)?;
        match (&mut *self.0.borrow_mut(), value) {
            (Storage::Cells(cells), value) => cells[at as usize] = value,
            (Storage::Bytes(bytes), Val::Scalar(scalar)) => {
                let (bits, stored, start) = (scalar.to_bits(), stored_bits(width), at as usize / 8);
                if stored < 8 {
                    let (mask, shift) = ((1 << stored) - 1, at % 8);
                    bytes[start] = bytes[start] & !(mask << shift) | (bits.low_u64() as u8) << shift;
                } else {
                    (0..stored / 8).for_each(|byte| bytes[start + byte as usize] = bits.lshr(8 * byte).low_u64() as u8);
                }
            }
            (Storage::Bytes(_), _) => return trap("a poison or uninitialized value is stored to a buffer"),
        }
        Ok(())
    }
}

/// The bits that a scalar of `width` bits takes in a buffer.
fn stored_bits(width: u32) -> u32 {
    if width == 1 { 8 } else { width.next_power_of_two() }
}

/// Whether each index of `at` is within its size in `shape`.
pub fn is_inside(at: &[i64], shape: &[i64]) -> bool {
    at.iter().zip(shape).all(|(index, &size)| (0..size).contains(index))
}

/// A memref: a strided view of a block of memory, in elements.
#[derive(Clone)]
pub struct View {
    pub memory: Memory,
    pub offset: i64,
    pub sizes: Few<i64>,
    pub strides: Few<i64>,
}

impl View {
    /// All of `memory` in row-major order.
    pub fn whole(memory: Memory, sizes: &[i64]) -> Self {
        let mut strides: Few<_> = sizes
            .iter()
            .rev()
            .scan(1i64, |next, &size| Some(std::mem::replace(next, next.saturating_mul(size))))
            .collect();
        strides.reverse();
        Self { memory, offset: 0, sizes: sizes.into(), strides }
    }

    /// The position of the element at `indices`, which need not be in bounds.
    pub fn position(&self, indices: &[i64]) -> i64 {
        indices
            .iter()
            .zip(&self.strides)
            .fold(self.offset, |sum, (&index, &stride)| sum.wrapping_add(index.wrapping_mul(stride)))
    }

    /// The position of the element at `indices`.
    pub fn checked_position(&self, indices: &[i64]) -> Ran<i64> {
        if is_inside(indices, &self.sizes) {
            return Ok(self.position(indices));
        }
        trap(format_args!("the index [{}] is out of the bounds [{}]", List(indices), List(&self.sizes)))
    }
}

impl From<View> for Val {
    fn from(view: View) -> Self {
        Self::View(Rc::new(view))
    }
}

/// A SPIR-V pointer.
#[derive(Clone)]
pub struct Pointer {
    pub memory: Memory,
    /// Where it points, in steps.
    pub at: u64,
    /// In or above a matrix with a layout, the steps between its columns and between its rows.
    pub matrix: Option<[u64; 2]>,
}
