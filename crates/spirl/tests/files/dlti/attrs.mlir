// RUN: opt --split-input-file %s
module attributes {
  dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>, "dlti.endianness" = "little">,
  dlti.target_system_spec = #dlti.target_system_spec<"gpu" = #dlti.target_device_spec<"lanes" = 32>>
} {}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32, index = 64>} {}
// -----
module attributes {dlti.dl_spec = #dlti.map<"key" = 1>} {}
