//! Addresses of the parts of a value in memory, and loads and stores that follow its layout.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv::{self as spirv, Instruction, MatrixType, SpirvType};

use super::Cv;
use super::types::{MatrixSteps, array_length};
use crate::dialect::{self as llvm, DYNAMIC_INDEX, LlvmType};

/// A value of a SPIR-V type in memory.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub address: Value,
    pub ty: Type,
    /// The layout of the matrix that it is, holds or is a column of, where that is not LLVM's.
    matrix: Option<MatrixSteps>,
}

/// The indices of `op`, after any that steps over whole elements, if it is an access chain.
pub(super) fn chain_indices<'a>(op: OpRef<'a>) -> Option<&'a [Value]> {
    let name = Instruction::of(op.def())?.row.name.trim_start_matches("InBounds");
    op.operands().get(1 + ["AccessChain", "PtrAccessChain"].iter().position(|&own| own == name)?..)
}

/// A matrix's layout is on the member that holds it, so only the chain that leads to a pointer can tell.
fn matrix_at(cv: &Cv, op: OpRef, mut pointer: Value) -> Option<MatrixSteps> {
    loop {
        let chain = op.defining(pointer)?;
        let (mut ty, mut innermost) = (chain.ty(*chain.operands().first()?).pointee(), None);
        for &index in chain_indices(chain)? {
            let number = spirv::constant_index(op.ir, index).unwrap_or(0);
            innermost = ty.as_struct().and_then(|it| it.members.get(number as usize)).or(innermost);
            ty = ty.member(number)?;
        }
        match innermost {
            Some(member) => return cv.state.spaces.matrix_steps(member),
            None => pointer = chain.operand(0),
        }
    }
}

/// `llvm.getelementptr` from `operands[0]`, where each [`DYNAMIC_INDEX`] takes the next operand.
pub(super) fn element_pointer(b: &mut Builder, operands: &[Value], element: Type, indices: &[i64]) -> Value {
    let indices = Attr::dense_array(Type::I32, indices.iter().copied());
    let attrs = [("elem_type", Attr::of_type(element)), ("rawConstantIndices", indices)];
    b.value_with(&llvm::GET_ELEMENT_PTR, operands, b.ty(operands[0]), &attrs)
}

impl Place {
    pub fn new(address: Value, ty: Type) -> Self {
        Self { address, ty, matrix: None }
    }

    /// What operand `index` of `op` points to.
    pub fn of(cv: &mut Cv, op: OpRef, index: usize) -> Converted<Self> {
        let (address, ty) = (cv.operand(op, index)?, op.operand_type(index).pointee());
        Ok(Self { address, ty, matrix: matrix_at(cv, op, op.operand(index)).filter(|_| !ty.is_scalar()) })
    }

    /// The LLVM type that lies in memory as it does.
    fn natural_type(self, cv: &Cv) -> Option<Type> {
        let is_dense =
            |steps: MatrixSteps| self.ty.is_vector() && steps.row * 8 == self.ty.element().storage_width().into();
        require!(self.ty.is_scalar() || self.matrix.is_none_or(is_dense));
        cv.state.spaces.memory_type(self.ty).ok()
    }

    /// Its member at `index`, which is `number` if that is known, found by counting bytes.
    fn member(self, cv: &mut Cv, index: Value, number: Option<u32>) -> Converted<Self> {
        let (spaces, structure) = (cv.state.spaces, self.ty.as_struct());
        let Some(ty) = number.or(structure.is_none().then_some(0)).and_then(|number| self.ty.member(number)) else {
            return spaces.memory_type(self.ty).and_then(|_| refuse("an index leads nowhere"));
        };
        if let Some((structure, number)) = structure.zip(number) {
            let offset = llvm::splat(cv, Type::I64, spaces.offset(structure, number as usize)? as i64);
            let address = element_pointer(cv, &[self.address, offset], Type::I8, &[DYNAMIC_INDEX]);
            return Ok(Self { address, ty, matrix: spaces.matrix_steps(&structure.members[number as usize]) });
        }
        let (count, stride) = match (self.ty.as_array(), self.matrix) {
            (Some(array), _) => (array_length(array.length)?, spaces.stride(array)?),
            (_, Some(steps)) if self.ty.is::<MatrixType>() => {
                (self.ty.member_count().unwrap_or(0).into(), steps.column)
            }
            (_, Some(steps)) => (self.ty.member_count().unwrap_or(0).into(), steps.row),
            _ => return refuse(format_args!("LLVM has no type for '{}'", self.ty)),
        };
        let whole = llvm::array(count, llvm::array(stride, Type::I8));
        Ok(Self { address: element_pointer(cv, &[self.address, index], whole, &[0, DYNAMIC_INDEX]), ty, ..self })
    }

    fn members(self, cv: &mut Cv) -> Converted<Vec<Self>> {
        let Some(count) = self.ty.member_count() else { return refuse(format_args!("'{}' has no size", self.ty)) };
        let member = |number: u32| {
            let index = llvm::splat(cv, Type::I32, number.into());
            self.member(cv, index, Some(number))
        };
        (0..count).map(member).collect()
    }

    /// The address that the `indices` of `op` lead to: by bytes until the layout is LLVM's, and from there by type.
    pub fn follow(mut self, cv: &mut Cv, op: OpRef, indices: &[Value]) -> Converted<Value> {
        for (position, &index) in indices.iter().enumerate() {
            if let Some(natural) = self.natural_type(cv) {
                return typed_chain(cv, op, self.address, natural, &indices[position..]);
            }
            let converted = cv.get(op, index)?;
            self = self.member(cv, converted, spirv::constant_index(op.ir, index))?;
        }
        Ok(self.address)
    }

    /// Its value. `finish` sees each load.
    pub fn read(self, cv: &mut Cv, finish: &dyn Fn(&mut Builder, Op, Type)) -> Converted<Value> {
        if let Some(ty) = self.natural_type(cv) {
            let load = cv.op(&llvm::LOAD, &[self.address], &[ty]);
            finish(cv, load, ty);
            return Ok(cv.result(load, 0));
        }
        let (ty, places) = (cv.convert_type(self.ty)?, self.members(cv)?);
        let members = places.into_iter().map(|place| place.read(cv, finish)).collect::<Converted<Vec<_>>>()?;
        Ok(llvm::construct(cv, ty, members))
    }

    /// Gives it a value. `finish` sees each store.
    pub fn write(self, cv: &mut Cv, value: Value, finish: &dyn Fn(&mut Builder, Op, Type)) -> Converted {
        if let Some(ty) = self.natural_type(cv) {
            let store = cv.op(&llvm::STORE, &[value, self.address], &[]);
            finish(cv, store, ty);
            return Ok(());
        }
        self.members(cv)?.into_iter().zip(0..).try_for_each(|(place, index)| {
            let member = llvm::extract(cv, value, &[index]);
            place.write(cv, member, finish)
        })
    }
}

/// Booleans in a vector have no address, so the chain ends at the vector, and a load or a store goes on from there.
fn typed_chain(cv: &mut Cv, op: OpRef, base: Value, whole: Type, indices: &[Value]) -> Converted<Value> {
    let index_type = cv.convert_type(op.ty(indices[0]))?;
    let (mut operands, mut raw, mut ty) = (vec![base, llvm::splat(cv, index_type, 0)], vec![DYNAMIC_INDEX], whole);
    let is_access = |user| op.ir.is(user, &spirv::LOAD) || op.ir.is(user, &spirv::STORE);
    for &index in indices {
        let member = spirv::constant_index(op.ir, index).map(i64::from);
        let (step, inner) =
            match (LlvmType::of(ty), member.and_then(|member| Some((member, llvm::member_type(ty, &[member])?)))) {
                (Some(&LlvmType::Array(_, element)), _) => (DYNAMIC_INDEX, element),
                (_, Some(member)) => member,
                (None, _) if ty.is_vector() && ty.element() != Type::I1 => (DYNAMIC_INDEX, ty.element()),
                (None, _) if ty.is_vector() && op.ir.users(op.result(0)).all(is_access) => break,
                _ => return refuse(format_args!("a part of '{ty}' has no address")),
            };
        if step == DYNAMIC_INDEX {
            operands.push(cv.get(op, index)?);
        }
        raw.push(step);
        ty = inner;
    }
    Ok(element_pointer(cv, &operands, whole, &raw))
}

/// The vector of booleans that `pointer`, beside `op`, points into, and the index in it.
pub(super) fn boolean_in_vector(op: OpRef, pointer: Value) -> Option<(Type, Value)> {
    let chain = op.defining(pointer).filter(|_| op.ty(pointer).pointee() == Type::I1)?;
    let (&last, outer) = chain_indices(chain)?.split_last()?;
    let member = |ty: Type, &index| ty.member(spirv::constant_index(op.ir, index).unwrap_or(0));
    outer.iter().try_fold(chain.operand_type(0).pointee(), member).filter(|ty| ty.is_vector()).zip(Some(last))
}
