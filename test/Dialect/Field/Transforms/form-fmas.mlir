// RUN: fusion-opt %s --form-fmas | FileCheck %s

!plane = !field.array<f64, x, y>
field.axis @x periodic
field.axis @y periodic
field.state @u field : !plane order ["x", "y"]

// CHECK-LABEL: @subtracted_product
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[MINUS:.*]] = field.map neg %arg0
// CHECK-NEXT:  %[[E:.*]] = field.map fma %[[U]], %[[MINUS]], %arg1
// CHECK-NEXT:  field.store @u = %[[E]]
func.func @subtracted_product(%dt: f64, %v: !plane, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %change = field.map mul %u, %dt : !plane, f64 -> !plane
    %e = field.map sub %v, %change : !plane, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @subtracted_addend
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[MINUS:.*]] = field.map neg %arg1
// CHECK-NEXT:  field.map fma %[[U]], %arg0, %[[MINUS]]
func.func @subtracted_addend(%dt: f64, %v: !plane, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %change = field.map mul %u, %dt : !plane, f64 -> !plane
    %e = field.map sub %change, %v : !plane, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @bracket_of_products
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[V:.*]] = field.shift
// CHECK-NEXT:  %[[MINUS:.*]] = field.map neg %arg0
// CHECK-NEXT:  %[[FIRST:.*]] = field.map fma %[[MINUS]], %[[U]], %arg2
// CHECK-NEXT:  %[[E:.*]] = field.map fma %[[V]], %arg1, %[[FIRST]]
// CHECK-NEXT:  field.store @u = %[[E]]
func.func @bracket_of_products(%a: f64, %b: f64, %w: !plane, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %v = field.shift %u "x" 2 : !plane -> !plane
    %au = field.map mul %a, %u : f64, !plane -> !plane
    %bv = field.map mul %v, %b : !plane, f64 -> !plane
    %sum = field.map sub %au, %bv : !plane, !plane -> !plane
    %e = field.map sub %w, %sum : !plane, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @scaling_shared_by_sums
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  %[[FIRST:.*]] = field.map fma %arg0, %[[U]], %arg1
// CHECK-NEXT:  field.map fma %arg0, %[[U]], %[[FIRST]]
func.func @scaling_shared_by_sums(%a: f64, %v: !plane, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %au = field.map mul %a, %u : f64, !plane -> !plane
    %first = field.map add %v, %au : !plane, !plane -> !plane
    %e = field.map add %au, %first : !plane, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// CHECK-LABEL: @invariant_product
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  field.map mul
// CHECK-NEXT:  field.map add
func.func @invariant_product(%a: f64, %v: !plane, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %av = field.map mul %a, %v : f64, !plane -> !plane
    %e = field.map add %u, %av : !plane, !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}

// Fused, the difference of equal squares could be negative.
// CHECK-LABEL: @near_the_edge_of_a_domain
// CHECK:       %[[U:.*]] = field.load @u
// CHECK-NEXT:  field.map mul
// CHECK-NEXT:  field.map mul
// CHECK-NEXT:  field.map sub
func.func @near_the_edge_of_a_domain(%v: !plane, %more: i1) {
  field.loop {
    field.break_unless %more
    %u = field.load @u : !plane
    %uu = field.map mul %u, %u : !plane, !plane -> !plane
    %vv = field.map mul %v, %v : !plane, !plane -> !plane
    %gap = field.map sub %uu, %vv : !plane, !plane -> !plane
    %e = field.map sqrt %gap : !plane -> !plane
    field.store @u = %e : !plane
  }
  return
}
