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

/-- The command that declares `name`. -/
def Elaborated.commandOf (file : Elaborated) (name : Name) : Option Syntax := do
  let ranges ← declRangeExt.find? file.env name
  let position := file.input.fileMap.ofPosition ranges.selectionRange.pos
  file.state.commands.find? (·.getRange?.any (·.contains position))

/-- Whether this is the file's last declaration, and a definition that asks for a value of its type. -/
private def Elaborated.asksForValue (file : Elaborated) (info : ConstantInfo) : Bool :=
  let last := file.state.commands.findRev? fun c => (c.find? (·.isOfKind ``Parser.Command.declaration)).isSome
  info.isDefinition && !info.type.getForallBody.isSort && info.value?.any (constantsIn [·] |>.contains ``sorryAx) &&
    !(writtenName info.name).isInternal && last.isSome && (file.commandOf info.name).bind (·.getRange?) == last.bind (·.getRange?)

/-- The proposition that `type` has a value, and what makes a proof of that from one. -/
def inhabitation (type : Expr) : MetaM (Expr × Expr) := do
  let level := (← instantiateLevelMVars (← Meta.getLevel type)).normalize
  return (.app (.const ``Nonempty [level]) type, .app (.const ``Nonempty.intro [level]) type)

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
    if wanted.isEmpty then
      if let some (_, info) := file.env.constants.map₂.toList.find? (file.asksForValue ·.2) then return info
      refuse "missing_theorem" "no theorem ends in sorry"
    refuse "missing_theorem" <|
      s!"there is no theorem named {wanted}" ++ if unproved.isEmpty then "" else s!"; these end in sorry: {listed}"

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
private def Elaborated.template (file : Elaborated) (target : ConstantInfo) (plain inhabits : Bool) : Option Json := do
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
      let stated := if inhabits then s!"Nonempty (type_of% @refuted_statement{levels})" else s!"type_of% @refuted_statement{levels}"
      text 0 idRange.start ++ "refuted_statement" ++ text (id[0].getTailPos?.getD idRange.stop) valueRange.stop ++
        s!"\n\n{visibility}theorem _root_.{writtenName target.name} : ¬ {stated} "
  let column (stx : Syntax) := (file.input.fileMap.toPosition (stx.getPos?.getD 0)).column
  let indent := max (column command) ((part ``Parser.Command.declaration).elim 0 column)
  -- A value may rest on choice, and is never run.
  let before := match (part ``Parser.Command.definition).bind (·.getPos?), part ``Parser.Command.noncomputable with
    | some keyword, none => text 0 keyword ++ "noncomputable " ++ text keyword valueRange.start
    | _, _ => text 0 valueRange.start
  return Json.mkObj [("indent", toJson (min indent 255)), ("before", before), ("after", text valueRange.stop source.toRawSubstring.stopPos),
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

/--
The file's declarations as its statement has them. The target and the holes are axioms. Another open
theorem rests on one, which changes no hash, since a theorem is cited by its statement.
-/
private def Elaborated.stated (file : Elaborated) (target : ConstantVal) (holes : Array Name) : Lookup := fun n =>
  let assumed (v : ConstantVal) := some (ConstantInfo.axiomInfo { v with isUnsafe := false })
  if n == target.name then assumed target else
  match n, file.declared n with
  | .str theorem_ "_open", none => (file.declared theorem_).bind fun info => assumed { info.toConstantVal with name := n }
  | _, some (.thmInfo v) =>
    if isOpen (.thmInfo v) && !(writtenName n).isInternalDetail
    then some (.thmInfo { v with value := .const (n.str "_open") (v.levelParams.map .param) }) else some (.thmInfo v)
  | _, some (.defnInfo v) => if holes.contains (writtenName n) then assumed v.toConstantVal else some (.defnInfo v)
  | _, other => other

private def state (args : Json) : RequestM Json := do
  unless ← argument Bool args "equations" do dropLinters
  let mut file ← elaborate (← argument String args "source") (withSyntax := true)
  let target ← file.target (← argument String args "theorem")
  let inhabits := !target.isTheorem && !(← runMeta file.env (Meta.isProp target.type)).1
  if inhabits && !file.asksForValue target then
    refuse "missing_theorem" s!"{writtenName target.name} does not state a proposition"
  let type ← if inhabits then (·.1.1) <$> runMeta file.env (inhabitation target.type) else pure target.type
  let holes := ((← argument (Option (Array String)) args "holes").getD #[]).map String.toName
  let stated (file : Elaborated) := file.stated { target.toConstantVal with type } holes
  let parts := reached (stated file) #[target.name]
  let autoBound := file.autoBound (parts.map (·.name))
  let template := file.template target autoBound.isEmpty inhabits
  let mut roots := #[target.name]
  if ← argument Bool args "equations" then
    let (equations, env) ← runMeta file.env (equationsFor parts) (Elab.async.set {} false)
    file := { file with state.commandState.env := env }
    roots := roots ++ equations
  let lines := parts.filterMap fun info => (declRangeExt.find? file.env info.name).map fun ranges =>
    (toString (writtenName info.name), toJson ranges.selectionRange.pos.line)
  return Json.mkObj [("theorem", toString (writtenName target.name)), ("terms", ← file.terms roots (stated file)),
    ("universes", target.levelParams.length), ("autoBound", toJson autoBound), ("template", toJson template),
    ("inhabits", inhabits), ("lines", Json.mkObj lines.toList), ("diagnostics", .arr file.diagnostics)]

initialize register .worker "state" state

end Mcl
