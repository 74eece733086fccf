// RUN: fusion-opt %s --clean-up | FileCheck %s
// RUN: fusion-opt %s --clean-up=merge=false | FileCheck %s --check-prefix=APART

!plane = !field.array<f64, x, y>
field.axis @x nodes
field.axis @y nodes
field.state @u field : !plane order ["x", "y"]

// CHECK-LABEL: @dead
// CHECK-NEXT:  return
// APART-LABEL: @dead
// APART-NEXT:  return
func.func @dead(%c: i1) {
  scf.if %c {
    %u = field.load @u : !plane
    %s = field.map sin %u : !plane -> !plane
  }
  return
}

// CHECK-LABEL: @equal
// CHECK-NEXT:  %[[SUM:.*]] = field.map add {{.*}} {fusion.name = "b"}
// CHECK-NEXT:  field.print %[[SUM]], %[[SUM]], %[[SUM]]
// APART-LABEL: @equal
// APART-COUNT-3: field.map add
func.func @equal(%p: f64, %q: f64) {
  %a = field.map add %p, %q : f64, f64 -> f64
  %b = field.map add %p, %q : f64, f64 -> f64 {fusion.name = "b"}
  %c = field.map add %q, %p : f64, f64 -> f64
  field.print %a, %b, %c : f64, f64, f64
  return
}

// CHECK-LABEL:   @unequal
// CHECK-COUNT-2: arith.constant
// CHECK-COUNT-2: field.map sub
func.func @unequal(%p: f64, %q: f64) {
  %plus = arith.constant 0.0 : f64
  %minus = arith.constant -0.0 : f64
  %a = field.map sub %p, %q : f64, f64 -> f64
  %b = field.map sub %q, %p : f64, f64 -> f64
  field.print %plus, %minus, %a, %b : f64, f64, f64, f64
  return
}

// CHECK-LABEL: @checks
// CHECK:       "in a branch"
// CHECK:       "first"
// CHECK-NEXT:  return
func.func @checks(%c: i1, %fine: i1) {
  scf.if %c {
    field.check %fine, "in a branch"
  }
  field.check %fine, "first"
  field.check %fine, "second"
  return
}

// CHECK-LABEL: @report_does_not_pin_an_array
// CHECK:       field.map sin
// CHECK:       scf.if
// CHECK-NEXT:    field.map sin
func.func @report_does_not_pin_an_array(%v: !plane, %due: i1) {
  %first = field.map sin %v : !plane -> !plane
  field.store @u = %first : !plane
  field.loop {
    field.break_unless %due
    scf.if %due {
      %again = field.map sin %v : !plane -> !plane
      %total = field.reduce sum %again ["x", "y"] : !plane -> f64
      field.print %total : f64
    }
  }
  return
}
