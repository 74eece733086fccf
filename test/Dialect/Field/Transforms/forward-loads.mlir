// RUN: fusion-opt %s --forward-loads | FileCheck %s

!line = !field.array<f64, x>
field.axis @x nodes
field.state @s field : f64
field.state @u field : !line order ["x"]
field.state @unset field : !line order ["x"]
field.state @walled field : !line order ["x"] rules [#field.rule<"x", dirichlet, dirichlet>]
field.state @fixed param : i64
field.state @free param : i64

// CHECK-LABEL: @scalar_store
// CHECK:       field.print %arg0
// CHECK:       %[[S:.*]] = field.load @s
// CHECK:       field.print %[[S]]
func.func @scalar_store(%e: f64, %c: i1) {
  field.store @s = %e : f64
  %0 = field.load @s : f64
  field.print %0 : f64
  field.store @s = %e : f64 where %c : i1
  %1 = field.load @s : f64
  field.print %1 : f64
  return
}

// CHECK-LABEL: @arrays
// CHECK-NEXT:  %[[U:.*]] = field.load @u
// CHECK-NEXT:  field.map add %[[U]], %[[U]]
// CHECK-NEXT:  field.store @u
// CHECK-NEXT:  field.load @u
func.func @arrays() {
  %0 = field.load @u : !line
  %1 = field.load @u : !line
  %sum = field.map add %0, %1 : !line, !line -> !line
  field.store @u = %sum : !line
  %2 = field.load @u : !line
  return
}

// CHECK-LABEL: @branch
// CHECK:       } else {
// CHECK-NEXT:    field.print %arg0
// CHECK-NEXT:  }
// CHECK-NEXT:  field.load @s
func.func @branch(%a: f64, %b: f64, %c: i1) {
  field.store @s = %a : f64
  scf.if %c {
    field.store @s = %b : f64
  } else {
    %0 = field.load @s : f64
    field.print %0 : f64
  }
  %1 = field.load @s : f64
  return
}

// CHECK-LABEL: @loop
// CHECK:       field.loop
// CHECK-NEXT:    field.load @s
// CHECK:       }
// CHECK-NEXT:  field.load @s
func.func @loop(%a: f64, %b: f64, %more: i1) {
  field.store @s = %a : f64
  field.loop {
    %0 = field.load @s : f64
    field.break_unless %more
    field.store @s = %b : f64
  }
  %1 = field.load @s : f64
  return
}

// CHECK-LABEL: @never_stored
// CHECK-NEXT:  %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT:  field.broadcast %[[ZERO]]
// CHECK-NEXT:  field.load @walled
func.func @never_stored() {
  %0 = field.load @unset : !line
  %1 = field.load @walled : !line
  return
}

// CHECK-LABEL: @params
// CHECK:       field.store @free
// CHECK:       %[[FIXED:.*]] = arith.constant 7
// CHECK:       %[[FREE:.*]] = field.load @free
// CHECK:       field.print %[[FIXED]], %[[FREE]]
func.func @params() {
  field.declarations {
    %seven = arith.constant 7 : i64
    %fixed = field.param "fixed" %seven : i64 "7" "" {fixed}
    field.store @fixed = %fixed : i64
    %free = field.param "free" %seven : i64 "7" ""
    field.store @free = %free : i64
  }
  %0 = field.load @fixed : i64
  %1 = field.load @free : i64
  field.print %0, %1 : i64, i64
  return
}
