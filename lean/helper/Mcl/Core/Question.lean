import Mcl.Core.Check

/-!
A question is a statement with holes: definitions whose values the prover chooses. Its own terms have
axioms there. So a proof answers it if the two hash alike once those definitions are read as axioms.
-/

open Lean
namespace Mcl

/-- Makes terms alike that differ only in their variables. -/
private partial def anonymized (e : Expr) : Expr :=
  e.replace fun | .bvar _ => some (.bvar 0) | _ => none

private def mentions (e : Expr) (n : Name) : Bool := (e.find? (·.isConstOf n)).isSome

/-- What a question sets against a hole: the other side of an equation, an equivalence or an extremum. -/
private unsafe def sidesAgainst (hole : Name) (e : Expr) : StateM (PtrSet Expr × Array Expr) Unit := do
  if (← get).1.contains e then return
  modify fun (seen, sides) => (seen.insert e, sides)
  if let .app (.app relation a) b := e then
    if [``Eq, ``Iff, `IsLeast, `IsGreatest].any relation.isAppOf && mentions a hole != mentions b hole then
      modify fun (seen, sides) => (seen, sides.push (if mentions a hole then b else a))
  match e with
  | .app f a | .lam _ f a _ | .forallE _ f a _ => sidesAgainst hole f; sidesAgainst hole a
  | .letE _ _ v b _ => sidesAgainst hole v; sidesAgainst hole b
  | _ => pure ()

/-- Whether a hole's value, or a definition that it uses, holds the very expression that was asked for. -/
private def Terms.repeats (t : Terms) (question : Expr) (hole : Name) : Bool :=
  let sides := (unsafe (sidesAgainst hole question).run (mkPtrSet, #[])).2.2.filter fun side =>
    side.int?.isNone && !side.isLit && !(constantsIn [side]).isEmpty && (!side.isConst || t.submitted.contains side.constName)
  let sides := sides.map anonymized
  let definitions : Lookup := fun n => t.submitted[n]?.filter (·.isDefinition)
  (reached definitions #[hole]).any fun info =>
    info.value?.any fun value => ((anonymized value).find? sides.contains).isSome

/-- Hashes the question that a theorem answers. It vouches for no proof: `check` does that, on the same terms. -/
private def question (args : Json) : RequestM Json := do
  let t ← loadTerms (← argument String args "terms")
  let target ← t.target args
  let holes ← (← argument (Array String) args "holes").filterMapM fun name => do
    let some info := t.resolve name.toName | return none
    unless info.isDefinition && t.submitted.contains info.name do
      refuse "statement_mismatch" s!"the answer {name} is not a definition of the file"
    return some info.name
  let roots := constantsIn [target.type]
  roots.forM (discard <| t.screen · fun _ => true)
  let hasher ← t.hasher (← t.admit roots)
  let find : Lookup := fun n => (hasher.find n).map fun info =>
    if holes.contains n then .axiomInfo { info.toConstantVal with isUnsafe := false } else info
  return Json.mkObj [("hash", ← statementHash { hasher with find } target.type), ("repeats", namesJson (holes.filter (t.repeats target.type)))]

initialize register .checker "question" question

end Mcl
