import Mcl.Core.Imports
import Mcl.Core.Write
import Mcl.Tools.Commands
import Mcl.Tools.Goals

/-! Runs a submitted file. From here on the process is the submitter's, and its answer only a hint. -/

open Lean
namespace Mcl

structure Elaborated where
  input : Parser.InputContext
  state : Elab.Frontend.State
  diagnostics : Array Json

def Elaborated.env (file : Elaborated) : Environment := file.state.commandState.env

/-- The file's own declarations. -/
def Elaborated.declared (file : Elaborated) : Lookup := file.env.constants.map₂.find?

def Elaborated.resolve (file : Elaborated) (name : Name) : Option ConstantInfo :=
  file.declared name <|> file.declared (asPrivate name)

/-- Writes the file's declarations that `roots` reach. -/
def Elaborated.terms (file : Elaborated) (roots : Array Name) (find := file.declared) : IO String :=
  IO.ofExcept (writeTerms (file.env.imports.map (·.module)) find (reached find roots))

/-- Runs `action` on `env`, with Lean's usual heartbeat limit. -/
def runMeta (env : Environment) (action : MetaM α) (options : Options := {}) : IO (α × Environment) := do
  let context : Core.Context :=
    { fileName := "mcl", fileMap := default, options, initHeartbeats := ← IO.getNumHeartbeats }
  let (result, state) ← action.run'.toIO context { env }
  return (result, state.env)

private def diagnosticsOf (log : MessageLog) : IO (Array Json) := do
  let (errors, others) := log.toList.filter (!·.isSilent) |>.partition (·.severity matches .error)
  (errors ++ others).take 50 |>.toArray.mapM fun m => do
    let severity := match m.severity with | .error => "error" | .warning => "warning" | .information => "info"
    return diagnostic severity m.pos (m.endPos.getD m.pos) (← m.data.toString)

/-- The options for a submitted file. Generated names depend on `Elab.async`, so that is fixed. -/
def Host.fileOptions (host : Host) (withSyntax := false) : RequestM Options := do
  let given : Options := host.options.foldl (fun all (name, value) => all.set (`weak ++ name) value) {}
  match ← (Language.Lean.reparseOptions given).toBaseIO with
  | .ok options => return Elab.async.set (internal.cmdlineSnapshots.set options (!withSyntax)) false
  | .error e => refuse "unavailable" s!"Lean does not take the lakefile's options: {e}"

/-- What headers are parsed in. `Parser.parseHeader` makes one each time, which takes longer than many proofs. -/
initialize emptyEnvironment : IO.Ref (Option Environment) ← IO.mkRef none

initialize preparations.modify (· ++ [fun _ _ => do emptyEnvironment.set (← mkEmptyEnvironment)])

/-- Where a file's commands start, if its header is sound and is the one that was loaded. -/
private def afterHeader? (host : Host) (input : Parser.InputContext) (env : Environment) : Option Parser.ModuleParserState := do
  let parsed := (Parser.andthenFn Parser.whitespace Parser.Module.header.fn).run input { env, options := {} }
    (Parser.Module.updateTokens (Parser.getTokenTable env)) (Parser.mkParserState input.inputString)
  guard (parsed.allErrors.isEmpty && !parsed.stxStack.isEmpty && headerText ⟨parsed.stxStack.back⟩ == host.header)
  return { pos := parsed.pos }

/-- Spares this worker the linters, whose warnings are for a person. -/
def dropLinters : IO Unit := Elab.Command.lintersRef.set #[]

/-- Elaborates `source`, and refuses it if Lean reports an error. `withSyntax` keeps its info trees,
and `withGoals` adds the goal at each `sorry` to the diagnostics. With `once` the kernel is off,
so that the checker's will be the first to see the terms. -/
def elaborate (source : String) (withSyntax := false) (withGoals := false) (once := false) : RequestM Elaborated := do
  let host ← read
  let input := Parser.mkInputContext source "Submission.lean"
  let failure (diagnostics : Array Json) : RequestM Elaborated :=
    throwThe Refusal { reason := "elaboration_failed", detail := "Lean reported an error", diagnostics }
  let some parserState := (← emptyEnvironment.get).bind (afterHeader? host input) | do
    let (_, _, messages) ← Parser.parseHeader input
    if messages.hasErrors then failure (← diagnosticsOf messages)
    else refuse "unavailable" "the file's imports are not the ones that were loaded"
  let withGoals := withGoals && ["sorry", "admit"].any fun word => (source.splitOn word).length > 1
  let options ← host.fileOptions (withSyntax || withGoals)
  let options := if once then debug.skipKernelTC.set options true else options
  let enabled := withSyntax || withGoals || !(← Elab.Command.lintersRef.get).isEmpty
  let state ← runCommands input parserState { Elab.Command.mkState host.env {} options with infoState.enabled := enabled }
  let goals ← if withGoals then goalsAtSorries state.commandState.infoState.trees else pure #[]
  let diagnostics := (← diagnosticsOf state.commandState.messages) ++ goals
  if state.commandState.messages.hasErrors then return ← failure diagnostics
  return { input, state, diagnostics }

end Mcl
