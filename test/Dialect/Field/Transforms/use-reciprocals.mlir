// RUN: fusion-opt %s --use-reciprocals | FileCheck %s

!plane = !field.array<f64, x, y>
!line = !field.array<f64, x>
!mask = !field.array<i1, x, y>
field.axis @x periodic
field.axis @y periodic
field.state @u field : !plane order ["x", "y"]
field.state @c field : !plane order ["x", "y"]

// CHECK-LABEL: @scalars_group
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[C:.*]] = field.map div %arg0, %arg1
// CHECK-NEXT:  %[[E:.*]] = field.map mul %[[U]], %[[C]]
// CHECK-NEXT:  field.store @u = %[[E]]
func.func @scalars_group(%dt: f64, %h: f64, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %slope = field.map div %u, %h : !plane, f64 -> !plane
    %e = field.map mul %dt, %slope : f64, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @divisor_lacks_an_axis
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[ONE:.*]] = arith.constant 1.0
// CHECK-NEXT:  %[[R:.*]] = field.map div %[[ONE]], %arg0
// CHECK-NEXT:  field.map mul %[[U]], %[[R]]
func.func @divisor_lacks_an_axis(%w: !line, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %e = field.map div %u, %w : !plane, !line -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @divisor_varies
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[MINUS:.*]] = arith.constant -1.0
// CHECK-NEXT:  %[[NEGATED:.*]] = field.map mul %[[MINUS]], %arg0
// CHECK-NEXT:  %[[C:.*]] = field.map div %[[NEGATED]], %arg1
// CHECK-NEXT:  field.map div %[[C]], %[[U]]
func.func @divisor_varies(%a: f64, %b: f64, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %inverse = field.map div %a, %u : f64, !plane -> !plane
    %scaled = field.map div %inverse, %b : !plane, f64 -> !plane
    %e = field.map neg %scaled : !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// Grouping the scalar with the field would make another array of full size.
// CHECK-LABEL: @stored_factor
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[C:.*]] = field.load @c
// CHECK-NEXT:  %[[CU:.*]] = field.map mul %[[C]], %[[U]]
// CHECK-NEXT:  field.map mul %arg0, %[[CU]]
func.func @stored_factor(%dt: f64, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %c = field.load @c : !plane
    %cu = field.map mul %c, %u : !plane, !plane -> !plane
    %e = field.map mul %dt, %cu : f64, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @result_is_compared
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  field.map div %[[U]], %arg0
func.func @result_is_compared(%h: f64, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %e = field.map div %u, %h : !plane, f64 -> !plane
    %c = field.map lt %e, %h : !plane, f64 -> !mask
    field.store @u = %e : !plane where %c : !mask
  }
  return
}

// CHECK-LABEL: @only_the_sign_is_tested
// CHECK:       field.map mul
func.func @only_the_sign_is_tested(%h: f64, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %zero = arith.constant 0.0 : f64
    %e = field.map div %u, %h : !plane, f64 -> !plane
    %c = field.map lt %e, %zero : !plane, f64 -> !mask
    field.store @u = %e : !plane where %c : !mask
  }
  return
}

// CHECK-LABEL: @reductions
// CHECK:       %[[U:.*]] = field.load @u
// CHECK:       %[[WATCHED:.*]] = field.map mul %[[U]]
// CHECK:       field.reduce max %[[WATCHED]]
// CHECK:       %[[ROUNDED:.*]] = field.map div %[[U]], %arg1
// CHECK:       field.reduce max %[[ROUNDED]]
func.func @reductions(%h: f64, %k: f64) {
  field.loop {
    %u = field.load @u : !plane
    %e = field.map div %u, %h : !plane, f64 -> !plane
    %worst = field.reduce max %e ["x", "y"] : !plane -> f64
    %more = field.map gt %worst, %h : f64, f64 -> i1
    field.break_unless %more
    %ratio = field.map div %u, %k : !plane, f64 -> !plane
    %most = field.reduce max %ratio ["x", "y"] : !plane -> f64
    %count = field.map floor %most : f64 -> i64
    field.print %count : i64
    field.store @u = %e : !plane
  }
  return
}
