#!/bin/sh
# Builds the binaries here from their sources, with glslang and SPIRV-Tools.
set -e
cd "$(dirname "$0")"
glslangValidator --quiet -V --target-env vulkan1.1 control-flow.comp -o control-flow.spv
glslangValidator --quiet -V --target-env vulkan1.1 features.comp -o features.spv
glslangValidator --quiet -V --target-env vulkan1.3 -g fragment.frag -o fragment.spv
glslangValidator --quiet -V --target-env vulkan1.3 -gV features.comp -o debug-info.spv
spirv-opt -O control-flow.spv -o optimized.spv
spirv-as --target-env spv1.5 kernel.spvasm -o kernel.spv
spirv-as --target-env spv1.5 oddities.spvasm -o oddities.spv
for name in graph-arrays unnameable; do spirv-as --target-env spv1.6 $name.spvasm -o $name.spv; done
for binary in *.spv; do spirv-val --scalar-block-layout "$binary"; done
