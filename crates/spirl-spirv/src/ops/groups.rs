//! Ops that the invocations of a workgroup or a subgroup carry out together.
//!
//! Their results depend on which invocations are active, so none is pure: those that may be removed are reads.

use spirl_ir::prelude::*;

use super::constraints::*;
use crate::syntax::{parse_operands, parse_quoted_case};
use crate::{DIALECT, GroupOperation, Scope, SpirvType, StorageClass, Vce, Version, pointer};

const SCOPE: AttrDef = required("execution_scope", Scope::ATTR);
const OPERATION: AttrDef = required("group_operation", GroupOperation::ATTR);
const KEEPS_TYPE: TypeRule = same(&["value", "result"]);
const IN_SUBGROUP: TypeRule = holds(
    |op| Scope::of(op.attr("execution_scope")) == Some(Scope::Subgroup),
    "execution_scope must be Scope of value Subgroup",
);

static GROUP: OpSpec = OpSpec::NEW.attrs(&[SCOPE]).verify(verify_scope);

macro_rules! reductions {
    ($($values:ident: $($uniform:ident)?, $active:ident;)*) => {$(
        $(static $uniform: OpSpec = GROUP
            .attrs(&[SCOPE, OPERATION])
            .operands(&[one("x", $values)])
            .results(&[one("result", $values)])
            .types(&[same(&["x", "result"])])
            .with(Traits::READS)
            .format("$execution_scope $group_operation $x attr-dict `:` type($x)");)?
        static $active: OpSpec = GROUP
            .attrs(&[SCOPE, OPERATION])
            .operands(&[one("value", $values), optional("cluster_size", INTEGER)])
            .results(&[one("result", $values)])
            .format(
                "$execution_scope $group_operation $value (`cluster_size` `(` $cluster_size^ `)`)? attr-dict `:` \
                type($value) (`,` type($cluster_size)^)? `->` type(results)",
            )
            .verify(verify_reduction);
    )*};
}

reductions! {
    FLOATS: UNIFORM_FLOATS, ACTIVE_FLOATS;
    INTEGERS: UNIFORM_INTEGERS, ACTIVE_INTEGERS;
    BOOLS: , ACTIVE_BOOLS;
}

static FROM_OTHER: OpSpec = GROUP
    .results(&[one("result", SPIRV)])
    .types(&[KEEPS_TYPE])
    .with(Traits::READS)
    .format("$execution_scope $value `,` $id attr-dict `:` type($value) `,` type($id)");
static SHUFFLE: OpSpec =
    FROM_OTHER.operands(&[one("value", SCALAR_OR_VECTOR), one("id", INTEGER)]).verify(verify_shuffle);
static FIND_BIT: OpSpec = GROUP
    .operands(&[one("value", FOUR_NOT_SIGNED)])
    .results(&[one("result", NOT_SIGNED)])
    .format("$execution_scope $value attr-dict `:` type($value) `,` type($result)");
static VOTE: OpSpec = GROUP
    .operands(&[one("predicate", BOOL)])
    .results(&[one("result", BOOL)])
    .format("$execution_scope $predicate attr-dict `:` type($result)");

ops! { DIALECT;
    /// The sum of the floats of a whole group.
    GROUP_F_ADD "spirv.GroupFAdd" = UNIFORM_FLOATS;
    /// The sum of the floats of the active invocations.
    GROUP_NON_UNIFORM_F_ADD "spirv.GroupNonUniformFAdd" = ACTIVE_FLOATS;
    /// The least of the floats of a whole group.
    GROUP_F_MIN "spirv.GroupFMin" = UNIFORM_FLOATS;
    /// The least of the floats of the active invocations.
    GROUP_NON_UNIFORM_F_MIN "spirv.GroupNonUniformFMin" = ACTIVE_FLOATS;
    /// The greatest of the floats of a whole group.
    GROUP_F_MAX "spirv.GroupFMax" = UNIFORM_FLOATS;
    /// The greatest of the floats of the active invocations.
    GROUP_NON_UNIFORM_F_MAX "spirv.GroupNonUniformFMax" = ACTIVE_FLOATS;
    /// The sum of the integers of a whole group.
    GROUP_I_ADD "spirv.GroupIAdd" = UNIFORM_INTEGERS;
    /// The sum of the integers of the active invocations.
    GROUP_NON_UNIFORM_I_ADD "spirv.GroupNonUniformIAdd" = ACTIVE_INTEGERS;
    /// The least of the signed integers of a whole group.
    GROUP_S_MIN "spirv.GroupSMin" = UNIFORM_INTEGERS;
    /// The least of the signed integers of the active invocations.
    GROUP_NON_UNIFORM_S_MIN "spirv.GroupNonUniformSMin" = ACTIVE_INTEGERS;
    /// The greatest of the signed integers of a whole group.
    GROUP_S_MAX "spirv.GroupSMax" = UNIFORM_INTEGERS;
    /// The greatest of the signed integers of the active invocations.
    GROUP_NON_UNIFORM_S_MAX "spirv.GroupNonUniformSMax" = ACTIVE_INTEGERS;
    /// The least of the unsigned integers of a whole group.
    GROUP_U_MIN "spirv.GroupUMin" = UNIFORM_INTEGERS;
    /// The least of the unsigned integers of the active invocations.
    GROUP_NON_UNIFORM_U_MIN "spirv.GroupNonUniformUMin" = ACTIVE_INTEGERS;
    /// The greatest of the unsigned integers of a whole group.
    GROUP_U_MAX "spirv.GroupUMax" = UNIFORM_INTEGERS;
    /// The greatest of the unsigned integers of the active invocations.
    GROUP_NON_UNIFORM_U_MAX "spirv.GroupNonUniformUMax" = ACTIVE_INTEGERS;
    /// The product of the floats of a whole group.
    KHR_GROUP_F_MUL "spirv.KHR.GroupFMul" = UNIFORM_FLOATS;
    /// The product of the floats of the active invocations.
    GROUP_NON_UNIFORM_F_MUL "spirv.GroupNonUniformFMul" = ACTIVE_FLOATS;
    /// The product of the integers of a whole group.
    KHR_GROUP_I_MUL "spirv.KHR.GroupIMul" = UNIFORM_INTEGERS;
    /// The product of the integers of the active invocations.
    GROUP_NON_UNIFORM_I_MUL "spirv.GroupNonUniformIMul" = ACTIVE_INTEGERS;
    /// The bitwise and of the integers of the active invocations.
    GROUP_NON_UNIFORM_BITWISE_AND "spirv.GroupNonUniformBitwiseAnd" = ACTIVE_INTEGERS;
    /// The bitwise or of the integers of the active invocations.
    GROUP_NON_UNIFORM_BITWISE_OR "spirv.GroupNonUniformBitwiseOr" = ACTIVE_INTEGERS;
    /// The bitwise exclusive or of the integers of the active invocations.
    GROUP_NON_UNIFORM_BITWISE_XOR "spirv.GroupNonUniformBitwiseXor" = ACTIVE_INTEGERS;
    /// The conjunction of the booleans of the active invocations.
    GROUP_NON_UNIFORM_LOGICAL_AND "spirv.GroupNonUniformLogicalAnd" = ACTIVE_BOOLS;
    /// The disjunction of the booleans of the active invocations.
    GROUP_NON_UNIFORM_LOGICAL_OR "spirv.GroupNonUniformLogicalOr" = ACTIVE_BOOLS;
    /// The parity of the booleans of the active invocations.
    GROUP_NON_UNIFORM_LOGICAL_XOR "spirv.GroupNonUniformLogicalXor" = ACTIVE_BOOLS;
    /// The value of one invocation of a whole group.
    GROUP_BROADCAST "spirv.GroupBroadcast" =
        FROM_OTHER.operands(&[one("value", SPIRV), one("id", INTEGERS)]).verify(verify_broadcast);
    /// The value of one active invocation, the same for all.
    GROUP_NON_UNIFORM_BROADCAST "spirv.GroupNonUniformBroadcast" =
        FROM_OTHER.operands(&[one("value", SPIRV), one("id", INTEGER)]).verify(verify_active_broadcast);
    /// The value of the invocation with this id.
    GROUP_NON_UNIFORM_SHUFFLE "spirv.GroupNonUniformShuffle" = SHUFFLE.results(&[one("result", SCALAR_OR_VECTOR)]);
    /// The value of the invocation this far above.
    GROUP_NON_UNIFORM_SHUFFLE_DOWN "spirv.GroupNonUniformShuffleDown" = SHUFFLE;
    /// The value of the invocation this far below.
    GROUP_NON_UNIFORM_SHUFFLE_UP "spirv.GroupNonUniformShuffleUp" = SHUFFLE;
    /// The value of the invocation whose id differs in these bits.
    GROUP_NON_UNIFORM_SHUFFLE_XOR "spirv.GroupNonUniformShuffleXor" = SHUFFLE;
    /// The value of the invocation this far above, going round in its cluster.
    GROUP_NON_UNIFORM_ROTATE_KHR "spirv.GroupNonUniformRotateKHR" = FROM_OTHER
        .operands(&[one("value", NUMBERS_OR_BOOLS), one("delta", NOT_SIGNED), optional("cluster_size", NOT_SIGNED)])
        .results(&[one("result", NUMBERS_OR_BOOLS)])
        .format(
            "$execution_scope $value `,` $delta (`,` `cluster_size` `(` $cluster_size^ `)`)? attr-dict `:` \
            type($value) `,` type($delta) (`,` type($cluster_size)^)? `->` type(results)",
        )
        .verify(verify_cluster);
    /// The value of the neighbour across, down or diagonally in a quad.
    GROUP_NON_UNIFORM_QUAD_SWAP "spirv.GroupNonUniformQuadSwap" = GROUP
        .operands(&[one("value", NUMBERS_OR_BOOLS), one("direction", NOT_SIGNED)])
        .results(&[one("result", NUMBERS_OR_BOOLS)])
        .types(&[IN_SUBGROUP, KEEPS_TYPE])
        .format("$execution_scope $value $direction attr-dict `:` type($value) `,` type($direction)");
    /// Whether this is the active invocation with the lowest id.
    GROUP_NON_UNIFORM_ELECT "spirv.GroupNonUniformElect" =
        VOTE.operands(&[]).format("$execution_scope attr-dict `:` type($result)");
    /// Whether a predicate holds in every active invocation.
    GROUP_NON_UNIFORM_ALL "spirv.GroupNonUniformAll" = VOTE.types(&[IN_SUBGROUP]);
    /// Whether a predicate holds in any active invocation.
    GROUP_NON_UNIFORM_ANY "spirv.GroupNonUniformAny" = VOTE.types(&[IN_SUBGROUP]);
    /// Whether a value is the same in every active invocation.
    GROUP_NON_UNIFORM_ALL_EQUAL "spirv.GroupNonUniformAllEqual" =
        FIND_BIT.operands(&[one("value", NUMBERS_OR_BOOLS)]).results(&[one("result", BOOL)]).types(&[IN_SUBGROUP]);
    /// A bit for each active invocation in which a predicate holds.
    GROUP_NON_UNIFORM_BALLOT "spirv.GroupNonUniformBallot" = VOTE.results(&[one("result", FOUR_NOT_SIGNED)]);
    /// The lowest invocation in a ballot.
    GROUP_NON_UNIFORM_BALLOT_FIND_LSB "spirv.GroupNonUniformBallotFindLSB" = FIND_BIT;
    /// The highest invocation in a ballot.
    GROUP_NON_UNIFORM_BALLOT_FIND_MSB "spirv.GroupNonUniformBallotFindMSB" = FIND_BIT;
    /// The number of invocations in a ballot.
    GROUP_NON_UNIFORM_BALLOT_BIT_COUNT "spirv.GroupNonUniformBallotBitCount" = FIND_BIT
        .attrs(&[SCOPE, OPERATION])
        .operands(&[one("value", FOUR_WORDS)])
        .types(&[IN_SUBGROUP])
        .format("$execution_scope $group_operation $value attr-dict `:` type($value) `->` type($result)");
    /// A bit for each invocation of the subgroup in which a predicate holds.
    KHR_SUBGROUP_BALLOT "spirv.KHR.SubgroupBallot" = OpSpec::NEW
        .operands(&[one("predicate", BOOL)])
        .results(&[one("result", FOUR_INT32)])
        .format("$predicate attr-dict `:` type($result)");
    /// Reads a strided block for the whole subgroup.
    INTEL_SUBGROUP_BLOCK_READ "spirv.INTEL.SubgroupBlockRead" = OpSpec::NEW
        .operands(&[one("ptr", POINTER)])
        .results(&[one("value", SPIRV)])
        .format("$ptr attr-dict `:` type($ptr) `->` type($value)")
        .verify(|op| verify_block(op, op.result_type()));
    /// Writes a strided block for the whole subgroup.
    INTEL_SUBGROUP_BLOCK_WRITE "spirv.INTEL.SubgroupBlockWrite" = OpSpec::NEW
        .operands(&[one("ptr", POINTER), one("value", SPIRV)])
        .syntax(parse_block_write, print_block_write)
        .verify(|op| verify_block(op, op.operand_type(1)));
}

fn verify_scope(op: OpRef) -> Result {
    let is_group = matches!(Scope::of(op.attr("execution_scope")), Some(Scope::Workgroup | Scope::Subgroup));
    ensure!(is_group, op, "execution scope must be 'Workgroup' or 'Subgroup'");
    Ok(())
}

fn verify_cluster(op: OpRef) -> Result {
    verify_scope(op)?;
    for &size in op.group("cluster_size") {
        let size = crate::constant_index(op.ir, size);
        let size = size.ok_or_else(|| op.error("cluster size operand must come from a constant op"))?;
        ensure!(size.count_ones() == 1, op, "cluster size operand must be a power of two");
    }
    Ok(())
}

fn verify_reduction(op: OpRef) -> Result {
    verify_cluster(op)?;
    let is_clustered = GroupOperation::of(op.attr("group_operation")) == Some(GroupOperation::ClusteredReduce);
    let message = "cluster size operand must be provided for 'ClusteredReduce' group operation";
    ensure!(!is_clustered || op.operands().len() == 2, op, "{message}");
    Ok(())
}

fn verify_shuffle(op: OpRef) -> Result {
    verify_scope(op)?;
    ensure!(is_not_signed(op.operand_type(1)), op, "second operand must be a singless/unsigned integer");
    Ok(())
}

fn verify_broadcast(op: OpRef) -> Result {
    verify_scope(op)?;
    let count = op.operand_type(1).member_count().unwrap_or_default();
    ensure!(count <= 3, op, "localid is a vector and can be with only  2 or 3 components, actual number is {count}");
    Ok(())
}

fn verify_active_broadcast(op: OpRef) -> Result {
    verify_scope(op)?;
    let required = op.enclosing(&crate::MODULE).and_then(|module| Vce::of(module.attr("vce_triple")));
    let version = crate::TargetEnv::find(op).map(|target| &target.vce).or(required).map(|vce| vce.version);
    let is_constant =
        op.defining(op.operand(1)).is_some_and(|id| id.is(&crate::CONSTANT) || id.is(&crate::REFERENCE_OF));
    ensure!(is_constant || version >= Some(Version(5)), op, "id must be the result of a constant op");
    Ok(())
}

fn verify_block(op: OpRef, value: Type) -> Result {
    ensure!(value.element() == op.operand_type(0).pointee(), op, "mismatch in result type and pointer type");
    Ok(())
}

// MLIR reads the storage class before the operands but does not print it, so here the pointer's type follows instead.
fn parse_block_write(p: &mut Parser, state: &mut OpState) -> Result {
    let storage = p.at("\"").then(|| parse_quoted_case(p, StorageClass::DEF, "storage_class")).transpose()?;
    let operands = parse_operands::<2>(p)?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    let target = match storage {
        Some(storage) => pointer(ty.element(), StorageClass(storage)),
        None => p.expect("through").and_then(|()| p.ty())?,
    };
    p.add_operands(state, &operands, &[target, ty])
}

fn print_block_write(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operands()));
    p.attr_dict(op, &[]);
    p.put((" : ", op.operand_type(1), " through ", op.operand_type(0)));
}
