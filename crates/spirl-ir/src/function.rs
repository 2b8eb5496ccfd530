//! What ops with the [`Traits::FUNCTION`] trait share: the syntax of a signature, and its checks.
//!
//! Such an op declares `sym_name`, `function_type`, `arg_attrs` and `res_attrs`.

use crate::prelude::*;
use crate::{Context, FunctionType};

/// The attributes that a signature spells, for [`Printer::attr_dict_with_keyword`] to leave out.
pub const SIGNATURE_ATTRS: [&str; 5] = ["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"];

impl OpRef<'_> {
    /// The type of a function.
    pub fn signature(self) -> Option<&'static FunctionType> {
        self.attr("function_type")?.as_type()?.as_function()
    }

    /// The dictionary of attributes of a function's argument.
    pub fn argument_attrs(self, index: usize) -> Option<Attr> {
        self.attr("arg_attrs")?.as_array()?.get(index).copied()
    }
}

/// The array of these dictionaries, as `arg_attrs` and `res_attrs` hold it; `None` if all are empty.
pub fn attr_dicts(dicts: impl IntoIterator<Item = Option<Attr>>) -> Option<Attr> {
    let dicts: Vec<_> = dicts.into_iter().map(|dict| dict.filter(|dict| dict.as_dict() != Some(&[]))).collect();
    dicts
        .iter()
        .any(Option::is_some)
        .then(|| Attr::array(dicts.iter().map(|dict| dict.unwrap_or_else(|| Attr::dict([])))))
}

impl Parser<'_> {
    fn type_with_attrs(&mut self) -> Result<(Type, Option<Attr>)> {
        Ok((self.ty()?, self.at("{").then(|| self.dict()).transpose()?.map(Attr::dict)))
    }

    /// Parses `(arguments) -> results` into the op's signature attributes, and returns the arguments that are named.
    pub fn signature(&mut self, state: &mut OpState) -> Result<Vec<Argument>> {
        let (mut named, [mut inputs, mut results]) = (Vec::new(), <[Few<_>; 2]>::default());
        self.delimited("()", |p| {
            inputs.push(match (p.at("%"), named.len()) {
                (true, names) if names != inputs.len() => {
                    return Err(p.op_error(p.pos(), "expected type instead of SSA identifier"));
                }
                (true, _) => {
                    let argument = p.argument(true)?;
                    named.push(argument);
                    (argument.ty, argument.attrs)
                }
                (false, 0) => p.type_with_attrs().and_then(|input| p.optional_location().map(|_| input))?,
                (false, _) => return Err(p.op_error(p.pos(), "expected SSA identifier")),
            });
            Ok(())
        })?;
        match self.eat("->") {
            true if self.at("(") => {
                _ = self.delimited("()", |p| p.type_with_attrs().map(|result| results.push(result)))?
            }
            true => results.push((self.ty()?, None)),
            false => {}
        }
        let [input_types, result_types] = [("arg_attrs", &inputs), ("res_attrs", &results)].map(|(name, entries)| {
            if entries.iter().any(|entry| entry.1.is_some()) {
                attr_dicts(entries.iter().map(|entry| entry.1))
                    .into_iter()
                    .for_each(|dicts| state.set_attr(name, dicts));
            }
            entries.iter().map(|entry| entry.0).collect::<Few<_>>()
        });
        state.set_attr("function_type", Attr::of_type(Type::function(&input_types, &result_types)));
        Ok(named)
    }

    /// Parses `visibility? @name(arguments) -> results attributes {…}? {body}?`.
    pub fn function(&mut self, state: &mut OpState) -> Result {
        if let Some(visibility) = ["public", "private", "nested"].into_iter().find(|word| self.eat(word)) {
            state.set_attr("sym_visibility", Attr::string(visibility));
        }
        state.set_attr("sym_name", Attr::string(self.symbol_name()?));
        let arguments = self.signature(state)?;
        let at = self.pos();
        let attrs = if self.eat("attributes") { self.dict()? } else { Vec::new() };
        if let Some((name, _)) = attrs.iter().find(|(name, _)| SIGNATURE_ATTRS[..3].contains(&name.as_str())) {
            let message = "is an inferred attribute and should not be specified in the explicit attribute dictionary";
            return Err(self.op_error(at, format_args!("'{name}' {message}")));
        }
        state.set_attrs(attrs);
        let at = self.pos();
        if !self.eat("{") {
            return Ok(());
        }
        if self.at("}") && arguments.is_empty() {
            return Err(self.op_error(at, "expected non-empty function body"));
        }
        self.seek(at);
        self.region(state, &arguments)
    }
}

impl Printer<'_> {
    /// Prints `(arguments) -> results` of a function.
    pub fn signature(&mut self, op: OpRef) {
        if let Some(signature) = op.signature() {
            self.signature_of(op, &signature.inputs, &signature.results);
        }
    }

    /// As [`Printer::signature`], for a function whose type is not a builtin one.
    pub fn signature_of(&mut self, op: OpRef, inputs: &[Type], results: &[Type]) {
        let shown = |attrs: Option<Attr>| attrs.filter(|attrs| attrs.as_dict() != Some(&[])).map(|attrs| (" ", attrs));
        let body = op.region(0);
        self.put("(");
        self.each(inputs.iter().enumerate(), |p, (index, ty)| match body.arguments().get(index) {
            Some(&argument) => p.argument(body, argument, op.argument_attrs(index)),
            None => p.put((ty, shown(op.argument_attrs(index)))),
        });
        self.put(")");
        let attrs = op.attr("res_attrs").and_then(Attr::as_array).unwrap_or_default();
        if attrs.iter().all(|&attrs| shown(Some(attrs)).is_none()) {
            return self.optional_arrow_types(results);
        }
        self.put((" -> (", List(results.iter().zip(attrs).map(|(ty, &attrs)| (ty, shown(Some(attrs))))), ")"));
    }

    /// Prints what [`Parser::function`] parses.
    pub fn function(&mut self, op: OpRef) {
        self.put((" ", op.attr("sym_visibility").and_then(Attr::as_str).map(|visibility| (visibility, " "))));
        op.symbol_name().into_iter().for_each(|name| self.symbol(name));
        self.signature(op);
        self.attr_dict_with_keyword(op, &SIGNATURE_ATTRS);
        self.function_body(op);
    }

    /// Prints ` {body}` of a function that has one.
    pub fn function_body(&mut self, op: OpRef) {
        if !op.region(0).is_empty() {
            self.put(" ");
            self.region(op.region(0), RegionStyle::NO_ARGUMENTS);
        }
    }
}

/// Checks the attributes of the arguments and results.
pub(crate) fn verify(context: &Context, op: OpRef) -> Result {
    let Some(signature) = op.signature() else { return Ok(()) };
    for (name, what, count) in
        [("arg_attrs", "argument", signature.inputs.len()), ("res_attrs", "result", signature.results.len())]
    {
        let Some(dicts) = op.attr(name).and_then(Attr::as_array) else { continue };
        ensure!(
            dicts.len() == count,
            op,
            "expects {what} attribute array to have the same number of elements as the number of function {what}s, got {}, but expected {count}",
            dicts.len()
        );
        for (index, dict) in dicts.iter().enumerate() {
            for &(key, value) in dict.as_dict().unwrap_or_default() {
                ensure!(key.contains('.'), op, "{what}s may only have dialect attributes");
                let Some(dialect) = context.dialect_of(&key) else { continue };
                match (what, dialect.verify_argument_attr, dialect.verify_result_attr) {
                    ("argument", Some(check), _) => check(op, index, key, value)?,
                    ("result", _, Some(check)) => check(op, key, value)?,
                    _ => {}
                }
            }
        }
    }
    Ok(())
}

/// Checks that a function's entry block, if it has one, takes exactly the arguments of its signature.
pub fn verify_entry_block(op: OpRef) -> Result {
    let (body, Some(signature)) = (op.region(0), op.signature()) else { return Ok(()) };
    let (found, count) = (body.argument_types(), signature.inputs.len());
    ensure!(
        body.is_empty() || found.len() == count,
        op,
        "entry block must have {count} arguments to match function signature"
    );
    for (index, (found, wanted)) in found.iter().zip(&signature.inputs).enumerate() {
        ensure!(
            found == wanted,
            op,
            "type of entry block argument #{index}('{found}') must match the type of the corresponding argument in function signature('{wanted}')"
        );
    }
    Ok(())
}
