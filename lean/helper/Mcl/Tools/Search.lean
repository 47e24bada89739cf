import Lean.Meta.Eval
import Mcl.Tools.Values
import Mcl.Tools.Witness

/-! Tries values on a compiled statement. A hit is only a guess, which the kernel must confirm. -/

open Lean Meta
namespace Mcl

private structure Variable where
  name : String
  shape : Shape

/-- Opens the leading quantifiers. `k` gets their variables, and what must hold of a hit. -/
private partial def withVariables (existential : Bool) (p : Expr)
    (k : Array (Expr × Variable) → Expr → MetaM α) (seen : Array (Expr × Variable) := #[]) (guards : Array Expr := #[]) : MetaM α := do
  let finish := do
    k seen (mkNot (← mkForallFVars guards (if existential then mkNot p else p)))
  let bind (name : Name) (type : Expr) (body : Expr → Expr) : MetaM α := do
    let next x shape value guards := withVariables existential (body value) k (seen.push (x, ⟨toString name.eraseMacroScopes, shape⟩)) guards
    if let some shape ← (shapeOf type).run then return ← withLocalDeclD name type fun x => next x shape x guards
    let .app (.const ``Fin _) size ← whnf type
      | throwError "{name.eraseMacroScopes} ranges over {type}, and only Nat, Int, Bool, Fin, enumerations, lists, arrays, options and products can be searched"
    withLocalDeclD name (.const ``Nat []) fun x => do
      withLocalDeclD `inRange (← mkLt x size) fun h => next x (.fin none) (mkApp3 (.const ``Fin.mk []) size x h) (guards.push h)
  let outer ← unveil p
  if existential then
    unless outer.isAppOfArity ``Exists 2 do return ← finish
    let body := outer.appArg!
    return ← bind (if body.isLambda then body.bindingName! else `x) outer.appFn!.appArg! (body.beta #[·])
  let .forallE name type body _ := outer | finish
  unless ← bindsVariable outer do return ← finish
  if ← isProp type then
    return ← withLocalDeclD name type fun h => withVariables existential (body.instantiate1 h) k seen (guards.push h)
  if let some (value, _) ← standIn type then return ← withVariables existential (body.instantiate1 value) k seen guards
  bind name type body.instantiate1

/-- A statement as a program, which answers whether values are a hit if it can tell. -/
private structure Program where
  variables : List Variable
  run : List Value → Option Bool
  numerals : List Nat

/-- There is no program if `Decidable` is not enough and the library is not loaded. -/
private def programOf (q : Question) : MetaM (Option Program) :=
  withVariables q.isExistential q.core fun bound hit => do
    let (hit, _) ← seeThrough hit
    let answer (b : Expr) := mkApp2 (.const ``Option.some [.zero]) (.const ``Bool []) b
    let body ← if ← isDecidable hit then pure (answer (← mkDecide hit)) else
      unless (← getEnv).contains `Settle.Test || (← getEnv).contains (asPrivate `Settle.Test) do return none
      let run ← readTerm "fun (p : Prop) [t : Settle.Test p] => cond (t.yes ()) (some true) (cond (t.no ()) (some false) none)" none
      let .some test ← trySynthInstance (run.bindingBody!.bindingDomain!.instantiate1 hit)
        | throwError "Lean cannot compute whether {hit.not?.getD hit}"
      pure (run.beta #[hit, test])
    let function ← mkLambdaFVars (bound.map (·.1)) body
    let function := mkLambda `start .default (.const ``Unit []) function
    let compiled ← unsafe evalExpr NonScalar (← inferType function) function
    let shapes := bound.toList.map (·.2.shape)
    let run (values : List Value) : Option Bool := unsafe
      unsafeCast <| (unsafeCast () :: shapes.zipWith Shape.load values).foldl (fun f => (unsafeCast f : NonScalar → NonScalar)) compiled
    let numerals ← IO.mkRef []
    hit.forEach fun e => do if let some n := e.rawNatLit? then numerals.modify (n :: ·)
    return some ⟨bound.toList.map (·.2), run, (← numerals.get).mergeSort.eraseDups.take 20⟩

private structure Progress where
  cases : Nat := 0
  unknown : Nat := 0
  /-- Every case of a size below this was tried. -/
  covered : Nat := 0
  exhausted := false
  hit : Option (List Value) := none
  first : Option (List Value) := none

private structure Plan where
  bound : Option Nat
  cases : Nat
  largeValues : Bool
  milliseconds : Nat
  deriving FromJson

private partial def combinations (limit : Nat) : List (List Value) → List (List Value)
  | [] => [[]]
  | options :: rest => (combinations limit rest).flatMap (fun row => options.map (· :: row)) |>.take limit

private def Program.explore (program : Program) (plan : Plan) (progress : IO.Ref Progress) : IO Unit := do
  let shapes := program.variables.map (·.shape)
  let sizeOf (row : List Value) := (shapes.zipWith Shape.sizeOf row).foldl max 0
  let isHit (row : List Value) : IO Bool := do
    let answer ← IO.lazyPure fun _ => program.run row
    progress.modify fun p =>
      if answer == some true then { p with cases := p.cases + 1, hit := row, first := p.first <|> row }
      else { p with cases := p.cases + 1, unknown := p.unknown + if answer.isNone then 1 else 0 }
    return answer == some true
  let around (numerals : List Nat) := ([0, 1, 2] ++ numerals.flatMap fun n => [n - 1, n, n + 1]).eraseDups
  let boundary (marks : List Nat) := (combinations 2000 (shapes.map (·.boundary marks))).filter fun row => plan.bound.all (sizeOf row ≤ ·)
  let shrink : IO Unit := do
    repeat
      let some row := (← progress.get).hit | break
      unless ← (shrinkRow shapes row).anyM isHit do break
  let near := boundary (around (program.numerals.filter (· ≤ 100)))
  let found ← near.anyM isHit
  shrink
  let largest := (near.map sizeOf).foldl max 0
  let mut size := 0
  while plan.bound.all (size ≤ ·) && (← progress.get).hit.all (size < sizeOf ·) do
    let inhabited ← IO.mkRef false
    let stopped ← anyRow shapes size (exactly := size > 0) fun row => do
      inhabited.set true
      if !found && size ≤ largest && near.contains row then return false
      pure ((← progress.get).cases ≥ plan.cases) <||> isHit row
    if stopped then break
    unless ← inhabited.get do return ← progress.modify ({ · with exhausted := true })
    size := size + 1
    progress.modify ({ · with covered := size })
  -- These come last, since one of them may take all of the time that is left.
  if plan.largeValues && (← progress.get).hit.isNone then
    discard <| (boundary (around (program.numerals.filter (· > 100)))).anyM fun row => pure (sizeOf row > max size largest) <&&> isHit row
  shrink

private def search (args : Json) : RequestM Json := do
  let plan ← argument Plan args "plan"
  let prepare (key : String) : RequestM _ := do
    let file ← elaborate (← argument String args key)
    let target ← file.target (← argument String args "theorem")
    file.beside target do
      let question ← questionOf target
      return (← programOf question).map fun program => (file, target, question, program)
  let some (file, target, question, program) ← (do if let some ready ← prepare "source" then pure (some ready) else prepare "withLibrary")
    | refuse "unsuitable" "Lean cannot compute it"
  -- Compiled code cannot be interrupted, so it runs on a thread that is left behind when time is up.
  let progress ← IO.mkRef ({} : Progress)
  let deadline := (← IO.monoMsNow) + plan.milliseconds
  let task ← IO.asTask (program.explore plan progress) .dedicated
  while !(← IO.hasFinished task) && (← IO.monoMsNow) < deadline do IO.sleep 2
  let finished ← IO.hasFinished task
  let p ← progress.get
  let write (row : List Value) := program.variables.zipWith (·.shape.write ·) row
  let size (row : List Value) := (program.variables.zipWith (·.shape.sizeOf ·) row).foldl max 0
  let attempt ← p.hit.mapM fun row => file.beside target (question.attempt (write row))
  return Json.mkObj [("attempt", toJson attempt), ("cases", p.cases), ("unknown", p.unknown), ("covered", p.covered),
    ("exhausted", p.exhausted), ("timedOut", !finished), ("variables", toJson (program.variables.map (·.name))),
    ("first", toJson (p.first.map write)), ("smallest", p.unknown == 0 && p.hit.any (size · ≤ p.covered))]

initialize register .worker "search" search

end Mcl
