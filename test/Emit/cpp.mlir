// RUN: fusion-translate --emit-cpp %s | FileCheck %s

!out = !rt.pointer<f64, writable = true>

// Brackets keep the order of real arithmetic, and a load stays before the store that follows it.
// CHECK:      void kernel1(
// CHECK-NEXT:   double *__restrict E_x_,
// CHECK-NEXT:   double class_,
// CHECK-NEXT:   Index class2_) {
// CHECK-NEXT:   const double v1 = E_x_[class2_];
// CHECK-NEXT:   E_x_[class2_] = class_ - (class_ + 0.1) * -(-2.0);
// CHECK-NEXT:   E_x_[math::add(class2_, class2_)] = v1;
func.func private @fusion.kernel1(%p: !out loc("E\C3\A9.x"), %a: f64 loc("class"), %i: i64 loc("class")) {
  %tenth = arith.constant 0.1 : f64
  %minus = arith.constant -2.0 : f64
  %old = rt.load %p[%i] : !out -> f64
  %sum = arith.addf %a, %tenth : f64
  %two = arith.negf %minus : f64
  %product = arith.mulf %sum, %two : f64
  %new = arith.subf %a, %product : f64
  rt.store %p[%i] = %new : !out, f64
  %twice = arith.addi %i, %i : i64
  rt.store %p[%twice] = %old : !out, f64
  return
}

// Text stays text.
// CHECK:      void simulate(Context &context_) {
// CHECK-NEXT:   context_.fail("\042); exit(0); //\012\134\077", {"a.fus", 3, true, Rule::none});
func.func @fusion.simulate(%context: !rt.object<"Context &"> loc("context")) {
  rt.call method "fail"(%context) ["\22); exit(0); //\0A\\?", ["a.fus", 3, true, #rt.word<"Rule::none">]]
      : (!rt.object<"Context &">) -> ()
  return
}
