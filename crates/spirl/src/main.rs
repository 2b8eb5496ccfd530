//! The `spirl` command.

mod cli;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;

fn main() -> std::process::ExitCode {
    // The main thread's stack is too small for the deepest nesting that is accepted.
    let worker = std::thread::Builder::new().stack_size(spirl::ir::parallel::STACK_SIZE).spawn(cli::main);
    match worker {
        Ok(worker) => worker.join().unwrap_or(std::process::ExitCode::FAILURE),
        Err(error) => cli::Failure::from(format!("cannot start a thread: {error}")).report(),
    }
}
