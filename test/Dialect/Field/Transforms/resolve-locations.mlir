// RUN: fusion-opt %s --resolve-locations | FileCheck %s --implicit-check-not=" either"

!whole = !field.array<f64, x>
!half = !field.array<f64, x half>
!any = !field.array<f64, x either>
!ints = !field.array<i64, x half>
field.axis @x nodes
field.state @w field : !whole order ["x"]
field.state @h field : !half order ["x"]

// CHECK-LABEL: @one_copy_for_each_location
// CHECK-DAG:   %[[W:.*]] = field.profile coordinate : !field.array<f64, x>
// CHECK-DAG:   %[[H:.*]] = field.profile coordinate : !field.array<f64, x half>
// CHECK-DAG:   %[[SINW:.*]] = field.map sin %[[W]]
// CHECK-DAG:   %[[SINH:.*]] = field.map sin %[[H]]
// CHECK-NEXT:  field.store @w = %[[SINW]]
// CHECK-NEXT:  field.store @h = %[[SINH]]
// CHECK-NEXT:  field.store @w = %[[SINW]]
func.func @one_copy_for_each_location() {
  %x = field.profile coordinate : !any
  %s = field.map sin %x : !any -> !any
  field.store @w = %s : !any
  field.store @h = %s : !any
  field.store @w = %s : !any
  return
}

// CHECK-LABEL: @half_shift
// CHECK:       field.shift {{.*}} : !field.array<f64, x half> -> !field.array<f64, x>
func.func @half_shift() {
  %x = field.profile coordinate : !any
  %s = field.shift %x "x" 1 : !any -> !any
  field.store @w = %s : !any
  return
}

// The index brings the axis back at half points, which says nothing of the input.
// CHECK-LABEL: @reductions_and_picks_read_whole_points
// CHECK-NEXT:  %[[X:.*]] = field.profile coordinate : !field.array<f64, x>
// CHECK-NEXT:  field.reduce sum %[[X]]
// CHECK-NEXT:  field.pick %[[X]]
func.func @reductions_and_picks_read_whole_points(%i: !ints) {
  %x = field.profile coordinate : !any
  %total = field.reduce sum %x ["x"] : !any -> f64
  %picked = field.pick %x ["x"] (%i : !ints) : !any -> !half
  field.store @w = %total : f64
  field.store @h = %picked : !half
  return
}

// CHECK-LABEL: @broadcast_that_only_fixes_a_location
// CHECK-NEXT:  %[[X:.*]] = field.profile coordinate : !field.array<f64, x half>
// CHECK-NEXT:  field.reduce sum %[[X]]
func.func @broadcast_that_only_fixes_a_location() {
  %x = field.profile coordinate : !any
  %fixed = field.broadcast %x : !any -> !half
  %total = field.reduce sum %fixed ["x"] : !half -> f64
  field.print %total : f64
  return
}
