// RUN: fusion-opt %s --where-to-bounds | FileCheck %s

!u = !field.array<f64, x>
!mask = !field.array<i1, x>
field.axis @x nodes
field.state @u field : !u order ["x"] rules [#field.rule<"x", dirichlet, dirichlet>]

// CHECK-LABEL: @walls
// CHECK:       %[[WITHIN:.*]] = dist.within walls[%c1_i64, %{{.*}}] {insets = array<i64: 1, 1>}
// CHECK:       field.store @u = %arg0 : f64 where %[[WITHIN]]
func.func @walls(%e: f64) {
  %one = arith.constant 1 : i64
  %inside = field.interior %one, %one : !mask
  field.store @u = %e : f64 where %inside : !mask
  return
}

// CHECK-LABEL: @coordinate_and_a_mask
// CHECK:       %[[END:.*]] = dist.count_where "x" lt %arg0
// CHECK:       dist.within any[%c-1152921504606846976_i64, %[[END]]] and %arg1
func.func @coordinate_and_a_mask(%e: f64, %c: !mask) {
  %x = field.profile coordinate : !u
  %left = field.map lt %x, %e : !u, f64 -> !mask
  %both = field.map logical_and %left, %c : !mask, !mask -> !mask
  field.store @u = %e : f64 where %both : !mask
  return
}

// CHECK-LABEL: @hole
// CHECK:       dist.within any[%c-1152921504606846976_i64, %c1152921504606846976_i64, %arg1, %{{.*}}]
func.func @hole(%e: f64, %n: i64) {
  %inside = field.interior %n, %n : !mask
  %edge = field.map logical_not %inside : !mask -> !mask
  field.store @u = %e : f64 where %edge : !mask
  return
}

// CHECK-LABEL: @no_range
// CHECK-NEXT:  field.store @u = %arg0 : f64 where %arg1
func.func @no_range(%e: f64, %c: !mask) {
  field.store @u = %e : f64 where %c : !mask
  return
}
