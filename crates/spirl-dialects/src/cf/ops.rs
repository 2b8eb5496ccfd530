//! The ops of `cf`, with their syntax and checks.

use spirl_ir::prelude::*;

use super::{DIALECT, case_values, cases, rewrites};

attr_constraints! {
    INTEGER_ELEMENTS "integer elements attribute" =
        |attr| attr.as_dense().is_some_and(|dense| dense.ty().element().is_integer() || dense.ty().element().is_index());
}

static BRANCH: OpSpec = OpSpec::NEW.with(Traits::PURE.and(Traits::TERMINATOR));
/// A branch to one block.
pub static JUMP: OpSpec = BRANCH
    .operands(&[many("destOperands", ANY)])
    .successors(&[SuccessorDef::one("dest", "destOperands")])
    .format("$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict");
/// A branch to one of two blocks.
pub static FORK: OpSpec = BRANCH
    .operands(&[one("condition", I1), many("trueDestOperands", ANY), many("falseDestOperands", ANY)])
    .attrs(&[optional_attr("branch_weights", DENSE_I32_ARRAY_ATTR)])
    .successors(&[
        SuccessorDef::one("trueDest", "trueDestOperands"),
        SuccessorDef::one("falseDest", "falseDestOperands"),
    ])
    .format(
        "$condition (`weights` `(` $branch_weights^ `)`)? `,`
             $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,`
             $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict",
    )
    .verify(verify_weights);
/// A branch to one of many blocks, by an integer.
pub static DISPATCH: OpSpec = BRANCH
    .operands(&[
        one("flag", ANY_INTEGER),
        many("defaultOperands", ANY),
        nested("caseOperands", ANY, &"case_operand_segments"),
    ])
    .attrs(&[optional_attr("case_values", INTEGER_ELEMENTS), required("case_operand_segments", DENSE_I32_ARRAY_ATTR)])
    .successors(&[
        SuccessorDef::one("defaultDestination", "defaultOperands"),
        SuccessorDef::many("caseDestinations", "caseOperands"),
    ])
    .syntax(parse_switch::<true>, print_switch::<true>)
    .verify(verify_switch);

ops! { DIALECT;
    /// Stops the program with a message unless a condition holds.
    ASSERT "cf.assert" = OpSpec::NEW
        .operands(&[one("arg", I1)])
        .attrs(&[required("msg", STRING_ATTR)])
        .with(Traits::WRITES)
        .format("$arg `,` $msg attr-dict")
        .rewrites(&[rewrites::drop_true_assertion]);
    /// Goes to a block.
    BR "cf.br" = JUMP
        .rewrites(&[rewrites::absorb_successor, rewrites::skip_forwarding_blocks]);
    /// Goes to one of two blocks.
    COND_BR "cf.cond_br" = FORK
        .rewrites(&[
            rewrites::decide_constant_condition,
            rewrites::skip_forwarding_blocks,
            rewrites::merge_equal_targets,
            rewrites::decide_repeated_condition,
            rewrites::propagate_condition,
            rewrites::avoid_unreachable,
        ]);
    /// Goes to the block of the case that equals an integer, or to a default block.
    SWITCH "cf.switch" = DISPATCH
        .rewrites(&[rewrites::prune_cases, rewrites::skip_forwarding_blocks, rewrites::decide_repeated_flag]);
}

fn verify_weights(op: OpRef) -> Result {
    let (weights, count) = (op.array_attr("branch_weights"), op.successors().len());
    if !weights.is_empty() && weights.len() != count {
        let message = "expects number of branch weights to match number of successors";
        return Err(op.bare_error(format_args!("{message}: {} vs {count}", weights.len())));
    }
    if !weights.is_empty() && weights.iter().all(|&weight| weight == 0) {
        return Err(op.bare_error("branch weights cannot all be zero"));
    }
    Ok(())
}

/// Parses `^block` or `^block(values : types)`, and returns the number of values.
fn parse_target(p: &mut Parser, state: &mut OpState) -> Result<usize> {
    state.successors.push(p.successor()?);
    if !p.eat("(") {
        return Ok(0);
    }
    let operands = p.operands()?;
    p.expect(":")?;
    let types = p.types()?;
    p.expect(")")?;
    p.add_operands(state, &operands, &types).map(|()| types.len())
}

/// Parses a switch whose default is among its cases if `LISTS_DEFAULT`, or else stands before them.
pub fn parse_switch<const LISTS_DEFAULT: bool>(p: &mut Parser, state: &mut OpState) -> Result {
    let (flag, at) = (p.operand()?, p.pos());
    let ty = p.colon_type()?;
    let (width, _) = ty.as_integer().ok_or_else(|| p.wrong_kind(at, "builtin.integer", ty))?;
    p.add_operand(state, flag, ty)?;
    [",", "[", "default", ":"][..if LISTS_DEFAULT { 4 } else { 1 }].iter().try_for_each(|token| p.expect(token))?;
    let (default, mut values, mut sizes) = (parse_target(p, state)?, Vec::new(), Vec::new());
    let mut has_more = if LISTS_DEFAULT { p.eat(",") } else { p.expect("[").map(|()| !p.at("]"))? };
    while has_more {
        let value: i128 = p.integer()?;
        values.push(Int::from_u128(128, value as u128).resize(width, true));
        p.expect(":")?;
        sizes.push(parse_target(p, state)?);
        has_more = p.eat(",");
    }
    p.expect("]")?;
    state.set_attrs(case_values(ty, values).map(|values| (Sym::new("case_values"), values)));
    state.set_attr("case_operand_segments", Attr::dense_array(Type::I32, sizes.iter().map(|&size| size as i64)));
    state.set_segments([1, default, sizes.iter().sum()]);
    p.attr_dict(state)
}

/// Prints what [`parse_switch`] parses.
pub fn print_switch<const LISTS_DEFAULT: bool>(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operand(0), " : ", op.operand_type(0), ", "));
    if LISTS_DEFAULT {
        p.put("[");
        p.newline();
        p.put("  default: ");
    }
    p.successor(op, op.successors()[0], op.successor_operands(0));
    p.put((!LISTS_DEFAULT).then_some(" ["));
    let cases = cases(op);
    for (index, (value, (block, operands))) in cases.iter().enumerate() {
        p.put((LISTS_DEFAULT || index > 0).then_some(","));
        p.newline();
        // MLIR prints the cases of `cf.switch` as unsigned, and cannot read that back from 64 bits on.
        let is_signed = value.width() > if LISTS_DEFAULT { 63 } else { 1 };
        p.put(format_args!("  {}: ", value.to_big(is_signed)));
        p.successor(op, *block, operands);
    }
    if !(LISTS_DEFAULT && cases.is_empty()) {
        p.newline();
    }
    p.put("]");
    p.attr_dict(op, &["case_values", "case_operand_segments", "operandSegmentSizes"]);
}

fn verify_switch(op: OpRef) -> Result {
    let (values, flag) = (op.attr("case_values").and_then(Attr::as_dense), op.operand_type(0));
    let element = values.map_or(flag, |values| values.ty().element());
    ensure!(element == flag, op, "'flag' type ('{flag}') should match case value type ('{element}')");
    let (values, blocks) = (values.map_or(0, Dense::len), op.successors().len() - 1);
    ensure!(
        values == blocks,
        op,
        "number of case values ({values}) should match number of case destinations ({blocks})"
    );
    Ok(())
}
