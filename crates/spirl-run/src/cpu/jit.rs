//! LLVM IR to machine code for this processor, in this process.

use std::ffi::{CStr, CString, c_int};
use std::ptr::{null, null_mut};

use super::library::{Handle, Llvm, Text};

/// The values of LLVM's enumerations that are used.
const RETURN_STATUS: c_int = 2;
const OPTIMIZE_FULLY: c_int = 3;
const POSITION_INDEPENDENT: c_int = 2;
const DEFAULT_CODE_MODEL: c_int = 0;
const OBJECT_FILE: c_int = 1;

/// The code is vectorized and unrolled already. `instcombine` would narrow its masks to booleans, which AVX2 has to
/// pack and unpack, so this is both quicker and better than `default<O2>`.
const PASSES: &CStr = c"function(sroa,early-cse<memssa>,instsimplify,simplifycfg,sccp,loop-mssa(loop-rotate,licm),\
    loop(indvars),correlated-propagation,instsimplify,simplifycfg,gvn,dse,adce,simplifycfg)";

/// Something of LLVM's, and the function that frees it.
struct Owned<T: Copy>(T, unsafe extern "C" fn(T));

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: it was paired with the function that LLVM's headers name for it.
        unsafe { self.1(self.0) }
    }
}

/// The machine code of one module.
pub struct Jit {
    llvm: &'static Llvm,
    handle: Handle,
}

impl Llvm {
    unsafe fn complaint(message: &Owned<Text>) -> String {
        format!("LLVM failed: {}", unsafe { CStr::from_ptr(message.0) }.to_string_lossy())
    }

    /// The outcome of a call that returns an error or null.
    unsafe fn check(&self, error: Handle) -> Result<(), String> {
        match error.is_null() {
            true => Ok(()),
            false => Err(unsafe { Self::complaint(&Owned((self.error_message)(error), self.dispose_error_message)) }),
        }
    }

    /// The outcome of a call that returns whether it failed, and may leave a message.
    unsafe fn attempt(&self, call: impl FnOnce(*mut Text) -> c_int) -> Result<(), String> {
        let mut message = Owned(null(), self.dispose_message);
        if call(&mut message.0) == 0 { Ok(()) } else { Err(unsafe { Self::complaint(&message) }) }
    }

    /// An object file of the optimized module `text`, which the caller owns.
    unsafe fn object(&self, text: &str) -> Result<Handle, String> {
        let (mut target, mut module, mut object) = (null_mut(), null_mut(), null_mut());
        unsafe {
            let [triple, cpu, features] =
                [self.host_triple, self.host_cpu, self.host_features].map(|get| Owned(get(), self.dispose_message));
            self.attempt(|message| (self.find_target)(triple.0, &mut target, message))?;
            let (level, relocation, model) = (OPTIMIZE_FULLY, POSITION_INDEPENDENT, DEFAULT_CODE_MODEL);
            let machine = (self.create_machine)(target, triple.0, cpu.0, features.0, level, relocation, model);
            let machine = Owned(machine, self.dispose_machine);
            // Parsing takes the buffer, and the context takes the module.
            let context = Owned((self.create_context)(), self.dispose_context);
            let buffer = (self.copy_to_buffer)(text.as_ptr(), text.len(), c"kernel".as_ptr());
            self.attempt(|message| (self.parse)(context.0, buffer, &mut module, message))?;
            self.attempt(|message| (self.verify)(module, RETURN_STATUS, message))?;
            (self.set_triple)(module, triple.0);
            (self.set_layout)(module, Owned((self.create_layout)(machine.0), self.dispose_layout).0);
            let options = Owned((self.create_pass_options)(), self.dispose_pass_options);

            self.check((self.run_passes)(module, PASSES.as_ptr(), machine.0, options.0))?;
            self.attempt(|message| (self.emit)(machine.0, module, OBJECT_FILE, message, &mut object))?;
        }
        Ok(object)
    }
}

impl Jit {
    /// Compiles the module `text`. It may call the functions of this process, among them the C library's.
    pub fn new(text: &str) -> Result<Self, String> {
        let (llvm, mut handle, mut generator) = (Llvm::get()?, null_mut(), null_mut());
        // SAFETY: the calls follow LLVM's headers. The JIT takes the generator and the object.
        unsafe {
            llvm.check((llvm.create_jit)(&mut handle, null_mut()))?;
            let (jit, library) = (Self { llvm, handle }, (llvm.main_library)(handle));
            llvm.check((llvm.process_symbols)(&mut generator, 0, null_mut(), null_mut()))?;
            (llvm.add_generator)(library, generator);
            llvm.check((llvm.add_object)(handle, library, llvm.object(text)?))?;
            Ok(jit)
        }
    }

    /// The address of a symbol, which lasts as long as this.
    pub fn find(&self, name: &str) -> Result<*const u8, String> {
        let (name, mut address) = (CString::new(name).map_err(|error| error.to_string())?, 0);
        // SAFETY: the JIT is alive.
        unsafe { self.llvm.check((self.llvm.lookup)(self.handle, &mut address, name.as_ptr()))? };
        Ok(address as *const u8)
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: none of its code is running.
        _ = unsafe { self.llvm.check((self.llvm.dispose_jit)(self.handle)) };
    }
}
