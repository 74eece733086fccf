// RUN: fusion-opt %s --track-faults | FileCheck %s --implicit-check-not=field.check

!ints = !field.array<i64, x>
!reals = !field.array<f64, x>
!mask = !field.array<i1, x>
!ring = !field.array<f64, p>
field.axis @x nodes
field.axis @p periodic
field.state @q field : !ints order ["x"]
field.state @r field : !ints order ["x"]
field.state @n param : i64

// The check waits for the second store, so that both can share a sweep.
// CHECK-LABEL: @where_masks
// CHECK:       %[[ZERO:.*]] = field.map eq %arg1, %c0_i64
// CHECK:       %[[OWN:.*]] = field.map select %[[ZERO]], %c[[CODE:[0-9]+]]_i64,
// CHECK:       %[[MASKED:.*]] = field.map select %arg2, %[[OWN]],
// CHECK:       %[[WORST:.*]] = field.reduce max %[[MASKED]] ["x"]
// CHECK:       field.store @q
// CHECK:       field.store @r
// CHECK:       %[[FINE:.*]] = field.map ne %[[WORST]], %c[[CODE]]_i64
// CHECK:       field.check %[[FINE]], "int division by zero"
func.func @where_masks(%a: i64, %k: !ints, %c: !mask) {
  %q = field.map floor_div %a, %k : i64, !ints -> !ints
  field.store @q = %q : !ints where %c : !mask
  field.store @r = %k : !ints
  return
}

// CHECK-LABEL: @select_masks_and_shift_moves
// CHECK:       %[[OWN:.*]] = field.map select
// CHECK:       %[[MOVED:.*]] = field.shift %[[OWN]] "x" 2
// CHECK:       %[[MASKED:.*]] = field.map select %arg2, %c0_i64{{.*}}, %[[MOVED]]
// CHECK:       field.reduce max %[[MASKED]]
// CHECK:       field.check {{.*}} "int division by zero"
func.func @select_masks_and_shift_moves(%a: i64, %k: !ints, %c: !mask) {
  %q = field.map mod %a, %k : i64, !ints -> !ints
  %moved = field.shift %q "x" 2 : !ints -> !ints
  %chosen = field.map select %c, %a, %moved : !mask, i64, !ints -> !ints
  field.store @q = %chosen : !ints
  return
}

// CHECK-LABEL: @cumsum_spreads_onwards
// CHECK:       %[[FAULTY:.*]] = field.map convert
// CHECK:       %[[COUNT:.*]] = field.cumsum %[[FAULTY]] "x"
// CHECK:       field.map ne %[[COUNT]], %c0_i64
// CHECK:       field.check {{.*}} "the result of 'floor' does not fit in an int"
func.func @cumsum_spreads_onwards(%u: !reals) {
  %whole = field.map floor %u : !reals -> !ints
  %running = field.cumsum %whole "x" : !ints
  field.store @q = %running : !ints
  return
}

// CHECK-LABEL: @only_scalars_overflow
// CHECK:       field.map mul_overflows %arg0, %arg0
// CHECK-NOT:   overflows
// CHECK:       field.check {{.*}} "int overflow"
func.func @only_scalars_overflow(%a: i64, %k: !ints) {
  %square = field.map mul %a, %a : i64, i64 -> i64
  %product = field.map mul %square, %k : i64, !ints -> !ints
  field.store @q = %product : !ints
  return
}

// CHECK-LABEL: @picks_and_lists
// CHECK:       field.property size "x"
// CHECK:       field.check {{.*}} "index out of range along 'x'"
// CHECK:       field.check {{.*}} "index out of range for a list of 1"
// CHECK:       field.print
func.func @picks_and_lists(%u: !reals, %i: i64) {
  %picked = field.pick %u ["x"] (%i : i64) : !reals -> f64
  %list = field.list [%i : i64]
  %item = field.list_item %list[%i] : i64 -> i64
  field.print %picked, %item : f64, i64
  return
}

// CHECK-LABEL: @nothing_can_fault
// CHECK-NOT:   select
// CHECK:       return
func.func @nothing_can_fault(%u: !reals, %v: !ring, %i: i64) {
  %wrapped = field.pick %v ["p"] (%i : i64) : !ring -> f64
  %proved = field.pick %u ["x"] (%i : i64) : !reals -> f64 {fusion.in_range}
  %size = field.property size "x" : i64
  %inside = field.map mod %i, %size : i64, i64 -> i64
  %reduced = field.pick %u ["x"] (%inside : i64) : !reals -> f64
  %twice = field.map add %size, %size : i64, i64 -> i64
  %unused = field.map floor_div %i, %i : i64, i64 -> i64
  field.print %wrapped, %proved, %reduced, %twice : f64, f64, f64, i64
  return
}

// CHECK-LABEL: @checked_once_in_the_declarations
// CHECK:       field.check {{.*}} "int overflow"
// CHECK:       }
// CHECK-NOT:   overflows
// CHECK:       return
func.func @checked_once_in_the_declarations() {
  field.declarations {
    %n = field.load @n : i64
    %twice = field.map add %n, %n : i64, i64 -> i64
    field.print %twice : i64
  }
  %n = field.load @n : i64
  %twice = field.map add %n, %n : i64, i64 -> i64
  field.print %twice : i64
  return
}

// The mask is swept only after the scalar has faulted.
// CHECK-LABEL: @screened
// CHECK:       scf.if
// CHECK:         field.reduce max
// CHECK:         field.check {{.*}} "the result of 'round' does not fit in an int"
// CHECK-NEXT:  }{{$}}
// CHECK-NEXT:  field.store @q
func.func @screened(%a: f64, %more: i1) {
  field.loop {
    field.break_unless %more
    %q = field.load @q : !ints
    %whole = field.map round %a : f64 -> i64
    %c = field.map lt %q, %q : !ints, !ints -> !mask
    field.store @q = %whole : i64 where %c : !mask
  }
  return
}

// A plan may not have computed the total.
// CHECK-LABEL: @alarm_of_a_total
// CHECK:       scf.if
// CHECK:         field.check {{.*}} "the result of 'round' does not fit in an int"
// CHECK-NEXT:  } {fusion.array_alarm}
func.func @alarm_of_a_total(%u: !reals, %more: i1) {
  field.loop {
    field.break_unless %more
    %q = field.load @q : !ints
    %total = field.reduce max %u ["x"] : !reals -> f64
    %whole = field.map round %total : f64 -> i64
    %c = field.map lt %q, %q : !ints, !ints -> !mask
    field.store @q = %whole : i64 where %c : !mask
  }
  return
}
