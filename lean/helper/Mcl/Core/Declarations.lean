import Mcl.Core.Decode
import Mcl.Core.Kernel

/-!
Checks stored declarations, each on top of others that are taken as given. An acceptance means:
if those are right, so is this. The caller sees that each has its own turn, and judges the axioms.
-/

open Lean
namespace Mcl

private def answer (check : RequestM α) : RequestM (Option α × Json) :=
  tryCatchThe Refusal (return (some (← check), Json.mkObj [("result", "accepted")])) fun r =>
    return (none, Json.mkObj [("result", if r.reason == "resource_limit" then "undecided" else "rejected"), ("detail", r.detail)])

private def constantsOf (packed : String) : IO (ConstantInfo × List ConstantInfo) :=
  match decode (unpack packed) with
  | .ok (first :: rest) => return (first, first :: rest)
  | .ok [] => throw (.userError "a declaration has no constant")
  | .error why => throw (.userError why)

private def lookupIn (constants : List ConstantInfo) : Lookup := fun n => constants.find? (·.name == n)

/-- `places` has, for each of `asked`, its place among `given`, or -1 for a theorem. -/
private def declarations (args : Json) : RequestM Json := do
  let places ← argument (Array Int) args "places"
  let toCheck : Std.HashSet Int := .ofArray places
  let mut env := (← read).env.toKernelEnv
  let mut answers : Std.HashMap Int Json := {}
  for packed in ← argument (Array String) args "given", i in [0:1 <<< 32] do
    let (first, constants) ← constantsOf packed
    if let some taken := constants.find? (env.constants.contains ·.name) then
      throwThe IO.Error (.userError s!"{taken.name} is already declared")
    if toCheck.contains i then
      let (checked, said) ← answer do
        let next ← declareBlock (lookupIn constants) env first
        unless constants.all (next.constants.contains ·.name) do refuse "kernel_rejected" s!"{first.name} has a constant that the kernel does not derive"
        return next
      answers := answers.insert i said
      env := checked.getD env
    else if let some (.ok next) := (declarationOf (lookupIn constants) first).map env.addDeclWithoutChecking then
      env := next
  let asked ← argument (Array String) args "asked"
  Json.arr <$> (asked.zip places).mapM fun (packed, place) => do
    if let some said := answers[place]? then return said
    let (.thmInfo v, _) ← constantsOf packed | throwThe IO.Error (.userError "a declaration was asked about, and not given")
    -- An equal theorem from another module may have its name.
    (·.2) <$> answer (kernelAdd env v.name (.thmDecl { v with name := `_mcl.checked }))

initialize register .checker "declarations" declarations

end Mcl
