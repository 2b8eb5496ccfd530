// RUN: opt --split-input-file %s
module attributes {gpu.container_module} {
  gpu.module @device {
    gpu.func @kernel(%x: f32) kernel { gpu.return }
  }
  // MLIR 22 does not check a launch inside a region.
  func.func @host(%n: index, %c: i1) {
    scf.if %c {
      gpu.launch_func @device::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
    }
    return
  }
}
// -----
func.func @ring(%x: f32) {
  %0, %1 = gpu.rotate %x, 8, 8 : f32
  return
}
