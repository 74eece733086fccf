// RUN: fusion-opt %s --distribute-factors | FileCheck %s

!plane = !field.array<f64, x, y>
!mask = !field.array<i1, x, y>
field.axis @x periodic
field.axis @y periodic
field.state @u field : !plane order ["x", "y"]

// CHECK-LABEL: @every_term_has_a_coefficient
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[V:.*]] = field.shift
// CHECK-NEXT:  %[[A:.*]] = field.map mul %arg2, %arg0
// CHECK-NEXT:  %[[AU:.*]] = field.map mul %[[A]], %[[U]]
// CHECK-NEXT:  %[[B:.*]] = field.map mul %arg2, %arg1
// CHECK-NEXT:  %[[BV:.*]] = field.map mul %[[V]], %[[B]]
// CHECK-NEXT:  %[[E:.*]] = field.map sub %[[AU]], %[[BV]]
// CHECK-NEXT:  field.store @u = %[[E]]
func.func @every_term_has_a_coefficient(%a: f64, %b: f64, %dt: f64, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %v = field.shift %u "x" 2 : !plane -> !plane
    %au = field.map mul %a, %u : f64, !plane -> !plane
    %bv = field.map mul %v, %b : !plane, f64 -> !plane
    %sum = field.map sub %au, %bv : !plane, !plane -> !plane
    %e = field.map mul %dt, %sum : f64, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @bare_term
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  field.map mul %arg0, %[[U]]
// CHECK-NEXT:  %[[SUM:.*]] = field.map sub
// CHECK-NEXT:  field.map mul %arg1, %[[SUM]]
func.func @bare_term(%a: f64, %dt: f64, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %au = field.map mul %a, %u : f64, !plane -> !plane
    %sum = field.map sub %au, %u : !plane, !plane -> !plane
    %e = field.map mul %dt, %sum : f64, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @factor_has_every_axis
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  field.shift
// CHECK-NEXT:  field.map mul %arg0
// CHECK-NEXT:  field.map mul
// CHECK-NEXT:  %[[SUM:.*]] = field.map sub
// CHECK-NEXT:  field.map mul %arg2, %[[SUM]]
func.func @factor_has_every_axis(%a: f64, %b: f64, %w: !plane, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %v = field.shift %u "x" 2 : !plane -> !plane
    %au = field.map mul %a, %u : f64, !plane -> !plane
    %bv = field.map mul %v, %b : !plane, f64 -> !plane
    %sum = field.map sub %au, %bv : !plane, !plane -> !plane
    %e = field.map mul %w, %sum : !plane, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// Terms that cancel exactly must still do so.
// CHECK-LABEL: @sign_is_tested
// CHECK:       %[[SUM:.*]] = field.map sub
// CHECK-NEXT:  field.map mul %arg2, %[[SUM]]
func.func @sign_is_tested(%a: f64, %b: f64, %dt: f64, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %zero = arith.constant 0.0 : f64
    %au = field.map mul %a, %u : f64, !plane -> !plane
    %bu = field.map mul %b, %u : f64, !plane -> !plane
    %sum = field.map sub %au, %bu : !plane, !plane -> !plane
    %e = field.map mul %dt, %sum : f64, !plane -> !plane
    %c = field.map gt %e, %zero : !plane, f64 -> !mask
    field.store @u = %e : !plane where %c : !mask
  }
  return
}
