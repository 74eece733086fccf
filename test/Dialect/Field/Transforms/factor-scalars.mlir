// RUN: fusion-opt %s --factor-scalars | FileCheck %s

!plane = !field.array<f64, x, y>
field.axis @x periodic
field.axis @y periodic
field.state @u field : !plane order ["x", "y"]

// CHECK-LABEL: @past_shifts_and_a_sum
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[RIGHT:.*]] = field.shift %[[U]] "x" 2
// CHECK-NEXT:  %[[LEFT:.*]] = field.shift %[[U]] "x" -2
// CHECK-NEXT:  %[[STEP:.*]] = field.map sub %[[RIGHT]], %[[LEFT]]
// CHECK-NEXT:  %[[E:.*]] = field.map div %[[STEP]], %arg0
// CHECK-NEXT:  field.store @u = %[[E]]
func.func @past_shifts_and_a_sum(%h: f64, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %m = field.map div %u, %h : !plane, f64 -> !plane
    %right = field.shift %m "x" 2 : !plane -> !plane
    %left = field.shift %m "x" -2 : !plane -> !plane
    %e = field.map sub %right, %left : !plane, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @only_what_is_common
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[LEFT:.*]] = field.map div %[[U]], %arg1
// CHECK-NEXT:  %[[SUM:.*]] = field.map sub %[[LEFT]], %arg2
// CHECK-NEXT:  field.map mul %[[SUM]], %arg0
func.func @only_what_is_common(%a: f64, %b: f64, %v: !plane, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %au = field.map mul %a, %u : f64, !plane -> !plane
    %left = field.map div %au, %b : !plane, f64 -> !plane
    %right = field.map mul %v, %a : !plane, f64 -> !plane
    %e = field.map sub %left, %right : !plane, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @a_divisor_is_not_a_factor
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  field.map mul
// CHECK-NEXT:  field.map div
// CHECK-NEXT:  field.map add
func.func @a_divisor_is_not_a_factor(%a: f64, %v: !plane, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %left = field.map mul %u, %a : !plane, f64 -> !plane
    %right = field.map div %v, %a : !plane, f64 -> !plane
    %e = field.map add %left, %right : !plane, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @scaled_value_is_needed_anyway
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[M:.*]] = field.map mul
// CHECK-NEXT:  field.shift %[[M]]
func.func @scaled_value_is_needed_anyway(%a: f64, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %m = field.map mul %a, %u : f64, !plane -> !plane
    %moved = field.shift %m "x" 2 : !plane -> !plane
    %e = field.map add %m, %moved : !plane, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}
