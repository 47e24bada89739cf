import Lean.Elab.InfoTree.InlayHints
import Lean.Meta.Eqns
import Lean.Meta.Match.MatcherInfo
import Mcl.Tools.Elaborate

/-! Elaborates a statement: finds its theorem, and where in the text a proof would go. -/

open Lean
namespace Mcl

private def isOpen (info : ConstantInfo) : Bool :=
  match info with
  | .thmInfo v => (constantsIn [v.value]).contains ``sorryAx
  | _ => false

/-- The theorem called `wanted`, with or without its namespace, or else the only one that ends in `sorry`. -/
def Elaborated.target (file : Elaborated) (wanted : String) : RequestM ConstantInfo := do
  if !wanted.isEmpty then
    if let some info := file.resolve wanted.toName then return info
  let unproved := file.env.constants.map₂.toList.map (·.2) |>.filter fun info =>
    isOpen info && !(writtenName info.name).isInternal
  let listed := ", ".intercalate (unproved.map (toString <| writtenName ·.name)).mergeSort
  match unproved.filter (wanted.isEmpty || wanted.toName.isSuffixOf ·.name) with
  | [info] => return info
  | _ :: _ => refuse "ambiguous_theorem" s!"several theorems end in sorry: {listed}"
  | [] =>
    if wanted.isEmpty then refuse "missing_theorem" "no theorem ends in sorry"
    refuse "missing_theorem" <|
      s!"there is no theorem named {wanted}" ++ if unproved.isEmpty then "" else s!"; these end in sorry: {listed}"

/-- The command that declares `name`. -/
def Elaborated.commandOf (file : Elaborated) (name : Name) : Option Syntax := do
  let ranges ← declRangeExt.find? file.env name
  let position := file.input.fileMap.ofPosition ranges.selectionRange.pos
  file.state.commands.find? (·.getRange?.any (·.contains position))

/-- The variables that `autoImplicit` made, in the commands that declare `names` and in `variable` commands. -/
private def Elaborated.autoBound (file : Elaborated) (names : Array Name) : Array String :=
  let commands := names.filterMap file.commandOf ++ file.state.commands.filter (·.isOfKind ``Parser.Command.variable)
  let hints := file.state.commandState.infoState.trees.foldl (init := #[]) <| fun hints tree =>
    tree.foldInfo (init := hints) fun _ info hints => match info with
      | .ofCustomInfo custom => hints ++ (Elab.InlayHint.ofCustomInfo? custom).toArray
      | _ => hints
  let words := hints.toList.flatMap fun hint => match hint.label with
    | .name label =>
      if label.startsWith " {" && commands.any (·.getRange?.any (·.contains hint.position (includeStop := true)))
      then ((label.replace "{" "").replace "}" "").splitOn " " else []
    | _ => []
  (words.filter (!·.isEmpty)).eraseDups.toArray

def occursAsSort (param : Name) (type : Expr) : Bool :=
  (type.find? (· == .sort (.param param))).isSome

/-- The text around the place of a proof: `before` and `after` it, and what comes before a `refutation`. -/
private def Elaborated.template (file : Elaborated) (target : ConstantInfo) (plain : Bool) : Option Json := do
  let command ← file.commandOf target.name
  let part (kind : Name) := command.find? (·.isOfKind kind)
  let id ← part ``Parser.Command.declId
  let signature ← part ``Parser.Command.declSig <|> part ``Parser.Command.optDeclSig
  let value ← part ``Parser.Command.declValSimple
  let (idRange, valueRange) := (← id.getRange?, ← value.getRange?)
  let source := file.input.fileMap.source
  let text (start stop) := toString ({ source.toRawSubstring with startPos := start, stopPos := stop })
  let textOf (stx : Syntax) := stx.getRange?.elim "" fun r => text r.start r.stop
  let plain := plain && target.levelParams.isEmpty && signature.isOfKind ``Parser.Command.declSig &&
    !file.state.commands.any fun c => (c.find? (·.isOfKind ``Parser.Command.variable)).isSome
  let refutation :=
    if plain then
      let binders := textOf signature[0]
      let type := textOf signature[1][1]
      text 0 idRange.stop ++ if binders.isEmpty then s!" : ¬ ({type}) " else s!" : ¬ ∀ {binders}, {type} "
    else
      -- Binders that the text does not show must be negated too.
      let levels := target.levelParams.map fun p => if occursAsSort p target.type then "1" else "0"
      let levels := if levels.isEmpty then "" else ".{" ++ ", ".intercalate levels ++ "}"
      let visibility := if isPrivateName target.name || !file.env.header.isModule then "" else "public "
      text 0 idRange.start ++ "refuted_statement" ++ text (id[0].getTailPos?.getD idRange.stop) valueRange.stop ++
        s!"\n\n{visibility}theorem _root_.{writtenName target.name} : ¬ type_of% @refuted_statement{levels} "
  let column (stx : Syntax) := (file.input.fileMap.toPosition (stx.getPos?.getD 0)).column
  let indent := max (column command) ((part ``Parser.Command.declaration).elim 0 column)
  return Json.mkObj [("indent", toJson (min indent 255)), ("before", text 0 valueRange.start), ("after", text valueRange.stop source.toRawSubstring.stopPos),
    ("refutation", refutation)]

/-- Lean's equation lemmas for definitions by cases, whose compiled form no one can read. -/
def equationsFor (definitions : Array ConstantInfo) : MetaM (Array Name) :=
  definitions.flatMapM fun info => do
    let .defnInfo v := info | return #[]
    if (writtenName v.name).isInternalDetail then return #[]
    let env ← getEnv
    let compiled := (constantsIn [v.value]).any fun n =>
      Meta.isMatcherCore env n || n.getRoot == ``WellFounded || n matches .str _ "brecOn" || n matches .str _ "_unary" ||
        n matches .str _ "_mutual"
    unless compiled do return #[]
    tryCatchRuntimeEx (return (← Meta.getEqnsFor? v.name).getD #[]) fun _ => return #[]

private def state (args : Json) : RequestM Json := do
  let mut file ← elaborate (← argument String args "source") (withSyntax := true)
  let target ← file.target (← argument String args "theorem")
  unless (← runMeta file.env (Meta.isProp target.type)).1 do
    refuse "missing_theorem" s!"{writtenName target.name} does not state a proposition"
  -- The target is written as an axiom: its `sorry` is no part of the statement.
  let stated (file : Elaborated) : Lookup := fun n =>
    if n == target.name then some (.axiomInfo { target.toConstantVal with isUnsafe := false }) else file.declared n
  let parts := reached (stated file) #[target.name]
  let autoBound := file.autoBound (parts.map (·.name))
  let template := file.template target autoBound.isEmpty
  let mut roots := #[target.name]
  if ← argument Bool args "equations" then
    let (equations, env) ← runMeta file.env (equationsFor parts) (Elab.async.set {} false)
    file := { file with state.commandState.env := env }
    roots := roots ++ equations
  let lines := parts.filterMap fun info => (declRangeExt.find? file.env info.name).map fun ranges =>
    (toString (writtenName info.name), toJson ranges.selectionRange.pos.line)
  return Json.mkObj [("theorem", toString (writtenName target.name)), ("terms", ← file.terms roots (stated file)),
    ("universes", target.levelParams.length), ("autoBound", toJson autoBound), ("template", toJson template),
    ("lines", Json.mkObj lines.toList), ("diagnostics", .arr file.diagnostics)]

initialize register .worker "state" state

end Mcl
