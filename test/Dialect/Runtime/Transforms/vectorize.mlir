// RUN: fusion-opt %s --vectorize=lanes=4 | FileCheck %s

!in = !rt.pointer<f64, writable = false>
!out = !rt.pointer<f64, writable = true>

// CHECK-LABEL: @stencil
// CHECK:       %[[FIRST:.*]] = rt.call pure "simd::first_vector"
// CHECK:       %[[LAST:.*]] = rt.call pure "simd::end_of_vectors"
// CHECK:       %[[SCALE:.*]] = vector.broadcast %arg4
// CHECK:       scf.for %[[I:.*]] = %[[FIRST]] to %[[LAST]] step %c4_i64
// CHECK-NEXT:  %[[NEXT:.*]] = arith.addi %[[I]], %c1_i64
// CHECK-NEXT:  %[[U:.*]] = rt.load %arg0[%[[NEXT]]] {{.*}} -> vector<4xf64>
// CHECK-NEXT:  %[[V:.*]] = arith.mulf %[[U]], %[[SCALE]]
// CHECK-NEXT:  rt.store %arg1[%[[I]]] = %[[V]]
// CHECK:       "simd::overlaps"
// CHECK:       scf.for
// CHECK-NOT:   lanes_outside
// CHECK:       arith.mulf {{.*}} : vector<4xf64>
// CHECK:       scf.for
// CHECK:       arith.mulf {{.*}} : f64
func.func @stencil(%u: !in, %v: !out, %begin: i64, %end: i64, %scale: f64) {
  %one = arith.constant 1 : i64
  scf.for %i = %begin to %end step %one : i64 {
    %next = arith.addi %i, %one : i64
    %x = rt.load %u[%next] : !in -> f64
    %y = arith.mulf %x, %scale : f64
    rt.store %v[%i] = %y : !out, f64
  } {rt.points}
  return
}

// CHECK-LABEL: @sum
// CHECK:       scf.for {{.*}} -> (vector<4xf64>)
// The overlapping vector adds only the lanes that are new.
// CHECK:       scf.for {{.*}} -> (vector<4xf64>)
// CHECK:       arith.select {{.*}} vector<4xf64>
// CHECK-COUNT-4: vector.extract
// CHECK:       %[[TOTAL:.*]] = arith.addf
// CHECK:       scf.for {{.*}} iter_args(%{{.*}} = %[[TOTAL]]) -> (f64)
func.func @sum(%u: !in, %begin: i64, %end: i64) -> f64 {
  %one = arith.constant 1 : i64
  %zero = arith.constant 0.0 : f64
  %sum = scf.for %i = %begin to %end step %one iter_args(%total = %zero) -> f64 : i64 {
    %x = rt.load %u[%i] : !in -> f64
    %next = arith.addf %total, %x : f64
    scf.yield %next : f64
  } {rt.points}
  return %sum : f64
}

// CHECK-LABEL: @mostly_calls
// CHECK-NOT:   vector
func.func @mostly_calls(%v: !out, %begin: i64, %end: i64) {
  %one = arith.constant 1 : i64
  scf.for %i = %begin to %end step %one : i64 {
    %x = rt.load %v[%i] : !out -> f64
    %y = rt.call pure "math::sin"(%x) [#rt.operand<0>] : (f64) -> f64
    rt.store %v[%i] = %y : !out, f64
  } {rt.points}
  return
}

!singles = !rt.pointer<f32, writable = true>

// CHECK-LABEL: @all_single
// CHECK-SAME:  attributes {rt.single}
// CHECK:       arith.mulf {{.*}} : vector<8xf32>
// CHECK:       "simd::lanes_outside<Short8>"
func.func @all_single(%v: !singles, %begin: i64, %end: i64, %scale: f32) {
  %one = arith.constant 1 : i64
  scf.for %i = %begin to %end step %one : i64 {
    %x = rt.load %v[%i] : !singles -> f32
    %y = arith.mulf %x, %scale : f32
    rt.store %v[%i] = %y : !singles, f32
  } {rt.points}
  return
}

// CHECK-LABEL: @mixed
// CHECK-NOT:   rt.single
// CHECK:       arith.truncf {{.*}} : vector<4xf64> to vector<4xf32>
func.func @mixed(%u: !in, %v: !singles, %begin: i64, %end: i64) {
  %one = arith.constant 1 : i64
  scf.for %i = %begin to %end step %one : i64 {
    %x = rt.load %u[%i] : !in -> f64
    %y = arith.truncf %x : f64 to f32
    rt.store %v[%i] = %y : !singles, f32
  } {rt.points}
  return
}
