import Mcl.Core.Imports

/-! The helper's life: load the imports, fork if this is a fork server, then answer requests line by line. -/

open Lean
namespace Mcl

@[extern "mcl_fork_children"] private opaque forkChildren : IO Unit

private def send (out : IO.FS.Stream) (answer : Except IO.Error (Except Refusal Json)) (heartbeats := 0) : IO Unit := do
  let reply := match answer with
    | .ok (.ok result) => ("result", result)
    | .ok (.error r) => ("refusal", Json.mkObj
        [("reason", r.reason), ("detail", r.detail), ("path", namesJson r.path), ("diagnostics", .arr r.diagnostics)])
    | .error e => ("error", .str (toString e))
  -- The marker tells a reply from whatever submitted code prints.
  out.putStr s!"\n\x1emcl {(Json.mkObj [reply, ("heartbeats", heartbeats)]).compress}\n"
  out.flush

private def dispatch (line : String) : RequestM Json := do
  let request ← IO.ofExcept (Json.parse line)
  let name ← argument String request "name"
  let role := (← read).role
  match (← handlers.get).find? fun (r, n, _) => r == role && n == name with
  | some (_, _, handler) => handler (request.getObjValD "args")
  | none => throwThe IO.Error (.userError s!"no request is called {name}")

def serve : IO Unit := do
  let (input, out) := (← IO.getStdin, ← IO.getStdout)
  let setup ← IO.ofExcept (Json.parse (← input.getLine))
  let loaded ← (loadHost setup).run.toBaseIO
  if let .ok (.ok host@{ role := .worker, .. }) := loaded then (← preparations.get).forM (· setup host)
  send out (loaded.map (·.map fun _ => Json.null))
  let .ok (.ok host) := loaded | return
  -- Children then share these pages instead of copying them to count references.
  let host ← unsafe Runtime.markPersistent host
  forkChildren
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    let before ← IO.getNumHeartbeats
    let answer ← (dispatch line host).run.toBaseIO
    -- In thousands, as `maxHeartbeats` counts them.
    send out answer (((← IO.getNumHeartbeats) - before) / 1000)
    if host.role == .worker then break

end Mcl
