//! The terminators. The branches have the operands and checks of those of `cf`.

use spirl_dialects::cf;
use spirl_ir::prelude::*;

use super::*;

static END: OpSpec = OpSpec::NEW.with(Traits::PURE.and(Traits::TERMINATOR));

ops! { DIALECT;
    /// Goes to a block.
    BR "llvm.br" = cf::JUMP;
    /// Goes to one of two blocks.
    COND_BR "llvm.cond_br" = cf::FORK;
    /// Goes to the block of the case that equals an integer, or to a default block.
    SWITCH "llvm.switch" = cf::DISPATCH.syntax(cf::parse_switch::<false>, cf::print_switch::<false>);
    /// Returns from a function, or gives the value of a global.
    RETURN "llvm.return" = END
        .operands(&[optional("arg", VALUE)])
        .with(Traits::RETURN_LIKE)
        .format("attr-dict ($arg^ `:` type($arg))?")
        .verify(verify_return);
    /// Ends a block that is never run.
    UNREACHABLE "llvm.unreachable" = END.format("attr-dict");
}

fn verify_return(op: OpRef) -> Result {
    let ty = |name| op.parent()?.attr(name)?.as_type();
    let Some(wanted) =
        ty("function_type").and_then(signature).map(|signature| signature.1).or(ty("global_type").map(Some))
    else {
        return Ok(());
    };
    ensure!(op.operand_types()[..] == *wanted.as_slice(), op, "mismatching result types");
    Ok(())
}
