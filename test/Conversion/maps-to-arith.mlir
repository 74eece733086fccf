// RUN: fusion-opt %s --split-input-file --maps-to-arith | FileCheck %s

// CHECK-LABEL: @reals_and_ints
// CHECK-NEXT:  arith.maximumf %arg0, %arg0
// CHECK-NEXT:  rt.call pure "math::floor"
// CHECK-NEXT:  rt.call pure "math::floor_div"
func.func @reals_and_ints(%x: f64, %n: i64) -> i64 {
  %most = field.map max %x, %x : f64, f64 -> f64
  %whole = field.map floor %most : f64 -> i64
  %share = field.map floor_div %whole, %n : i64, i64 -> i64
  return %share : i64
}

// CHECK-LABEL: @real_times_complex
// CHECK-COUNT-2: arith.mulf
// CHECK-NEXT:  complex.create
func.func @real_times_complex(%x: f64, %z: complex<f64>) -> complex<f64> {
  %wide = field.map convert %x : f64 -> complex<f64>
  %product = field.map mul %wide, %z : complex<f64>, complex<f64> -> complex<f64>
  return %product : complex<f64>
}

// -----

// The sign of a zero part chooses the root, so it is computed.
// CHECK-LABEL: @before_a_branch_cut
// CHECK-COUNT-4: arith.mulf
// CHECK:       rt.call pure "math::sqrt"
func.func @before_a_branch_cut(%x: f64, %z: complex<f64>) -> complex<f64> {
  %wide = field.map convert %x : f64 -> complex<f64>
  %product = field.map mul %wide, %z : complex<f64>, complex<f64> -> complex<f64>
  %root = field.map sqrt %product : complex<f64> -> complex<f64>
  return %root : complex<f64>
}
