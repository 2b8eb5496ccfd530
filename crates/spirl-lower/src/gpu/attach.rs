//! `--spirv-attach-target`: a target environment from the command line, among the targets of GPU modules.

use regex_lite::Regex;
use spirl_dialects::gpu;
use spirl_ir::prelude::*;
use spirl_pass::OptionKind::{Int, Text};
use spirl_pass::{OptionDef, Pass, PassDef};
use spirl_spirv::{Capability, ClientApi, DeviceType, Extension, TargetEnv, Vce, Vendor, Version};

pub static ATTACH_TARGET: PassDef =
    PassDef::new("spirv-attach-target", "Add a SPIR-V target to the targets of GPU modules", run).options(&[
        OptionDef::new("module", Text, "", "A regular expression that the name of a module has to match"),
        OptionDef::new("ver", Text, "v1.0", "The version"),
        OptionDef::new("caps", Text, "", "The capabilities, between commas"),
        OptionDef::new("exts", Text, "", "The extensions, between commas"),
        OptionDef::new("client_api", Text, "Unknown", "The API"),
        OptionDef::new("vendor", Text, "Unknown", "Who made the device"),
        OptionDef::new("device_type", Text, "Unknown", "The kind of the device"),
        OptionDef::new("device_id", Int, "-1", "The device's id"),
    ]);

fn run(pass: &mut Pass) -> Result {
    let (options, owner) = (pass.options, *pass.op);
    let wrong = |name| owner.bare_error(format_args!("'{}' is not a valid {name}", options.text(name)));
    let case = |def: &'static EnumDef, name| def.case(options.text(name)).map(|case| def.attr(case));
    // As in MLIR, a name that is unknown is left out.
    let names = |name| options.text(name).trim_matches(['{', '}']).split(',').map(str::trim);
    let mut target = TargetEnv::new(Vce {
        version: options.text("ver").strip_prefix('v').and_then(Version::from_digits).ok_or_else(|| wrong("ver"))?,
        capabilities: names("caps").filter_map(Capability::named).collect(),
        extensions: names("exts").filter_map(Extension::named).collect(),
        other_extensions: Vec::new(),
    });
    target.api = case(ClientApi::DEF, "client_api").and_then(ClientApi::of).ok_or_else(|| wrong("client_api"))?;
    target.vendor = case(Vendor::DEF, "vendor").and_then(Vendor::of).ok_or_else(|| wrong("vendor"))?;
    target.device_type =
        case(DeviceType::DEF, "device_type").and_then(DeviceType::of).ok_or_else(|| wrong("device_type"))?;
    target.device_id = options.int("device_id").try_into().ok();
    let (pattern, target) = (Regex::new(options.text("module")).map_err(|_| wrong("module"))?, target.attr());
    pass.for_each_body(|b| {
        let is_chosen =
            |&op: &Op| b.is(op, &gpu::MODULE) && b.symbol_name(op).is_some_and(|name| pattern.is_match(&name));
        for op in b.isolated_ops().into_iter().filter(is_chosen).collect::<Vec<_>>() {
            let mut targets = [b.attr(op, "targets").and_then(Attr::as_array).unwrap_or_default(), &[target]].concat();
            targets.dedup();
            b.set_attr(op, "targets", Attr::array(targets));
        }
        Ok(())
    })
}
