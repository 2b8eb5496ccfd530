//! Declaring types, each once.

use spirl_ir::prelude::*;

use super::{Exporter, Section, Words};
use crate::grammar::{CORE, opcode};
use crate::*;

#[derive(Default)]
pub(super) struct Types {
    ids: HashMap<Type, u32>,
    /// The latest look-up, since neighbouring ops mostly have one type.
    last: Option<(Type, u32)>,
    /// How many structs that lead back to themselves are being declared.
    open_cycles: u32,
    /// The pointers that have been promised with `OpTypeForwardPointer`.
    promised: Vec<(Type, u32)>,
    /// The structs that have been made blocks.
    blocks: HashSet<u32>,
    /// The names of the members of structs.
    pub member_names: HashMap<Type, &'static [Attr]>,
}

/// Whether `ty` is a struct that holds or leads to numbers of 8 or 16 bits.
fn is_narrow_struct(ty: Type) -> bool {
    let (mut pending, mut seen) = (Vec::from_iter(ty.as_struct().map(|_| ty)), HashSet::new());
    while let Some(ty) = pending.pop() {
        if matches!(ty.width(), Some(8 | 16)) {
            return true;
        } else if let Some(structure) = ty.as_struct() {
            pending.extend(structure.members.iter().map(|member| member.ty).filter(|&member| seen.insert(member)));
        } else {
            pending.extend(ty.as_pointer().map(|pointer| pointer.pointee).or(ty.member(0)));
        }
    }
    false
}

/// Whether `ty` comes to a cyclic struct with no pointer between.
fn holds_cyclic_struct(ty: Type) -> bool {
    match ty.without_arrays().as_function() {
        Some(function) => function.inputs.iter().chain(&function.results).copied().any(holds_cyclic_struct),
        None => ty.without_arrays().as_struct().is_some_and(StructType::is_cyclic),
    }
}

/// The stride and the other decorations of `ty` itself, rather than of its members.
fn own_decorations(ty: Type) -> (u32, &'static [Decorated]) {
    match () {
        () if let Some(it) = ty.as_pointer() => (it.stride, &it.decorations),
        () if let Some(it) = ty.as_array() => (it.stride, &it.decorations),
        () if let Some(it) = ty.as_struct() => (0, &it.decorations),
        () if let Some(it) = ty.downcast::<OtherType>() => (0, &it.decorations),
        () => (0, &[]),
    }
}

impl Exporter<'_> {
    #[inline]
    pub(super) fn type_id(&mut self, ty: Type) -> Result<u32> {
        if let Some((_, id)) = self.types.last.filter(|last| last.0 == ty) {
            return Ok(id);
        }
        let id = match self.types.ids.get(&ty) {
            Some(&id) => id,
            None => self.declare_type(ty)?,
        };
        self.types.last = Some((ty, id));
        Ok(id)
    }

    pub(super) fn type_ids(&mut self, types: &[Type]) -> Result<Words> {
        types.iter().map(|&ty| self.type_id(ty)).collect()
    }

    #[inline(never)]
    fn declare_type(&mut self, ty: Type) -> Result<u32> {
        let is_cyclic = ty.as_struct().is_some_and(StructType::is_cyclic);
        // A cycle is broken at its last pointer before a struct, since validators refuse a promise of any other.
        let breaks_cycle = |it: &&PointerType| holds_cyclic_struct(it.pointee);
        if let Some(pointer) = ty.as_pointer().filter(|_| self.types.open_cycles > 0).filter(breaks_cycle) {
            let id = self.new_id();
            self.types.promised.push((ty, id));
            self.types.ids.insert(ty, id);
            return self.emit(Section::Globals, opcode::TypeForwardPointer, &[id, pointer.storage.0]).map(|()| id);
        }
        self.types.open_cycles += u32::from(is_cyclic);
        let (opcode, operands) = self.type_instruction(ty)?;
        self.types.open_cycles -= u32::from(is_cyclic);
        // Going round a cycle has declared it.
        if let Some(&id) = self.types.ids.get(&ty) {
            return Ok(id);
        }
        // What a decoration names has to be declared before its target.
        let of_members = ty.as_struct().into_iter().flat_map(|it| &it.members).flat_map(|member| &member.decorations);
        for named in of_members.chain(own_decorations(ty).1).filter_map(|it| it.value.filter(|_| it.kind.has_ids())) {
            self.attr_id(named)?;
        }
        // Types that differ only in the signedness of their integers are one, but not those decorated differently.
        let is_decorable =
            ty.is::<StructType>() || ty.is::<ArrayType>() || ty.is::<PointerType>() || ty.is::<OtherType>();
        let start = self.sections[Section::Globals as usize].len();
        let (id, is_new) =
            self.unique(opcode, 0, &operands, is_decorable.then(|| ty.map_members(&mut |_| Type::NONE)))?;
        self.types.ids.insert(ty, id);
        if is_new {
            // Validators take what a buffer address leads to for part of its holder, unless the address is promised.
            if ty
                .as_pointer()
                .is_some_and(|it| it.storage == StorageClass::PhysicalStorageBuffer && is_narrow_struct(it.pointee))
            {
                let promise = [3 << 16 | opcode::TypeForwardPointer, id, operands[0]];
                self.sections[Section::Globals as usize].splice(start..start, promise);
            }
            self.decorate_type(ty, id)?;
        }
        while let Some((pointer, id)) = self.types.promised.pop_if(|_| self.types.open_cycles == 0) {
            let (opcode, mut operands) = self.type_instruction(pointer)?;
            operands.insert(0, id);
            self.emit(Section::Globals, opcode, &operands)?;
            self.decorate_type(pointer, id)?;
        }
        Ok(id)
    }

    fn type_instruction(&mut self, ty: Type) -> Result<(u32, Words)> {
        let with = |opcode, operands: &[u32]| Ok((opcode, Words::from(operands)));
        match ty.kind() {
            TypeKind::None => with(opcode::TypeVoid, &[]),
            TypeKind::Integer(1, _) => with(opcode::TypeBool, &[]),
            TypeKind::Integer(width, sign) => with(opcode::TypeInt, &[*width, u32::from(*sign == Signedness::Signed)]),
            TypeKind::Float(kind) if types::is_float(ty) => with(opcode::TypeFloat, &[kind.width()]),
            TypeKind::Float(kind) if let Some(encoding) = types::float_encoding(*kind) => {
                with(opcode::TypeFloat, &[kind.width(), encoding.0])
            }
            TypeKind::Vector(vector) if matches!(*vector.shape, [2..=0xffff_ffff]) && !ty.is_scalable() => {
                with(opcode::TypeVector, &[self.type_id(vector.element)?, vector.shape[0] as u32])
            }
            TypeKind::Function(function) if function.results.len() <= 1 => {
                let result = function.results.first().copied().unwrap_or(Type::NONE);
                Ok((opcode::TypeFunction, self.type_ids(&[&[result], &*function.inputs].concat())?))
            }
            _ if let Some(it) = ty.as_pointer() => {
                with(opcode::TypePointer, &[it.storage.0, self.type_id(it.pointee)?])
            }
            _ if let Some(it) = ty.as_struct() => Ok((opcode::TypeStruct, self.type_ids(it.member_types())?)),
            _ if let Some(it) = ty.as_array() => match (self.type_id(it.element)?, it.length) {
                (element, Length::Fixed(count)) => with(opcode::TypeArray, &[element, self.word_id(count)?]),
                (element, Length::Spec(name)) => with(opcode::TypeArray, &[element, self.symbol_id(name)?]),
                (element, Length::Runtime) => with(opcode::TypeRuntimeArray, &[element]),
            },
            _ if let Some(it) = ty.downcast::<MatrixType>() => {
                with(opcode::TypeMatrix, &[self.type_id(it.column)?, it.columns])
            }
            _ if let Some(it) = ty.downcast::<SampledImageType>() => {
                with(opcode::TypeSampledImage, &[self.type_id(it.0)?])
            }
            _ if let Some(it) = ty.downcast::<ImageType>() => {
                let (depth, arrayed, sampling, sampler) =
                    (it.depth as u32, it.arrayed as u32, it.sampling as u32, it.sampler_use as u32);
                let operands = [self.type_id(it.element)?, it.dim.0, depth, arrayed, sampling, sampler, it.format.0];
                Ok((opcode::TypeImage, operands.into_iter().chain(it.access.map(|access| access.0)).collect()))
            }
            _ if let Some(it) = ty.downcast::<CooperativeMatrixType>() => {
                let (element, [rows, columns]) = (self.type_id(it.element), it.shape.map(|size| size as u32));
                let rest = [it.scope.0, rows, columns, it.usage.0].map(|word| self.word_id(word));
                Ok((opcode::TypeCooperativeMatrixKHR, std::iter::once(element).chain(rest).collect::<Result<_>>()?))
            }
            _ if let Some(it) = ty.downcast::<TensorArmType>() => {
                let mut operands = Words::from(&[self.type_id(it.element)?]);
                if let Some(shape) = &it.shape {
                    operands.push(self.word_id(shape.len() as u32)?);
                }
                if let Some(shape) = it.shape.as_ref().filter(|shape| !shape.contains(&DYNAMIC)) {
                    let sizes = words_attr(shape.iter().map(|&size| size as i32));
                    operands.push(self.constant_id(sizes, array(Type::I32, shape.len() as u32, 0))?);
                }
                Ok((opcode::TypeTensorARM, operands))
            }
            _ if let Some(it) = ty.downcast::<OtherType>() => {
                let (mut operands, grammar) = (Words::new(), CORE.get(it.opcode).map_or(&[][..], |row| &row.operands));
                self.push_attrs(&mut operands, it.opcode, grammar, &it.operands).map(|()| (it.opcode, operands))
            }
            _ => Err(self.error(format_args!("unhandled type in serialization: '{ty}'"))),
        }
    }

    fn decorate_type(&mut self, ty: Type, id: u32) -> Result {
        let (stride, decorations) = own_decorations(ty);
        if stride > 0 {
            self.emit(Section::Decorations, opcode::Decorate, &[id, Decoration::ArrayStride.0, stride])?;
        }
        decorations.iter().try_for_each(|it| self.decorate(&[id], it.kind, it.value))?;
        if let Some(pointer) = ty.as_pointer().filter(|it| it.storage == StorageClass::PhysicalStorageBuffer) {
            let last = pointer.pointee.as_struct().and_then(|it| it.members.last()?.ty.as_array());
            if last.is_some_and(|array| array.length == Length::Runtime) {
                self.make_block(pointer.pointee)?;
            }
        }
        let Some(structure) = ty.as_struct() else { return Ok(()) };
        structure.name.map_or(Ok(()), |name| self.emit_text(Section::Names, opcode::Name, &[id], name.bytes()))?;
        let names = self.types.member_names.get(&ty).copied().unwrap_or_default();
        for (index, member) in (0..).zip(&structure.members) {
            if let Some(name) = names.get(index as usize).and_then(|name| name.as_str()) {
                self.emit_text(Section::Names, opcode::MemberName, &[id, index], name.bytes())?;
            }
            if let Some(offset) = member.offset {
                self.emit(Section::Decorations, opcode::MemberDecorate, &[id, index, Decoration::Offset.0, offset])?;
            }
            member.decorations.iter().try_for_each(|it| self.decorate(&[id, index], it.kind, it.value))?;
        }
        Ok(())
    }

    /// Decorates `ty` as the contents of a buffer, if it is a struct that does not say so itself.
    pub(super) fn make_block(&mut self, ty: Type) -> Result {
        let is_unmarked =
            |it: &StructType| !(it.has(Decoration::Block) || it.has(Decoration::BufferBlock) || it.members.is_empty());
        let id = self.type_id(ty)?;
        if ty.as_struct().is_some_and(is_unmarked) && self.types.blocks.insert(id) {
            self.emit(Section::Decorations, opcode::Decorate, &[id, Decoration::Block.0])?;
        }
        Ok(())
    }
}
