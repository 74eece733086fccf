// RUN: fusion-opt %s --expand-powers | FileCheck %s

!line = !field.array<f64, x>
!ints = !field.array<i64, x>
field.axis @x nodes
field.state @u field : !line order ["x"]
field.state @q field : !ints order ["x"]

// CHECK-LABEL: @whole_exponent
// CHECK:       %[[SQUARE:.*]] = field.map mul %arg0, %arg0
// CHECK:       %[[CUBE:.*]] = field.map mul %[[SQUARE]], %arg0
// CHECK:       %[[ONE:.*]] = arith.constant 1.0
// CHECK:       %[[E:.*]] = field.map div %[[ONE]], %[[CUBE]]
// CHECK:       field.store @u = %[[E]]
func.func @whole_exponent(%u: !line) {
  %n = arith.constant -3.0 : f64
  %e = field.map pow %u, %n : !line, f64 -> !line
  field.store @u = %e : !line
  return
}

// CHECK-LABEL: @three_halves
// CHECK:       %[[ROOT:.*]] = field.map sqrt %arg0
// CHECK:       field.map mul %arg0, %[[ROOT]]
func.func @three_halves(%u: !line) {
  %n = arith.constant 1.5 : f64
  %e = field.map pow %u, %n : !line, f64 -> !line
  field.store @u = %e : !line
  return
}

// CHECK-LABEL:   @ints
// CHECK-COUNT-5: field.map mul
// CHECK-NEXT:    field.store
func.func @ints(%k: !ints) {
  %n = arith.constant 32 : i64
  %e = field.map pow %k, %n : !ints, i64 -> !ints
  field.store @q = %e : !ints
  return
}

// A scalar, a large exponent, and a result that is rounded.
// CHECK-LABEL:   @kept
// CHECK-COUNT-3: field.map pow
func.func @kept(%u: !line, %s: f64) {
  %three = arith.constant 3.0 : f64
  %large = arith.constant 17.0 : f64
  %scalar = field.map pow %s, %three : f64, f64 -> f64
  field.print %scalar : f64
  %high = field.map pow %u, %large : !line, f64 -> !line
  field.store @u = %high : !line
  %cube = field.map pow %u, %three : !line, f64 -> !line
  %whole = field.map floor %cube : !line -> !ints
  field.store @q = %whole : !ints
  return
}
