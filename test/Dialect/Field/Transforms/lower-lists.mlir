// RUN: fusion-opt %s --lower-lists | FileCheck %s

!ints = !field.array<i64, s>
!reals = !field.array<f64, s>
field.axis @s range
field.state @u field : !reals order ["s"]
field.state @masses param : !field.list

// CHECK-LABEL: @literal
// CHECK-NOT:   field.list
// CHECK:       %[[PAST0:.*]] = field.map ge %arg3, %c1_i64
// CHECK:       %[[TWO:.*]] = field.map select %[[PAST0]], %arg1, %arg0
// CHECK:       %[[PAST1:.*]] = field.map ge %arg3, %c2_i64
// CHECK:       %[[THREE:.*]] = field.map select %[[PAST1]], %arg2, %[[TWO]]
// CHECK:       field.store @u = %[[THREE]]
// CHECK:       field.print %c3_i64
func.func @literal(%a: f64, %b: f64, %c: f64, %i: !ints) {
  %list = field.list [%a, %b, %c : f64, f64, f64]
  %item = field.list_item %list[%i] : !ints -> !reals
  field.store @u = %item : !reals
  %count = field.list_count %list
  field.print %count : i64
  return
}

// CHECK-LABEL: @one_item_keeps_the_axes_of_the_index
// CHECK-NEXT:  field.broadcast %arg0 : f64 -> !field.array<f64, s>
func.func @one_item_keeps_the_axes_of_the_index(%a: f64, %i: !ints) {
  %list = field.list [%a : f64]
  %item = field.list_item %list[%i] : !ints -> !reals
  field.store @u = %item : !reals
  return
}

// CHECK-LABEL: @loaded
// CHECK:       field.list_item
func.func @loaded(%i: !ints) {
  %list = field.load @masses : !field.list
  %item = field.list_item %list[%i] : !ints -> !reals
  field.store @u = %item : !reals
  return
}
