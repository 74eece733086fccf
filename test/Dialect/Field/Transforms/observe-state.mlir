// RUN: fusion-opt %s --observe-state="mode=steps every=5" | FileCheck %s --check-prefix=STEPS
// RUN: fusion-opt %s --observe-state="mode=statements first=3 last=8" | FileCheck %s
// RUN: not fusion-opt %s --observe-state="mode=all" 2>&1 | FileCheck %s --check-prefix=MODE
// RUN: not fusion-opt %s --observe-state="every=0" 2>&1 | FileCheck %s --check-prefix=EVERY

// MODE:  error: 'mode' must be 'steps' or 'statements'
// EVERY: error: 'every' must be at least 1

// STEPS:      field.output @verify.steps "verify.steps" ["field.u", "field.s"] {{\[}}["x"], []]
// STEPS:      field.loop time
// STEPS:        field.map mod {{.*}} %c5_i64
// STEPS:        field.map logical_not %true
// STEPS:        scf.if
// STEPS:          %[[INSIDE:.*]] = field.interior
// STEPS:          %[[U:.*]] = field.map select %[[INSIDE]]
// STEPS:          field.record @verify.steps {{.*}}(%[[U]],
// STEPS-NEXT:   }
// STEPS-NEXT:   field.break_unless

// CHECK:      field.output @verify.0 "verify.0" ["field.u", "verify.line.a%2Fb.fus", "verify.sequence"]
// CHECK-NEXT: field.output @verify.1 "verify.1" ["field.u",
// CHECK-NEXT: field.output @verify.2 "verify.2" ["field.s",
// CHECK-NEXT: func.func
// CHECK:      field.store @u
// CHECK:      field.map ge {{.*}} %c3_i64
// CHECK:      field.map lt {{.*}} %c8_i64
// CHECK:      scf.if
// CHECK:        field.record @verify.0 {{.*}} %c12_i64,
// CHECK:        field.store @verify.sequence
// CHECK:      field.evolve
// CHECK-NEXT:   field.store @u
// CHECK-NEXT:   field.rate @s
// CHECK-NEXT: }
// CHECK:      field.record @verify.1
// CHECK:      field.record @verify.2

field.axis @x nodes
field.state @fusion.t clock : f64
field.state @fusion.step clock : i64
field.state @u field : !field.array<f64, x> order ["x"] rules [#field.rule<"x", dirichlet, value>]
field.state @s field : f64

func.func @fusion.simulate() {
  %true = arith.constant true
  %one = arith.constant 1.0 : f64
  field.loop time {
    field.break_unless %true
    field.store @u = %one : f64 loc("a/b.fus":12:3)
    field.evolve euler %one {
      field.store @u = %one : f64
      field.rate @s = %one : f64
    }
    field.store @fusion.t = %one : f64
  }
  return
}
