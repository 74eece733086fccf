// RUN: fusion-opt %s --simplify | FileCheck %s

!line = !field.array<f64, x>
!half = !field.array<f64, x half>
field.axis @x periodic
field.state @u field : !line order ["x"]

// CHECK-LABEL: @ints_round_down
// CHECK:       field.print %c-4_i64, %c1_i64, %c0_i64, %c-3_i64
func.func @ints_round_down() {
  %a = arith.constant -7 : i64
  %b = arith.constant 2 : i64
  %zero = arith.constant 0 : i64
  %tie = arith.constant -2.5 : f64
  %quotient = field.map floor_div %a, %b : i64, i64 -> i64
  %remainder = field.map mod %a, %b : i64, i64 -> i64
  %faulty = field.map floor_div %a, %zero : i64, i64 -> i64
  %away = field.map round %tie : f64 -> i64
  field.print %quotient, %remainder, %faulty, %away : i64, i64, i64, i64
  return
}

// CHECK-LABEL: @identities
// CHECK-NEXT:  %[[QUARTER:.*]] = arith.constant 2.500000e-01
// CHECK-NEXT:  %[[E:.*]] = field.map mul %arg0, %[[QUARTER]] : f64, f64 -> f64
// CHECK-NEXT:  field.store @u = %[[E]] : f64{{$}}
func.func @identities(%c: f64) {
  %one = arith.constant 1.0 : f64
  %four = arith.constant 4.0 : f64
  %true = arith.constant true
  %wide = field.broadcast %c : f64 -> !line
  %same = field.map mul %wide, %one : !line, f64 -> !line
  %e = field.map div %same, %four : !line, f64 -> !line
  field.store @u = %e : !line where %true : i1
  return
}

// Each of these would change -0, an infinity or a last bit.
// CHECK-LABEL: @bits_are_kept
// CHECK:       field.map add
// CHECK:       field.map mul
// CHECK:       field.map div
// CHECK:       field.map exp
func.func @bits_are_kept(%c: f64) {
  %zero = arith.constant 0.0 : f64
  %three = arith.constant 3.0 : f64
  %0 = field.map add %c, %zero : f64, f64 -> f64
  %1 = field.map mul %c, %zero : f64, f64 -> f64
  %2 = field.map div %c, %three : f64, f64 -> f64
  %3 = field.map exp %three : f64 -> f64
  field.print %0, %1, %2, %3 : f64, f64, f64, f64
  return
}

// CHECK-LABEL: @shifts_join
// CHECK-NEXT:  %[[FAR:.*]] = field.shift %arg0 "x" 2
// CHECK-NEXT:  field.map sub %[[FAR]], %arg0
func.func @shifts_join(%u: !line) {
  %half = field.shift %u "x" 1 : !line -> !half
  %far = field.shift %half "x" 1 : !half -> !line
  %back = field.shift %half "x" -1 : !half -> !line
  %e = field.map sub %far, %back : !line, !line -> !line
  field.store @u = %e : !line
  return
}

// CHECK-LABEL: @a_sum_counts_copies
// CHECK:       %[[SUM:.*]] = field.reduce sum
// CHECK-NEXT:  field.print %[[SUM]], %arg0
func.func @a_sum_counts_copies(%c: f64) {
  %wide = field.broadcast %c : f64 -> !line
  %sum = field.reduce sum %wide ["x"] : !line -> f64
  %max = field.reduce max %wide ["x"] : !line -> f64
  field.print %sum, %max : f64, f64
  return
}

// CHECK-LABEL: @decided_statements
// CHECK-NEXT:  %[[FALSE:.*]] = arith.constant false
// CHECK-NEXT:  field.print %arg1
// CHECK-NEXT:  field.check %[[FALSE]], "fails"
// CHECK-NEXT:  return
func.func @decided_statements(%a: f64, %b: f64) {
  %cold = field.text "cold"
  %warm = field.text "warm"
  %false = field.same_text %cold, %warm
  %true = field.map logical_not %false : i1 -> i1
  scf.if %false {
    field.print %a : f64
  } else {
    field.print %b : f64
  }
  field.store @u = %a : f64 where %false : i1
  field.check %true, "holds"
  field.check %false, "fails"
  return
}
