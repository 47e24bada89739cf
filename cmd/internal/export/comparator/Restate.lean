/-!
The proof is in `Proof.lean`. Comparator wants each name in the statement to be just as in `Challenge.lean`,
and there some are not: Lean names private declarations, unnamed instances, matchers and universes file by file.

So this file declares the challenge's definitions as they were built, copies the proof onto them, and has the
kernel confirm that the copy proves the challenge's theorem. Like any solution, it need not be trusted.
-/

namespace Restate
open Lean

private abbrev Constants := Std.HashMap Name ConstantInfo

private def constantsOf (module : Name) : IO Constants := do
  let file ← findOLean module
  let parts ← #[file, file.addExtension "server", file.addExtension "private"].filterM (·.pathExists)
  return (← readModuleDataParts parts).back?.elim {} fun (data, _) => data.constants.foldl (fun all c => all.insert c.name c) {}

private def written (name : Name) : Name := (privateToUserName? name).getD name

private partial def renamed (names : NameMap Name) (term : Expr) : Expr :=
  term.replace fun
    | .const name levels => (names.find? name).map (.const · levels)
    | .proj name index operand => (names.find? name).map (.proj · index (renamed names operand))
    | _ => none

/-- A constant among `stated` that says what `info` does. Proofs need not be the same. -/
private def twinOf (stated : Array ConstantInfo) (info : ConstantInfo) (names : NameMap Name) : Option Name :=
  let content (c : ConstantInfo) := c.type :: if let .defnInfo v := c then [v.value] else []
  let own := (content info).map (renamed names)
  let twins : Array ConstantInfo := stated.filter fun c => c.levelParams.length == info.levelParams.length &&
    (c matches .defnInfo _ | .thmInfo _) && !(info matches .opaqueInfo _) &&
    (content c).map (·.instantiateLevelParams c.levelParams (info.levelParams.map .param)) == own
  ((twins.find? fun (c : ConstantInfo) => written c.name == written info.name) <|> twins[0]?).map ConstantInfo.name

/-- Declares a constant of `source` under the prefix `place`, after all that it uses, unless it has a twin. -/
private partial def declare (source : Constants) (stated : Array ConstantInfo) (place name : Name) : StateRefT (NameMap Name) CoreM Unit := do
  let some info := source[name]? | return
  if (← get).contains name || place.isAnonymous && (← getEnv).contains name then return
  let reach (names : List Name) := names.forM (declare source stated place)
  let placed (name : Name) := name.replacePrefix .anonymous place
  let enter (name : Name) : StateRefT (NameMap Name) CoreM Unit := modify (·.insert name (placed name))
  match info with
  | .ctorInfo v => reach [v.induct]
  | .recInfo _ =>
    reach [name.getPrefix]
    modify fun names => names.insert name (name.updatePrefix ((names.find? name.getPrefix).getD name.getPrefix))
  | .inductInfo v =>
    let types : List InductiveVal := v.all.filterMap fun name => if let some (.inductInfo type) := source.get? name then some type else none
    let members := types.flatMap fun type => type.name :: type.ctors
    members.forM enter
    members.forM fun member => reach source[member]!.type.getUsedConstants.toList
    let names ← get
    addDecl <| .inductDecl v.levelParams v.numParams (isUnsafe := false) <| types.map fun type =>
      { name := placed type.name, type := renamed names type.type,
        ctors := type.ctors.map fun c => { name := placed c, type := renamed names source[c]!.type } }
  | _ =>
    let value := info.value! (allowOpaque := true)
    reach (info.type.getUsedConstants ++ value.getUsedConstants).toList
    let names ← get
    if let some twin := twinOf stated info names then return ← modify (·.insert name twin)
    enter name
    let (name, type, value) := (placed name, renamed names info.type, renamed names value)
    addDecl <| match info with
      | .defnInfo v => .defnDecl { v with name, type, value, all := v.all.map placed }
      | .thmInfo v => .thmDecl { v with name, type, value, all := v.all.map placed }
      | .opaqueInfo v => .opaqueDecl { v with name, type, value, all := v.all.map placed }
      | _ => .axiomDecl { name, type, levelParams := info.levelParams, isUnsafe := false }

private def restate (wanted : String) : CoreM Unit := do
  let (challenge, proof) := (← constantsOf `Challenge, ← constantsOf `Proof)
  let find (source : Constants) := source.valuesArray.find? (written ·.name == wanted.toName)
  let (some goal, some proved) := (find challenge, find proof) | throwError "{wanted} is not in both files"
  let (_, reached) ← (goal.type.getUsedConstants.forM (declare challenge #[] .anonymous)).run {}
  let stated := challenge.valuesArray.filter (reached.contains ·.name)
  -- Two types or opaque constants of one shape still differ, so these are known by their names.
  let named : NameMap Name := proof.fold (init := {}) fun names name info =>
    match info, stated.find? (written ·.name == written name) with
    | .inductInfo _, some c | .ctorInfo _, some c | .opaqueInfo _, some c => names.insert name c.name
    | _, _ => names
  let (_, names) ← (declare proof stated `_copied proved.name).run named
  let universes (c : ConstantInfo) := (collectLevelParams {} c.type).params.toList
  let levels := proved.levelParams.map fun own => (((universes proved).zip (universes goal)).lookup own).elim .zero .param
  addDecl <| .thmDecl { goal.toConstantVal with value := .const ((names.find? proved.name).getD proved.name) levels }

set_option maxHeartbeats 0
set_option maxRecDepth 1000000
