import Lean.Meta.Tactic.Delta
import Mcl.Tools.Sketch

/-! Writes the tactics by which given values settle a statement. Only the judge says whether they do. -/

open Lean Meta
namespace Mcl

def isDecidable (p : Expr) : MetaM Bool := do
  let some inst ← tryCatchRuntimeEx (synthInstance? (.app (.const ``Decidable []) p)) (fun _ => pure none) | return false
  return !(constantsIn [inst]).any (·.getRoot == `Classical)

/-- Whether `name` abbreviates a proposition. Lean's own connectives stay as they are. -/
private def isPredicate (name : Name) : MetaM Bool := do
  let env ← getEnv
  let some (.defnInfo v) := env.find? name | return false
  let fromLean := (env.getModuleIdxFor? name).any fun i => env.header.moduleNames[i.toNat]!.getRoot == `Init
  return !fromLean && !(← isProjectionFn name) && !(← isMatcher name) && v.type.getForallBody.isProp

/-- Unfolds predicates until `Decidable` can see into them, and lists them as `delta` must be told. -/
partial def seeThrough (p : Expr) (unfolded : Array Name := #[]) : MetaM (Expr × Array Name) := do
  let found ← IO.mkRef none
  discard <| transform p (skipConstInApp := true) (pre := fun e => do
    let .const name _ := e.getAppFn | return .continue
    if (← found.get).isSome then return .done e
    if (← isPredicate name) && !((← isProp e) && (← isDecidable e)) then found.set (some name)
    return .continue)
  let some name ← found.get | return (p, unfolded)
  if unfolded.size > 100 then return (p, unfolded)
  seeThrough (← deltaExpand p (· == name)) (unfolded.push name)

/-- Shows the outermost quantifier or negation that definitions hide. -/
partial def unveil (p : Expr) : MetaM Expr := do
  let p := p.consumeMData.headBeta
  let .const name _ := p.getAppFn | return p
  unless ← isPredicate name do return p
  let some body ← delta? p | return p
  let body ← unveil body
  return if body.isForall || body.isAppOfArity ``Exists 2 || body.not?.isSome then body else p

/-- Whether a variable is still to come after any hypotheses. -/
partial def bindsVariable (p : Expr) : MetaM Bool := do
  let .forallE name type body info ← unveil p | return false
  if !(← isProp type) then return true
  withLocalDecl name info type fun h => bindsVariable (body.instantiate1 h)

/-- A statement as values can settle it: they refute a universal `core`, and prove an existential one. -/
structure Question where
  core : Expr
  negated : Bool

def Question.isExistential (q : Question) : Bool := q.core.isAppOfArity ``Exists 2
def Question.refutes (q : Question) : Bool := q.isExistential == q.negated

/-- Takes the universes that the template of a refutation takes. -/
def questionOf (target : ConstantInfo) : MetaM Question := do
  let levels := target.levelParams.map fun p => if occursAsSort p target.type then Level.succ .zero else .zero
  let type ← unveil (target.type.instantiateLevelParams target.levelParams levels)
  let some inner := type.not? | return ⟨type, false⟩
  let inner ← unveil inner
  return if inner.isAppOfArity ``Exists 2 || (← bindsVariable inner) then ⟨inner, true⟩ else ⟨type, false⟩

/-- What stands for a type or an instance, which no one is asked for. -/
def standIn (type : Expr) : MetaM (Option (Expr × String)) := do
  if (← isClass? type).isSome then return (← synthInstance? type).map (·, "inferInstance")
  return if (← whnf type).isSort && (← isDefEq type (.sort (.succ .zero))) then some (.const ``Nat [], "Nat") else none

structure Attempt where
  /-- Each variable with its value. -/
  witness : Array (String × String) := #[]
  /-- What the kernel is asked to compute. -/
  facts : Array String := #[]
  needsLibrary := false

private abbrev AttemptM := StateRefT Attempt MetaM

private def compute (p : Expr) : AttemptM String := do
  let fact := toString (← ppExpr p)
  let (p, unfolded) ← seeThrough p
  let plain ← isDecidable p
  modify fun a => { a with facts := a.facts.push fact, needsLibrary := a.needsLibrary || !plain }
  let unfold := String.join (unfolded.toList.map (s!"delta {writtenName ·}; "))
  return unfold ++ if plain then "decide +kernel" else "exact Settle.proof (by decide +kernel)"

private def assign (name : Name) (type : Expr) (text : String) : AttemptM Expr := do
  let name := toString name.eraseMacroScopes
  let value ← try readTerm text type catch e =>
    throwError "{text} is no value for {name} : {type}: {e.toMessageData}"
  if value.hasMVar then throwError "{text} is not a whole value for {name} : {type}"
  modify fun a => { a with witness := a.witness.push (name, text) }
  return value

private def atom (text : String) : String := if text.all Char.isAlphanum then text else s!"({text})"

private def leftOver (values : List String) : MetaM Unit :=
  unless values.isEmpty do throwError "the statement has no variable left for {", ".intercalate values}"

private partial def refuteAll (p : Expr) (values : List String) (use : String) (steps := "") : AttemptM String := do
  if let .forallE name type body info ← unveil p then
    if ← isProp type then
      if !values.isEmpty || (← isDecidable type) || !body.hasLooseBVars then
        let steps := s!"{steps}\n· {← compute type}"
        return ← withLocalDecl name info type fun h => refuteAll (body.instantiate1 h) values (use ++ " ?_") steps
    else if let some (value, text) ← standIn type then
      return ← refuteAll (body.instantiate1 value) values s!"{use} {text}" steps
    else if let text :: rest := values then
      return ← refuteAll (body.instantiate1 (← assign name type text)) rest s!"{use} {atom text}" steps
  leftOver values
  return s!"intro claim\nrefine absurd ({use}) ?_{steps}\n· {← compute (mkNot p)}"

private partial def proveSome (p : Expr) (values : List String) : AttemptM String := do
  let outer ← unveil p
  if let (text :: rest, true) := (values, outer.isAppOfArity ``Exists 2) then
    let (type, body) := (outer.appFn!.appArg!, outer.appArg!)
    let value ← assign (if body.isLambda then body.bindingName! else `x) type text
    return s!"refine ⟨{atom text}, ?_⟩\n{← proveSome (body.beta #[value]) rest}"
  leftOver values
  compute p

def Question.attempt (q : Question) (values : List String) : MetaM Json := do
  let write : AttemptM String :=
    if !q.isExistential then refuteAll q.core values "@claim"
    else ((if q.negated then "refine not_not_intro ?_\n" else "") ++ ·) <$> proveSome q.core values
  let (tactics, a) ← write.run {}
  return Json.mkObj [("tactics", tactics), ("refutes", q.refutes), ("library", a.needsLibrary), ("facts", toJson a.facts),
    ("witness", .arr (a.witness.map fun (name, value) => Json.mkObj [("name", name), ("value", value)]))]

/-- Runs `action` in the scope of the theorem. An error of Lean's becomes a refusal. -/
def Elaborated.beside (file : Elaborated) (target : ConstantInfo) (action : MetaM α) : RequestM α := do
  let scope := fun (c : Core.Context) => { c with currNamespace := (writtenName target.name).getPrefix }
  match ← (runMeta file.env (withTheReader Core.Context scope action) (Elab.async.set {} false)).toBaseIO with
  | .ok (result, _) => return result
  | .error e => refuse "unsuitable" (toString e)

/-- Splits terms at their commas. Whatever else the text holds is an error, so it cannot become a command. -/
private def splitTerms (text : String) : MetaM (List String) := do
  let source := s!"[{text}]"
  let .ok stx := Parser.runParserCategory (← getEnv) `term source | throwError "{text} is not a Lean term"
  unless stx.isOfKind ``«term[_]» do throwError "{text} is not a Lean term"
  return stx[1].getSepArgs.toList.filterMap fun item => item.getRange?.map fun r =>
    toString { source.toRawSubstring with startPos := r.start, stopPos := r.stop }

private def witness (args : Json) : RequestM Json := do
  let file ← elaborate (← argument String args "source")
  let target ← file.target (← argument String args "theorem")
  let text ← argument String args "witness"
  file.beside target do (← questionOf target).attempt (← splitTerms text)

/-- Reads a statement of the form `P n` for a certificate. -/
private def subject (args : Json) : RequestM Json := do
  let file ← elaborate (← argument String args "source")
  let target ← file.target (← argument String args "theorem")
  file.beside target do
    let .app (.const predicate []) n := target.type.consumeMData | throwError "it is not of the form `IsPrime n`"
    unless ← isDefEq (← inferType n) (.const ``Nat []) do throwError "{n} is not a natural number"
    let .lit (.natVal n) ← ofExceptKernelException (Kernel.whnf (← getEnv) {} (mkNatAdd n (mkNatLit 0)))
      | throwError "{n} does not compute to a numeral"
    if n.log2 > 100000 then throwError "its number is too large"
    return Json.mkObj [("predicate", toString (writtenName predicate)), ("number", toString n)]

initialize
  register .worker "witness" witness
  register .worker "subject" subject

end Mcl
