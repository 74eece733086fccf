// RUN: fusion-opt %s --spare-long-functions=most-calls=1 | fusion-translate --emit-cpp | FileCheck %s

// CHECK: {{^}}FUSION_UNOPTIMIZED void many(
func.func @fusion.many() {
  rt.call "first"() [] : () -> ()
  rt.call "second"() [] : () -> ()
  return
}

// CHECK: {{^}}void few(
func.func @fusion.few() {
  %pure = rt.call pure "first"() [] : () -> i64
  rt.call "second"() [] : () -> ()
  return
}

// CHECK: {{^\[\[}}gnu::noinline]] void kernel(
func.func private @fusion.kernel() {
  rt.call "first"() [] : () -> ()
  rt.call "second"() [] : () -> ()
  return
}
