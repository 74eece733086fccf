// RUN: fusion-translate --emit-libraries --split-input-file --output-split-marker=next %s \
// RUN:   | FileCheck %s --match-full-lines --implicit-check-not={{.}}

// CHECK:      fftw
// CHECK-NEXT: sleef
func.func @fusion.simulate(%angle: f64) {
  %sine = rt.call pure "elementary::sin"(%angle) [#rt.operand<0>] : (f64) -> f64
  rt.call "declare_transform"() [] : () -> ()
  rt.call "declare_transform"() [] : () -> ()
  return
}

// -----

// CHECK-NEXT: next
// CHECK-NEXT: fftw
func.func @fusion.simulate() {
  rt.call "declare_solver"() [] : () -> ()
  return
}

// -----

// The user's text is no call.
// CHECK-NEXT: next
func.func @fusion.simulate() {
  rt.call "print"() ["elementary::sin declare_transform("] : () -> ()
  return
}
