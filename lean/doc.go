// Package lean judges Lean 4 proofs.
//
// A statement and a proof are both untrusted code. Each is elaborated in a
// fresh, sandboxed process, and only terms come out. A separate checker, which
// never runs submitted code, applies the axiom allowlist, sends the terms
// through Lean's kernel and hashes what they state. Only its positive answer
// is a proof: exit codes, messages and source text count for nothing.
//
// A [Judge] loads each set of imports once and forks it for every submission.
// The helper that does this is written in Lean, and is built into the user's
// cache folder (or MCL_CACHE) the first time a toolchain is used.
package lean
