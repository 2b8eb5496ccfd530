"demo.empty"() {a = sparse<> : tensor<2xi32>} : () -> ()
// RUN: opt --allow-unregistered-dialect %s
// A literal without elements is no hex string, though this file starts with a quote.
"demo.opaque"() {a = #demo<two<a><b>>, b = #demo<one<a>>, c = #demo.dash-, d = !demo<x<a> y<b>>} : () -> ()
