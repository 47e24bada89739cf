import Lean.Elab.Frontend

/-!
Runs a file's commands on the calling thread. Lean's own driver hands each to a task, which costs
a fresh process its threads, and hides the heartbeats, since those are counted by thread.
-/

open Lean Elab
namespace Mcl

private def runCommand (input : Parser.InputContext) (position : String.Pos.Raw) (command : Syntax) (earlier : Array Syntax)
    (state : Command.State) : IO Command.State := do
  let ref ← IO.mkRef { state with messages := {}, traceState := {}, snapshotTasks := #[] }
  let context : Command.Context :=
    { fileName := input.fileName, fileMap := input.fileMap, cmdPos := position, snap? := none, cancelTk? := none }
  let (printed, _) ← IO.FS.withIsolatedStreams (isolateStderr := Core.stderrAsMessages.get state.scopes.head!.opts) <|
    (Command.withLoggingExceptions (Command.elabCommandTopLevel command earlier) context ref).toBaseIO
  let state ← ref.get
  -- A file can ask for work to be put off, whose errors count too.
  let putOff := (Language.SnapshotTree.mk { diagnostics := .empty } state.snapshotTasks).getAll
  let mut messages := putOff.foldl (· ++ ·.diagnostics.msgLog) state.messages
  unless printed.isEmpty do
    messages := messages.add { fileName := input.fileName, severity := .information, pos := input.fileMap.toPosition position, data := printed }
  return { state with messages }

/-- The state after the last command, with the messages and info trees of all. -/
def runCommands (input : Parser.InputContext) (parser : Parser.ModuleParserState) (state : Command.State) : IO Frontend.State := do
  let (parser, state) := (← IO.mkRef parser, ← IO.mkRef state)
  let mut (commands, log, trees) := ((#[] : Array Syntax), MessageLog.empty, ({} : PersistentArray InfoTree))
  repeat
    let (before, place) := (← state.get, ← parser.get)
    let scope := before.scopes.head!
    let (command, next, complaints) := Parser.parseCommand input
      { env := before.env, options := scope.opts, currNamespace := scope.currNamespace, openDecls := scope.openDecls } place {}
    let after ← runCommand input place.pos command commands before
    parser.set next
    state.set after
    (commands, log, trees) := (commands.push command, log ++ complaints ++ after.messages, trees ++ after.infoState.substituteLazy.get.trees)
    if Parser.isTerminalCommand command then break
  let place ← parser.get
  return { commandState := { ← state.get with messages := log, infoState.trees := trees }, parserState := place, cmdPos := place.pos, commands }

end Mcl
