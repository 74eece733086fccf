// RUN: fusion-opt %s --hoist-invariants | FileCheck %s

!plane = !field.array<f64, x, y>
field.axis @x nodes
field.axis @y nodes
field.state @u field : !plane order ["x", "y"]
field.state @c field : !plane order ["x", "y"]
field.state @s field : f64

// CHECK-LABEL: @nested_loops
// CHECK-NEXT:  field.load @c
// CHECK-NEXT:  field.map exp
// CHECK-NEXT:  field.loop
// CHECK-NEXT:    field.break_unless
// CHECK-NEXT:    field.load @s
// CHECK-NEXT:    field.map sin
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      scf.if
// CHECK-NEXT:        field.load @u
func.func @nested_loops(%more: i1, %n: i64, %a: f64) {
  field.loop {
    field.break_unless %more
    scf.for %i = %n to %n step %n : i64 {
      scf.if %more {
        %c = field.load @c : !plane
        %e = field.map exp %c : !plane -> !plane
        %s = field.load @s : f64
        %sine = field.map sin %s : f64 -> f64
        %u = field.load @u : !plane
        %next = field.map fma %u, %e, %sine : !plane, !plane, f64 -> !plane
        field.store @u = %next : !plane
      }
    }
    field.store @s = %a : f64
  }
  return
}

// The total is made once, but the array is not kept for an occasional report.
// CHECK-LABEL: @report
// CHECK-NEXT:  field.load @c
// CHECK-NEXT:  field.map exp
// CHECK-NEXT:  field.reduce sum
// CHECK-NEXT:  field.loop
// CHECK:         scf.if
// CHECK-NEXT:      %[[E:.*]] = field.map exp
// CHECK-NEXT:      %[[U:.*]] = field.load @u
// CHECK-NEXT:      field.map mul %[[U]], %[[E]]
func.func @report(%more: i1, %a: f64) {
  field.loop {
    field.break_unless %more
    field.store @u = %a : f64
    scf.if %more {
      %c = field.load @c : !plane
      %e = field.map exp %c : !plane -> !plane
      %total = field.reduce sum %e ["x", "y"] : !plane -> f64
      %u = field.load @u : !plane
      %weighted = field.map mul %u, %e : !plane, !plane -> !plane
      %part = field.reduce sum %weighted ["x", "y"] : !plane -> f64
      field.print %part, %total : f64, f64
    }
  }
  return
}
