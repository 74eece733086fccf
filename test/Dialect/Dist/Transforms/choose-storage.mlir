// RUN: fusion-opt %s --choose-storage | FileCheck %s --check-prefixes=CHECK,FAST
// RUN: fusion-opt %s --choose-storage=optimize=false | FileCheck %s --check-prefixes=CHECK,PLAIN

!line = !field.array<f64, x>
!plane = !field.array<f64, x, y>
field.axis @x periodic
field.axis @y periodic
field.state @u field : !plane order ["x", "y"]
field.state @v field : !plane order ["x", "y"]

// CHECK-LABEL: @overwritten_before_its_use
// CHECK:       field.map neg {{.*}} {dist.stored}
func.func @overwritten_before_its_use(%e: f64) {
  %u = field.load @u : !plane
  %old = field.map neg %u : !plane -> !plane
  field.store @u = %e : f64
  field.store @v = %old : !plane
  return
}

// CHECK-LABEL: @dear_and_lacking_an_axis
// FAST:        field.map sin {{.*}} {dist.stored}
// PLAIN-NOT:   dist.stored
func.func @dear_and_lacking_an_axis() {
  %x = field.profile coordinate : !line
  %wave = field.map sin %x : !line -> !line
  field.store @u = %wave : !line
  return
}

// CHECK-LABEL: @cheap_at_two_points
// CHECK-NOT:   dist.stored
func.func @cheap_at_two_points() {
  %u = field.load @u : !plane
  %square = field.map mul %u, %u : !plane, !plane -> !plane
  %next = field.shift %square "x" 2 : !plane -> !plane
  %sum = field.map add %square, %next : !plane, !plane -> !plane
  field.store @v = %sum : !plane
  return
}
