import Mcl.Tools.Modules

/-! Lists the declarations of modules, for search. Nothing here has passed the kernel. -/

open Lean
namespace Mcl

/-- Apart from the digests that verdicts use. -/
initialize catalogueDigests : IO.Ref (Std.HashMap Name Digest) ← IO.mkRef {}

/-- The constants that a module uses, numbered so that each is spelled once. -/
private structure Numbering where
  numbers : Std.HashMap Name Nat := {}
  names : Array Json := #[]

private def numbered (terms : List Expr) : StateRefT Numbering IO Json :=
  Json.arr <$> (constantsIn terms).mapM fun n => modifyGet fun s =>
    match s.numbers[n]? with
    | some i => (toJson i, s)
    | none => (toJson s.names.size, { numbers := s.numbers.insert n s.names.size, names := s.names.push (toString n) })

private def listing (m : Modules) (hasher : Hasher) (module : Name) (data : ModuleData) : IO Json := do
  let lines := linesIn data
  let docs : Std.HashMap Name String := (entriesOf String data `Lean.docStringExt).foldl (fun all (n, doc) => all.insert n doc) {}
  let entry (info : ConstantInfo) : StateRefT Numbering IO Json :=
    return Json.mkObj [("name", toString info.name), ("kind", kindOf info), ("hash", ← statementHash hasher info.type),
      ("doc", docs.getD info.name ""), ("line", lines.getD info.name 0),
      ("generated", !lines.contains info.name || isAuxiliary info.name || info matches .recInfo _),
      ("type_uses", ← numbered [info.type]), ("value_uses", ← numbered (valueOf info))]
  let (entries, numbering) ← ((data.constants.filter (m.owner? ·.name == some module)).mapM entry).run {}
  return Json.mkObj [("imports", namesJson (data.imports.map (·.module))), ("constants", .arr numbering.names), ("entries", .arr entries)]

private def catalogue (args : Json) : RequestM Json := do
  let m ← loadModules
  -- Unsafe and partial definitions may mention themselves, so they are cited by name and type.
  let find : Lookup := fun n => match m.host.imported n with
    | some (.defnInfo v) => some <| if v.safety matches .safe then .defnInfo v else .axiomInfo { v.toConstantVal with isUnsafe := true }
    | some (.opaqueInfo v) => some <| if v.isUnsafe then .axiomInfo { v.toConstantVal with isUnsafe := true } else .opaqueInfo v
    | other => other
  let hasher : Hasher := { find, isImported := fun _ => true, imported := catalogueDigests, submitted := catalogueDigests }
  Json.arr <$> (← argument (Array String) args "modules").mapM fun module => do
    let some data := m.data? module.toName | refuse "missing_import" s!"the module {module} is not loaded"
    listing m hasher module.toName data

initialize register .checker "catalogue" catalogue

end Mcl
