//! The enumerations, the token type, and the attributes that map loops to hardware.

use spirl_ir::def::EnumStyle;
use spirl_ir::prelude::*;
use spirl_ir::{DialectAttr, DialectType};

enumeration! {
    /// An axis of the grid.
    pub enum Dimension("gpu.dim", "::mlir::gpu::Dimension", "a dimension, either 'x', 'y', or 'z'", Bare) {
        X "x" = 0, Y "y" = 1, Z "z" = 2,
    }

    /// Who shares a piece of memory.
    pub enum AddressSpace("gpu.address_space", "::mlir::gpu::AddressSpace", "GPU address space", Angled) {
        Global "global" = 1, Workgroup "workgroup" = 2, Private "private" = 3,
    }

    /// How a reduction combines two values.
    pub enum Reduction(
        "gpu.all_reduce_op",
        "::mlir::gpu::AllReduceOperation",
        "built-in reduction operations supported by gpu.allreduce.",
        Bare
    ) {
        Add "add" = 0, Mul "mul" = 1, MinUI "minui" = 2, MinSI "minsi" = 3, MinNumF "minnumf" = 4, MaxUI "maxui" = 5,
        MaxSI "maxsi" = 6, MaxNumF "maxnumf" = 7, And "and" = 8, Or "or" = 9, Xor "xor" = 10,
        MinimumF "minimumf" = 11, MaximumF "maximumf" = 12,
    }

    /// How a shuffle finds the lane to read.
    pub enum ShuffleMode("gpu.shuffle_mode", "::mlir::gpu::ShuffleMode", "Indexing modes supported by gpu.shuffle.", Bare) {
        Xor "xor" = 0, Up "up" = 2, Down "down" = 1, Idx "idx" = 3,
    }

    /// Which lane a broadcast reads.
    pub enum BroadcastKind("gpu.broadcast", "::mlir::gpu::BroadcastType", "a lane to broadcast from", Bare) {
        FirstActiveLane "first_active_lane" = 0, SpecificLane "specific_lane" = 1,
    }

    /// What is done to each element of a cooperative matrix.
    pub enum MmaElementwise(
        "gpu.mma_element_wise",
        "::mlir::gpu::MMAElementwiseOp",
        "elementwise operation to apply to mma matrix",
        Bare
    ) {
        AddF "addf" = 0, MulF "mulf" = 1, SubF "subf" = 2, MaxF "maxf" = 3, MinF "minf" = 4, DivF "divf" = 5,
        AddI "addi" = 6, MulI "muli" = 7, SubI "subi" = 8, DivS "divs" = 9, DivU "divu" = 10,
        NegateF "negatef" = 11, NegateS "negates" = 12, ExtF "extf" = 13,
    }

    /// What runs one dimension of a parallel loop.
    pub enum Processor("gpu.processor", "::mlir::gpu::Processor", "processor for loop mapping", Bare) {
        BlockX "block_x" = 0, BlockY "block_y" = 1, BlockZ "block_z" = 2,
        ThreadX "thread_x" = 3, ThreadY "thread_y" = 4, ThreadZ "thread_z" = 5, Sequential "sequential" = 6,
    }
}

impl Dimension {
    /// All three, in order.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

const fn mapping(name: &'static str) -> EnumDef {
    #[rustfmt::skip]
    const CASES: &[(&str, u32)] = &[
        ("x", 0), ("y", 1), ("z", 2), ("linear_dim_0", 3), ("linear_dim_1", 4), ("linear_dim_2", 5),
        ("linear_dim_3", 6), ("linear_dim_4", 7), ("linear_dim_5", 8), ("linear_dim_6", 9), ("linear_dim_7", 10),
        ("linear_dim_8", 11), ("linear_dim_9", 12),
    ];
    let (cpp_name, summary) = ("::mlir::gpu::MappingId", "Mapping ids for loop mapping");
    EnumDef { name, cpp_name, summary, style: EnumStyle::Angled, separator: None, cases: CASES }
}

static MAPPINGS: [EnumDef; 6] = [
    mapping("gpu.block"),
    mapping("gpu.warpgroup"),
    mapping("gpu.warp"),
    mapping("gpu.thread"),
    mapping("gpu.lane"),
    EnumDef { name: "gpu.memory_space", ..*AddressSpace::DEF },
];

pub(super) static ENUMS: &[&EnumDef] =
    &[Dimension::DEF, AddressSpace::DEF, Reduction::DEF, ShuffleMode::DEF, BroadcastKind::DEF, MmaElementwise::DEF];

/// Whether `attr` maps a dimension of a loop to hardware, as `#gpu.thread<x>` does.
pub fn is_mapping(attr: Attr) -> bool {
    MAPPINGS.iter().any(|def| def.value(attr).is_some())
}

/// Whether `attr` is a `#gpu.mask`.
pub fn is_mask(attr: Attr) -> bool {
    attr.downcast::<Mask>().is_some()
}

/// `!gpu.async.token`, which stands for work that may not have finished.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct AsyncToken;

impl DialectType for AsyncToken {
    fn print(&self, p: &mut Printer) {
        p.put("!gpu.async.token");
    }
}

/// `#gpu.mask<bits>`: the units of hardware that a loop may use.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Mask(pub u64);

impl DialectAttr for Mask {
    fn print(&self, p: &mut Printer) {
        p.put(("#gpu.mask<", self.0, ">"));
    }
}

/// `#gpu.loop_dim_map<…>`: what runs one dimension of an `scf.parallel`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct LoopDimMap {
    /// The hardware id.
    pub processor: Processor,
    /// The affine map from that id to the loop's counter.
    pub map: Attr,
    /// The affine map from the loop's trip count to the number of ids.
    pub bound: Attr,
}

impl DialectAttr for LoopDimMap {
    fn print(&self, p: &mut Printer) {
        p.put(("#gpu.loop_dim_map<processor = ", self.processor.name()));
        for (name, map) in [("map", self.map), ("bound", self.bound)] {
            let text = map.to_string();
            p.put((", ", name, " = ", &text["affine_map<".len()..text.len() - 1]));
        }
        p.put(">");
    }
}

fn parse_loop_dim_map(p: &mut Parser) -> Result<LoopDimMap> {
    let (at, mut processor, mut maps) = (p.pos(), None, [None; 2]);
    p.delimited("<>", |p| {
        let (at, name) = (p.pos(), p.keyword()?);
        p.expect("=")?;
        match name {
            "processor" => processor = Processor::of(p.enum_attr(Processor::DEF)?),
            "map" | "bound" => maps[usize::from(name == "bound")] = Some(p.bare_affine_map()?),
            _ => return Err(p.error(at, format_args!("duplicate or unknown struct parameter name: {name}"))),
        }
        Ok(())
    })?;
    let (Some(processor), [Some(map), Some(bound)]) = (processor, maps) else {
        return Err(p.error(at, "expected a processor, a map and a bound"));
    };
    Ok(LoopDimMap { processor, map, bound })
}

pub(super) fn parse(p: &mut Parser, name: &str) -> Result<Option<Attr>> {
    match name {
        "mask" => Ok(Some(Attr::dialect(Mask(p.enclosed("<>", |p| p.integer())?)))),
        "loop_dim_map" => Ok(Some(Attr::dialect(parse_loop_dim_map(p)?))),
        _ => MAPPINGS.iter().find(|def| def.name["gpu.".len()..] == *name).map(|def| p.enum_attr(def)).transpose(),
    }
}

impl Reduction {
    /// The `arith` op that combines two values with elements of type `element`.
    pub fn op(self, element: Type) -> &'static OpDef {
        use crate::vector::Kind;
        let kind = Kind::DEF.case(self.name()).and_then(|value| Kind::of(Kind::DEF.attr(value)));
        kind.and_then(|kind| kind.op(element)).expect("a verified reduction applies to its type")
    }
}
