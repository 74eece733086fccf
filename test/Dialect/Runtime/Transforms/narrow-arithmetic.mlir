// RUN: fusion-opt %s --narrow-arithmetic | FileCheck %s

!singles = !rt.pointer<f32, writable = true>
!reals = !rt.pointer<f64, writable = true>

// The scalars meet in double precision, and their product is rounded.
// CHECK-LABEL: @update
// CHECK:       %[[U:.*]] = rt.load
// CHECK-NEXT:  %[[PHASE:.*]] = arith.mulf %arg2, %arg3 : f64
// CHECK-NEXT:  %[[ROUNDED:.*]] = arith.truncf %[[PHASE]]
// CHECK-NEXT:  %[[SUM:.*]] = arith.addf %[[U]], %[[ROUNDED]] : f32
// CHECK-NEXT:  rt.store %arg0[%arg1] = %[[SUM]]
func.func @update(%u: !singles, %i: i64, %omega: f64, %t: f64) {
  %stored = rt.load %u[%i] : !singles -> f32
  %x = arith.extf %stored : f32 to f64
  %phase = arith.mulf %omega, %t : f64
  %sum = arith.addf %x, %phase : f64
  %rounded = arith.truncf %sum : f64 to f32
  rt.store %u[%i] = %rounded : !singles, f32
  return
}

// CHECK-LABEL: @term_of_a_sum
// CHECK:       arith.mulf {{.*}} : f64
func.func @term_of_a_sum(%u: !singles, %total: !reals, %i: i64) {
  %stored = rt.load %u[%i] : !singles -> f32
  %x = arith.extf %stored : f32 to f64
  %square = arith.mulf %x, %x : f64
  rt.store %total[%i] = %square : !reals, f64
  return
}
