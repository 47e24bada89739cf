import Mcl.Core.Request

/-! Runs one of the toolchain's own checkers, which inherits this worker's sandbox and limits. -/

open Lean
namespace Mcl

private def run (args : Json) : RequestM Json := do
  for (name, text) in ← argument (Array (String × String)) args "files" do
    IO.FS.writeFile name text
  let out ← IO.Process.output { cmd := ← argument String args "program", args := ← argument (Array String) args "args" }
  return Json.mkObj [("exit", out.exitCode.toNat), ("said", toString ((out.stderr ++ out.stdout).take 4000))]

initialize register .worker "run" run

end Mcl
