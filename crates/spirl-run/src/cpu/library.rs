//! The part of LLVM's C API that the device uses. The library is opened at run time, so building needs no LLVM.

use std::ffi::{OsString, c_char, c_int, c_void};
use std::sync::LazyLock;

use libloading::Library;

/// Names the file to load in place of the newest libLLVM.
const OVERRIDE: &str = "SPIRL_LIBLLVM";
/// The versions to look for. The first is the first that reads opaque pointers.
const VERSIONS: std::ops::RangeInclusive<u32> = 15..=40;

/// Any object of LLVM's.
pub type Handle = *mut c_void;
/// A string that ends in a zero.
pub type Text = *const c_char;

macro_rules! functions {
    ($($field:ident $name:literal ($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// The functions, each with the signature that `llvm-c` gives it.
        pub struct Llvm {
            $(pub $field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            library: Library,
        }

        impl Llvm {
            unsafe fn bind(library: Library) -> Result<Self, libloading::Error> {
                Ok(Self { $($field: *unsafe { library.get(concat!("LLVM", $name).as_bytes()) }?,)* library })
            }
        }
    };
}

functions! {
    dispose_message "DisposeMessage" (Text);
    error_message "GetErrorMessage" (Handle) -> Text;
    dispose_error_message "DisposeErrorMessage" (Text);
    create_context "ContextCreate" () -> Handle;
    dispose_context "ContextDispose" (Handle);
    copy_to_buffer "CreateMemoryBufferWithMemoryRangeCopy" (*const u8, usize, Text) -> Handle;
    parse "ParseIRInContext" (Handle, Handle, *mut Handle, *mut Text) -> c_int;
    verify "VerifyModule" (Handle, c_int, *mut Text) -> c_int;
    set_triple "SetTarget" (Handle, Text);
    set_layout "SetModuleDataLayout" (Handle, Handle);
    host_triple "GetDefaultTargetTriple" () -> Text;
    host_cpu "GetHostCPUName" () -> Text;
    host_features "GetHostCPUFeatures" () -> Text;
    find_target "GetTargetFromTriple" (Text, *mut Handle, *mut Text) -> c_int;
    create_machine "CreateTargetMachine" (Handle, Text, Text, Text, c_int, c_int, c_int) -> Handle;
    dispose_machine "DisposeTargetMachine" (Handle);
    create_layout "CreateTargetDataLayout" (Handle) -> Handle;
    dispose_layout "DisposeTargetData" (Handle);
    create_pass_options "CreatePassBuilderOptions" () -> Handle;
    dispose_pass_options "DisposePassBuilderOptions" (Handle);

    run_passes "RunPasses" (Handle, Text, Handle, Handle) -> Handle;
    emit "TargetMachineEmitToMemoryBuffer" (Handle, Handle, c_int, *mut Text, *mut Handle) -> c_int;
    create_jit "OrcCreateLLJIT" (*mut Handle, Handle) -> Handle;
    dispose_jit "OrcDisposeLLJIT" (Handle) -> Handle;
    main_library "OrcLLJITGetMainJITDylib" (Handle) -> Handle;
    process_symbols "OrcCreateDynamicLibrarySearchGeneratorForProcess" (*mut Handle, c_char, Handle, Handle) -> Handle;
    add_generator "OrcJITDylibAddGenerator" (Handle, Handle);
    add_object "OrcLLJITAddObjectFile" (Handle, Handle, Handle) -> Handle;
    lookup "OrcLLJITLookup" (Handle, *mut u64, Text) -> Handle;
}

impl Llvm {
    /// The library, which is loaded once and stays.
    pub fn get() -> Result<&'static Self, String> {
        static LOADED: LazyLock<Result<Llvm, String>> = LazyLock::new(Llvm::load);
        LOADED.as_ref().map_err(String::clone)
    }

    fn load() -> Result<Self, String> {
        let versioned = VERSIONS.rev().flat_map(|it| [format!("libLLVM.so.{it}.1"), format!("libLLVM-{it}.so")]);
        let names: Vec<OsString> =
            std::env::var_os(OVERRIDE).map_or_else(|| versioned.map(Into::into).collect(), |name| vec![name]);
        let missing = |cause: &dyn std::fmt::Display| {
            format!(
                "the CPU device needs LLVM {} or later as a shared library ({cause}); install it, such as Debian's \
                libllvm22 or Fedora's llvm-libs, or set {OVERRIDE} to its path",
                VERSIONS.start()
            )
        };
        // SAFETY: loading LLVM runs only its own constructors, and the signatures are those of its headers.
        unsafe {
            let library = match &names[..] {
                [only] => Library::new(only).map_err(|error| missing(&error))?,
                all => all.iter().find_map(|name| Library::new(name).ok()).ok_or_else(|| missing(&"none was found"))?,
            };
            let llvm = Self::bind(library).map_err(|error| missing(&error))?;
            let target = match std::env::consts::ARCH {
                "x86_64" => "X86",
                "aarch64" => "AArch64",
                other => return Err(format!("the CPU device does not support {other}")),
            };
            for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter"] {
                let name = format!("LLVMInitialize{target}{part}");
                llvm.library.get::<unsafe extern "C" fn()>(name.as_bytes()).map_err(|error| missing(&error))?();
            }
            Ok(llvm)
        }
    }
}
