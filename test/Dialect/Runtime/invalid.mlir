// RUN: fusion-opt %s --split-input-file --verify-diagnostics

func.func @missing_operand(%x: f64) {
  // expected-error @+1 {{must use exactly the operands that it has}}
  rt.call "f"(%x) [#rt.operand<0>, [#rt.address<1>]] : (f64) -> ()
  return
}

// -----

func.func @part_of_a_real(%p: !rt.pointer<f64, writable = false>, %i: i64) {
  // expected-error @+1 {{must give an element or one of its parts}}
  %x = rt.load imaginary %p[%i] : !rt.pointer<f64, writable = false> -> f64
  return
}

// -----

func.func @constant(%p: !rt.pointer<f64, writable = false>, %i: i64, %x: f64) {
  // expected-error @+1 {{needs a writable pointer}}
  rt.store %p[%i] = %x : !rt.pointer<f64, writable = false>, f64
  return
}

// -----

func.func @one_part(%p: !rt.pointer<complex<f64>, writable = true>, %i: i64, %x: f64) {
  // expected-error @+1 {{needs each part of an element}}
  rt.store %p[%i] = %x : !rt.pointer<complex<f64>, writable = true>, f64
  return
}
