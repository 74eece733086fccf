// RUN: fusion-opt %s --push-picks | FileCheck %s

!plane = !field.array<f64, x, y>
!line = !field.array<f64, y>
!ints = !field.array<i64, y>
field.axis @x nodes
field.axis @y periodic
field.state @out field : !line order ["y"]

// CHECK-LABEL: @slice_of_a_formula
// CHECK-NEXT:  %[[U:.*]] = field.pick %arg0 ["x"]
// CHECK-NEXT:  %[[MOVED:.*]] = field.shift %[[U]] "y" 2
// CHECK-NEXT:  %[[E:.*]] = field.map mul %[[MOVED]], %arg1 {{.*}} -> !field.array<f64, y>
// CHECK-NEXT:  field.store @out = %[[E]]
func.func @slice_of_a_formula(%u: !plane, %w: !line, %i: i64) {
  %moved = field.shift %u "y" 2 : !plane -> !plane
  %e = field.map mul %moved, %w : !plane, !line -> !plane
  %slice = field.pick %e ["x"] (%i : i64) : !plane -> !line
  field.store @out = %slice : !line
  return
}

// The shift may reach a ghost point, where a pick would clamp.
// CHECK-LABEL: @shift_along_the_picked_axis
// CHECK-NEXT:  field.shift
// CHECK-NEXT:  field.pick
func.func @shift_along_the_picked_axis(%u: !plane, %i: i64) {
  %moved = field.shift %u "x" 2 : !plane -> !plane
  %slice = field.pick %moved ["x"] (%i : i64) : !plane -> !line
  field.store @out = %slice : !line
  return
}

// CHECK-LABEL: @index_with_axes
// CHECK-NEXT:  field.map sin
// CHECK-NEXT:  field.pick
func.func @index_with_axes(%u: !plane, %i: !ints) {
  %e = field.map sin %u : !plane -> !plane
  %gathered = field.pick %e ["x"] (%i : !ints) : !plane -> !line
  field.store @out = %gathered : !line
  return
}
