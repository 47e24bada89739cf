import Mcl.Tools.Statement

/-! Elaborates a proof, and writes its terms in the form that the checker compares with the statement. -/

open Lean
namespace Mcl

/-- Has the kernel see the declarations that the checker will not, since an error anywhere fails the file. -/
def Elaborated.checkBeside (file : Elaborated) (sent : Array ConstantInfo) : RequestM Unit := do
  let sent : NameSet := sent.foldl (·.insert ·.name) {}
  for (name, info) in file.env.constants.map₂ do
    let declaration ← match info with
      | .thmInfo v => pure (Declaration.thmDecl { v with name := `_mcl.beside })
      | .defnInfo v => pure (.defnDecl { v with name := `_mcl.beside })
      | .opaqueInfo v => pure (.opaqueDecl { v with name := `_mcl.beside })
      | _ => continue
    unless sent.contains name || info.isUnsafe || info.isPartial || (file.env.toKernelEnv.addDecl {} declaration).isOk do
      refuse "kernel_rejected" s!"the kernel refused {writtenName name}"

/-- Shows a definition as the theorem that its type has a value. -/
private def inhabiting (file : Elaborated) (v : DefinitionVal) : IO Lookup := do
  if (← runMeta file.env (Meta.isProp v.type)).1 then return file.declared
  let ((type, intro), _) ← runMeta file.env (inhabitation v.type)
  let name := v.name.str "_value"
  return fun n =>
    if n == name then some (.defnInfo { v with name, all := [name] })
    else if n == v.name then some (.thmInfo { v with type, value := .app intro (.const name (v.levelParams.map .param)) })
    else file.declared n

/-- Shows `a ≠ b` as `¬ a = b`, which is how the checker knows a refutation. -/
private def negating (file : Elaborated) (v : TheoremVal) : Lookup :=
  match v.type.consumeMData with
  | mkApp3 (.const ``Ne levels) type a b => fun n =>
    if n == v.name then some (.thmInfo { v with type := mkNot (mkApp3 (.const ``Eq levels) type a b) }) else file.declared n
  | _ => file.declared

private def prove (args : Json) : RequestM Json := do
  let once ← argument Bool args "once"
  unless ← argument Bool args "lint" do dropLinters
  let file ← elaborate (← argument String args "source") (withGoals := true) (once := once)
  let target := file.resolve (← argument String args "theorem").toName
  let find ← match target, ← argument Bool args "refute", ← argument Bool args "inhabits" with
    | some (.thmInfo v), true, _ => pure (negating file v)
    | some (.defnInfo v), false, true => inhabiting file v
    | _, _, _ => pure file.declared
  let sent := reached find (target.map (·.name)).toArray
  if once then file.checkBeside sent
  let terms ← IO.ofExcept (writeTerms (file.env.imports.map (·.module)) find sent)
  return Json.mkObj [("terms", terms), ("diagnostics", .arr file.diagnostics)]

/-- Elaborates a file that has no statement, and writes one theorem that rests on all that it declares. -/
private def inspect (args : Json) : RequestM Json := tryCatchThe Refusal (do
  let once ← argument Bool args "once"
  let file ← elaborate (← argument String args "source") (withGoals := true) (once := once)
  let name := (← argument String args "theorem").toName
  let declared := file.env.constants.map₂.toList.map (·.2) |>.filter fun info => !info.isUnsafe && !info.isPartial
  let placed := declared.map fun info =>
    ((declRangeExt.find? file.env info.name).filter (fun _ => !(writtenName info.name).isInternal) |>.map (·.selectionRange.pos.line), info)
  -- A finding is then about the first declaration that the file itself names.
  let placed := placed.mergeSort fun a b => a.1.getD (1 <<< 32) ≤ b.1.getD (1 <<< 32)
  let value := placed.foldr (init := .const ``True.intro []) fun (_, info) rest =>
    let levels := info.levelParams.map fun _ => Level.zero
    .letE `_ (info.instantiateTypeLevelParams levels) (.const info.name levels) rest true
  let find : Lookup := fun n =>
    if n == name then some (.thmInfo { name, levelParams := [], type := .const ``True [], value }) else file.declared n
  let lines := placed.filterMap fun (line, info) => line.map (toString (writtenName info.name), toJson ·)
  return Json.mkObj [("messages", .arr file.diagnostics), ("lines", Json.mkObj lines), ("terms", ← file.terms #[name] find)])
  fun refusal => if refusal.diagnostics.isEmpty then throwThe Refusal refusal else return Json.mkObj [("messages", .arr refusal.diagnostics)]

initialize
  register .worker "prove" prove
  register .worker "inspect" inspect

end Mcl
