import Mcl.Tools.Print
import Mcl.Tools.Statement

/-! Turns each `sorry` of a proof sketch into a statement of its own. The judge checks what is put together later. -/

open Lean Elab Meta
namespace Mcl

def Elaborated.text (file : Elaborated) (range : Syntax.Range) : String :=
  toString { file.input.fileMap.source.toRawSubstring with startPos := range.start, stopPos := range.stop }

/-- Elaborates text that must be exactly one term. -/
def readTerm (text : String) (type : Option Expr) : MetaM Expr := do
  let stx ← ofExcept (Parser.runParserCategory (← getEnv) `term text)
  Term.TermElabM.run' <| Term.withoutErrToSorry do
    let e ← Term.elabTermEnsuringType stx type
    Term.synthesizeSyntheticMVarsNoPostponing
    instantiateMVars e

/-- Writes a closed term out, proofs and all, as a file can repeat it. -/
private def writeOut (e : Expr) : MetaM (Option String) :=
  let switches := [`pp.funBinderTypes, `pp.coercions.types, `pp.deepTerms, `pp.proofs]
  withOptions (fun o => pp.maxSteps.set (switches.foldl (·.setBool · true) o) 1000000) do
    return (← printFaithfully e).map fun text => (Format.nest 4 text).pretty 96

/-- States a goal with all of its context, and says how to apply that statement where the goal was. -/
private def extract (goal : Expr) : MetaM Json := do
  let mut context ← getLCtx
  let locals := context.foldl (fun all d => if d.isImplementationDetail then all else all.push d) #[]
  let mut renamed := #[]
  for d in locals do
    if d.userName.hasMacroScopes || locals.any fun later => later.index > d.index && later.userName == d.userName then
      let name := context.getUnusedName (.mkSimple d.userName.eraseMacroScopes.getRoot.toString)
      context := context.setUserName d.fvarId name
      renamed := renamed.push name
  withLCtx' context do
    let type ← instantiateMVars (← mkForallFVars (locals.map (·.toExpr)) goal (usedLetOnly := false))
    unless ← isProp goal do throwError "it stands for a value and not for a proof; give the value"
    if type.hasMVar || type.hasFVar || type.hasSorry then
      throwError "its goal is not fully determined; state it, as in `have step : ... := sorry`"
    let some text ← withLCtx {} #[] (writeOut type) | throwError "its goal cannot be written out on its own"
    let arguments := (locals.filter (!·.isLet)).map fun d => (context.get! d.fvarId).userName
    return Json.mkObj [("type", text), ("renamed", toJson (renamed.map toString)), ("arguments", toJson (arguments.map toString))]

private def sketch (args : Json) : RequestM Json := do
  let file ← elaborate (← argument String args "source") (withSyntax := true)
  let target ← file.target (← argument String args "theorem")
  let commands := (reached file.declared #[target.name]).filterMap fun info => (file.commandOf info.name).bind (·.getRange?)
  let mut holes := #[]
  for tree in file.state.commandState.infoState.trees do
    let found := tree.foldInfo (init := #[]) fun context info found =>
      found ++ ((atSorry (·.getType >>= extract) { context with openDecls := [] } info).map (info.stx, ·)).toArray
    for (stx, isTactic, goal) in found do
      let some range := stx.getRange? | continue
      let some command := commands.find? (·.contains range.start) | continue
      let line := (file.input.fileMap.toPosition range.start).line
      let goal ← match ← goal.toBaseIO with
        | .ok goal => pure goal
        | .error e => refuse "elaboration_failed" s!"the sorry on line {line} cannot be a hole: {e}"
      holes := holes.push <| goal.mergeObj <| Json.mkObj [("line", line), ("tactic", isTactic),
        ("start", range.start.byteIdx), ("stop", range.stop.byteIdx), ("command", command.start.byteIdx)]
  return Json.mkObj [("holes", .arr holes)]

/-- Lists a file's commands up to the one that declares a theorem, each with the name and value that it declares. -/
private def commands (args : Json) : RequestM Json := do
  let file ← elaborate (← argument String args "source") (withSyntax := true)
  let target ← file.target (← argument String args "theorem")
  let mut listed := #[]
  for command in file.state.commands do
    let some range := command.getRange? | continue
    let id := (command.find? (·.isOfKind ``Parser.Command.declId)).map (·[0])
    let value := command.find? (·.isOfKind ``Parser.Command.declValSimple) |>.bind (·[1].getRange?)
    let span (r : Syntax.Range) := Json.mkObj [("start", r.start.byteIdx), ("stop", r.stop.byteIdx)]
    listed := listed.push <| (span range).mergeObj <| Json.mkObj
      [("declares", id.elim "" (toString ·.getId)), ("name", toJson ((id.bind (·.getRange?)).map span)), ("value", toJson (value.map span))]
    if (file.commandOf target.name).bind (·.getRange?) == some range then break
  return Json.mkObj [("commands", .arr listed), ("theorem", toString (writtenName target.name))]

initialize
  register .worker "sketch" sketch
  register .worker "commands" commands

end Mcl
