//! Types.

use spirl_ir::MAX_NESTING;
use spirl_ir::prelude::*;

use super::binary::{Binary, Inst};
use super::decorations::Note;
use super::globals::Globals;
use crate::grammar::opcode;
use crate::*;

/// How many types can wait on one another. Only those in a cycle wait at all, since the others come in order.
const MOST_OPEN: usize = 100;

const BAD_CYCLE: &str = "refers to itself in a way that cannot be spelt out";

/// How large a type or a constant is once it is spelt out, which sharing can make far larger than the binary.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    size: u32,
    depth: u32,
}

impl Extent {
    pub const LEAF: Self = Self { size: 1, depth: 0 };

    /// Whether it can be repeated at each use.
    pub fn is_small(self) -> bool {
        self.size <= 64
    }

    /// The extent of what `inst` makes of `parts`, unless that is too large to print.
    pub fn of(inst: Inst, parts: impl Iterator<Item = Self>) -> Result<Self> {
        let add = |all: Self, part: Self| Self {
            size: all.size.saturating_add(part.size),
            depth: all.depth.max(part.depth + 1),
        };
        match parts.fold(Self::LEAF, add) {
            extent if extent.size <= 1 << 22 && extent.depth < MAX_NESTING / 4 => Ok(extent),
            _ => Err(inst.error("is too large or too deeply nested to be spelt out")),
        }
    }
}

/// The state of turning type declarations into types.
#[derive(Default)]
pub struct Structs {
    /// The types being worked out, outermost first.
    open: Vec<u32>,
    /// The outermost of those that the current one refers back to.
    outermost_referred: Option<usize>,
    /// How many types have been worked out for the outermost open one. Inside a cycle none can be remembered.
    work: usize,
    names: HashMap<u32, Sym>,
    /// The names that are taken, each with its struct if another id with the same body can share it.
    taken: HashMap<Sym, Option<Type>>,
    /// The types on either side of an `OpCopyLogical`, which have to differ, and what they have become so far.
    copied: HashSet<u32>,
    copied_types: HashMap<Type, u32>,
}

impl Structs {
    pub fn new(binary: &Binary) -> Self {
        let copies = binary.logical_copies.iter().map(|&index| binary.get(index));
        let source_type = |copy: Inst| Some(binary.defining(*copy.operands.first()?, copy).ok()?.ty);
        let mut pending: Vec<_> = copies.flat_map(|copy| [Some(copy.ty), source_type(copy)]).flatten().collect();
        let mut copied = HashSet::new();
        while let Some(id) = pending.pop() {
            // Arrays have no names, and can only differ in their elements.
            let ty = binary.index_of(id).map(|index| binary.get(index)).filter(|_| copied.insert(id));
            pending.extend(ty.filter(|ty| ty.opcode() == opcode::TypeArray).and_then(|ty| ty.operands.first()));
        }
        Self { copied, ..Self::default() }
    }
}

/// Whether `inst` declares a type.
pub fn is_type(inst: Inst) -> bool {
    inst.row.has_result && inst.row.name.starts_with("Type")
}

impl<'a> Globals<'a> {
    /// The type with this id, which `user` names.
    pub fn resolve_type(&mut self, id: u32, user: Inst) -> Result<Type> {
        // Inside a cycle, a type that is known from outside it may spell out a struct that is open here.
        let is_in_cycle = || self.structs.open.iter().any(|open| self.structs.names.contains_key(open));
        if let Some(ty) = self.types.get(id).filter(|&ty| !types::leads_to_reference(ty) || !is_in_cycle()) {
            return Ok(ty);
        }
        let inst = self.binary.defining(id, user)?;
        let position =
            self.structs.open.iter().position(|&open| open == id).filter(|_| inst.opcode() == opcode::TypeStruct);
        if let Some(position) = position {
            self.structs.outermost_referred = Some(position.min(self.structs.outermost_referred.unwrap_or(position)));
            return Ok(Type::dialect(StructRef(self.struct_name(id))));
        }
        let depth = self.structs.open.len();
        self.structs.work = if depth == 0 { 0 } else { self.structs.work + 1 };
        if !is_type(inst) {
            return Err(user.error(format_args!("uses id {id} as a type, which it is not")));
        } else if depth >= MOST_OPEN || self.structs.work > 1 << 16 {
            return Err(inst.error(BAD_CYCLE));
        }
        let outer = self.structs.outermost_referred.take();
        self.structs.open.push(id);
        let ty = self.make_type(inst)?;
        self.structs.open.pop();
        let parts = inst.operands.iter().filter(|_| ty.is::<StructType>() || ty.as_function().is_some());
        let part = inst
            .operands
            .get(usize::from(ty.is::<PointerType>()))
            .filter(|_| !ty.is_scalar() && !ty.is::<StructType>());
        let extent = Extent::of(inst, parts.chain(part).filter_map(|part| self.extents.get(part).copied()))?;
        if self.structs.outermost_referred == Some(depth) {
            types::check_finite(ty).map_err(|complaint| inst.error(format_args!("has no end: {complaint}")))?;
        }
        let referred = self.structs.outermost_referred.filter(|&position| position < depth);
        if referred.is_none() {
            self.types.insert(id, ty);
            self.extents.insert(id, extent);
        }
        self.structs.outermost_referred = outer.into_iter().chain(referred).min();
        Ok(ty)
    }

    /// The name of a struct that no other may share.
    fn struct_name(&mut self, id: u32) -> Sym {
        let Structs { names, taken, .. } = &mut self.structs;
        *names.entry(id).or_insert_with(|| {
            let mut name = self.notes.names.get(id).unwrap_or_else(|| Sym::new(&format!("spirv_struct_{id}")));
            while taken.try_insert(name, None).is_err() {
                name = Sym::new(&format!("{name}_{id}"));
            }
            name
        })
    }

    /// The value of a constant that is a plain integer.
    fn plain_word(&mut self, id: u32, user: Inst) -> Result<Option<u32>> {
        let constant = self.resolve_constant(id, user)?;
        Ok(constant.and_then(|(value, _)| value.as_int()?.to_u64()?.try_into().ok()))
    }

    /// The stride of an array or a pointer, and its other decorations.
    fn stride(&mut self, inst: Inst) -> Result<(u32, Box<[Decorated]>)> {
        let mut decorations = self.type_decorations(self.notes.of(inst.id))?;
        let stride = decorations.iter().find(|it| it.kind == Decoration::ArrayStride).and_then(|it| it.value?.as_i64());
        decorations.retain(|it| it.kind != Decoration::ArrayStride || stride.is_none_or(|stride| stride == 0));
        Ok((stride.unwrap_or(0) as u32, decorations.into()))
    }

    fn make_type(&mut self, inst: Inst<'a>) -> Result<Type> {
        if let Some(ty) = self.own_type(inst)? {
            let part = match (inst.opcode(), inst.operands) {
                (opcode::TypePointer, &[_, part]) => Some(part),
                (
                    opcode::TypeArray
                    | opcode::TypeRuntimeArray
                    | opcode::TypeCooperativeMatrixKHR
                    | opcode::TypeTensorARM,
                    parts,
                ) => parts.first().copied(),
                _ => None,
            };
            let is_pointee =
                |part: Type| ty.is::<PointerType>() && (part == Type::NONE || part.as_function().is_some());
            return match part.map(|part| self.resolve_type(part, inst)).transpose()? {
                Some(part) if !types::is_part(part) && !is_pointee(part) => {
                    Err(inst
                        .error(format_args!("is made of '{part}', which the spirv dialect cannot compose types of")))
                }
                _ => Ok(ty),
            };
        }
        let is_malformed = match (inst.opcode(), inst.operands) {
            (opcode::TypeInt, &[width, sign]) => types::integer_of(width, sign).is_none(),
            (opcode::TypeVector, &[element, count]) => {
                count < 2 || !types::literal_type(self.resolve_type(element, inst)?).is_scalar()
            }
            (number, _) => matches!(number, opcode::TypeFloat | opcode::TypePointer),
        };
        if is_malformed {
            return Err(inst.error("has operands that make no type"));
        }
        let operands = self.attr_operands(inst, &inst.row.operands)?.into();
        // Only structs, arrays, pointers and functions can carry a reference to a struct around them.
        if self.structs.outermost_referred.is_some() {
            return Err(inst.error(BAD_CYCLE));
        }
        let decorations = self.type_decorations(self.notes.of(inst.id))?.into();
        Ok(Type::dialect(OtherType { opcode: inst.opcode(), operands, decorations }))
    }

    /// The type, if it has a syntax of its own.
    fn own_type(&mut self, inst: Inst<'a>) -> Result<Option<Type>> {
        let mut types = |ids: &[u32]| ids.iter().map(|&id| self.resolve_type(id, inst)).collect::<Result<Few<_>>>();
        Ok(match (inst.opcode(), inst.operands) {
            (opcode::TypeVoid, []) => Some(Type::NONE),
            (opcode::TypeBool, []) => Some(Type::I1),
            (opcode::TypeInt, &[width, sign]) => types::integer_of(width, sign).filter(|&it| types::is_value(it)),
            (opcode::TypeFloat, &[width]) => {
                [Type::F16, Type::F32, Type::F64].into_iter().find(|ty| ty.width() == Some(width))
            }
            (opcode::TypeFloat, &[width, encoding]) => {
                let name = types::FLOAT_ENCODINGS.iter().find(|entry| entry.0.0 == encoding);
                name.and_then(|entry| FloatKind::from_name(entry.1))
                    .filter(|kind| kind.width() == width)
                    .map(Type::float)
            }
            (opcode::TypeVector, &[element, count @ 2..=0xffff]) => Some(types(&[element])?[0])
                .filter(|it| it.is_scalar())
                .map(|element| Type::vector(&[count.into()], element))
                .filter(|&it| types::is_value(it)),
            (opcode::TypeMatrix, &[column, columns @ 2..=4]) => Some(types(&[column])?[0])
                .filter(|it| it.is_vector() && it.element().is_float() && it.dims()[0] <= 4)
                .map(|column| Type::dialect(MatrixType { column, columns })),
            (opcode::TypeImage, &[element, ref rest @ ..]) => {
                let element = Some(types(&[element])?[0]).filter(|&it| it == Type::NONE || types::is_scalar(it));
                element.and_then(|element| ImageType::from_words(element, rest)).map(Type::dialect)
            }
            (opcode::TypeSampledImage, &[image]) => Some(types(&[image])?[0])
                .filter(|it| {
                    it.downcast::<ImageType>().is_some_and(|it| !matches!(it.dim, Dim::Buffer | Dim::SubpassData))
                })
                .map(|image| Type::dialect(SampledImageType(image))),
            (opcode::TypeFunction, [_, ..]) => {
                let all = types(inst.operands)?;
                Some(Type::function(&all[1..], &all[..usize::from(all[0] != Type::NONE)]))
            }
            (opcode::TypeGraphARM, &[inputs, ref rest @ ..]) => {
                types(rest)?.split_at_checked(inputs as usize).map(|(inputs, results)| Type::function(inputs, results))
            }
            (opcode::TypePointer, &[storage, pointee]) if StorageClass::DEF.is_valid(storage) => {
                let (pointee, (stride, decorations)) = (types(&[pointee])?[0], self.stride(inst)?);
                Some(Type::dialect(PointerType { pointee, storage: StorageClass(storage), stride, decorations }))
            }
            (opcode::TypeArray, &[element, _]) | (opcode::TypeRuntimeArray, &[element]) => {
                let (element, (stride, decorations)) = (types(&[element])?[0], self.stride(inst)?);
                let length = match inst.operands.get(1) {
                    None => Some(Length::Runtime),
                    Some(&id) => match self.plain_word(id, inst)? {
                        Some(count) => (count > 0).then_some(Length::Fixed(count)),
                        None => self.attr_of(id, inst)?.as_symbol().map(Length::Spec),
                    },
                };
                length
                    .filter(|_| element != Type::NONE)
                    .map(|length| Type::dialect(ArrayType { element, length, stride, decorations }))
            }
            (opcode::TypeStruct, members) => Some(types(members).and_then(|members| self.make_struct(inst, &members))?),
            (opcode::TypeCooperativeMatrixKHR, &[element, scope, rows, columns, usage]) => {
                let element = types(&[element])?[0];
                let words = [scope, rows, columns, usage].map(|id| self.plain_word(id, inst));
                match words.into_iter().collect::<Result<Option<Few<_>>>>()?.as_deref() {
                    Some(&[scope, rows, columns, usage])
                        if Scope::DEF.is_valid(scope) && usage < 3 && element.is_scalar() =>
                    {
                        let (scope, usage) = (Scope(scope), CooperativeMatrixUse(usage));
                        Some(Type::dialect(CooperativeMatrixType {
                            shape: [rows.into(), columns.into()],
                            element,
                            scope,
                            usage,
                        }))
                    }
                    _ => None,
                }
            }
            (opcode::TypeTensorARM, &[element, ref rest @ ..]) => {
                let element = Some(types(&[element])?[0]).filter(|it| it.is_scalar());
                element
                    .zip(self.tensor_shape(inst, rest)?)
                    .map(|(element, shape)| Type::dialect(TensorArmType { shape, element }))
            }
            _ => None,
        })
    }

    /// The shape that a rank and sizes give, if they are plain constants.
    fn tensor_shape(&mut self, inst: Inst, ids: &[u32]) -> Result<Option<Option<Box<[i64]>>>> {
        Ok(match *ids {
            [] => Some(None),
            [rank] => self
                .plain_word(rank, inst)?
                .filter(|rank| (1..64).contains(rank))
                .map(|rank| Some(vec![DYNAMIC; rank as usize].into())),
            [_, sizes] => {
                let sizes = self.resolve_constant(sizes, inst)?.and_then(|(sizes, _)| sizes.as_array());
                sizes
                    .and_then(|sizes| sizes.iter().map(|size| size.as_i64().filter(|&size| size > 0)).collect())
                    .map(Some)
            }
            _ => None,
        })
    }

    fn make_struct(&mut self, inst: Inst, types: &[Type]) -> Result<Type> {
        let mut notes = vec![Vec::<Note>::new(); types.len() + 1];
        for &note in self.notes.of(inst.id) {
            let place = notes.get_mut(note.member.map_or(0, |member| member as usize + 1));
            place.ok_or_else(|| note.inst(self.binary).error("decorates a member that the struct lacks"))?.push(note);
        }
        let own = self.type_decorations(&notes[0])?;
        let member = |(&ty, notes): (&Type, &Vec<Note>)| {
            Ok(Member { ty, offset: None, decorations: self.type_decorations(notes)? })
        };
        let mut members = types.iter().zip(&notes[1..]).map(member).collect::<Result<Vec<_>>>()?;
        let offset =
            |member: &Member| member.decorations.iter().find(|it| it.kind == Decoration::Offset)?.value?.as_i64();
        if members.iter().all(|member| offset(member).is_some()) {
            for member in &mut members {
                member.offset = offset(member).map(|offset| offset as u32);
                member.decorations.retain(|it| it.kind != Decoration::Offset);
            }
        }
        // The order in which MLIR lists them, which is that of its hash table.
        members.iter_mut().for_each(|member| member.decorations.sort_by_key(|it| it.kind.0.wrapping_mul(37) % 64));
        let build = |name| StructType::new(name, members.iter().cloned(), own.iter().copied()).intern();
        let given = self.notes.names.get(inst.id);
        let ty = match given.filter(|_| !self.structs.names.contains_key(&inst.id)) {
            // Structs that are alike in name and body become one.
            Some(name) if !types.iter().any(|&ty| types::leads_to_reference(ty)) => {
                let ty = build(given);
                let first = *self.structs.taken.entry(name).or_insert(Some(ty));
                if first == Some(ty) { ty } else { build(Some(self.struct_name(inst.id))) }
            }
            Some(_) => build(Some(self.struct_name(inst.id))),
            None if self.structs.outermost_referred.is_some() => build(Some(self.struct_name(inst.id))),
            None => build(self.structs.names.get(&inst.id).copied()),
        };
        let is_twin = self.structs.copied.contains(&inst.id)
            && *self.structs.copied_types.entry(ty).or_insert(inst.id) != inst.id;
        Ok(if is_twin { build(Some(self.struct_name(inst.id))) } else { ty })
    }
}
