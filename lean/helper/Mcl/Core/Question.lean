import Lean.Util.FindExpr
import Lean.Util.ReplaceExpr
import Mcl.Core.Check

/-!
A question is a statement with holes: definitions whose values the prover chooses. Its own terms have
axioms there. So a proof answers it if the two hash alike once those definitions are read as axioms.
-/

open Lean
namespace Mcl

/-- Makes terms alike that differ only in their variables. -/
private def anonymized (e : Expr) : Expr :=
  e.replace fun | .bvar _ => some (.bvar 0) | _ => none

private def mentions (e : Expr) (n : Name) : Bool := (e.find? (·.isConstOf n)).isSome

/-- What a question sets against a hole: the other side of an equation, an equivalence or an extremum. -/
private def sideAgainst? (hole : Name) : Expr → Option Expr
  | .app (.app relation a) b => do
    guard ([``Eq, ``Iff, `IsLeast, `IsGreatest].any relation.isAppOf && mentions a hole != mentions b hole)
    if mentions a hole then b else a
  | _ => none

/-- Whether a hole's value, or a definition that it uses, holds the very expression that was asked for. -/
private def Terms.repeats (t : Terms) (question : Expr) (hole : Name) : Bool :=
  let isPlain (side : Expr) := side.int?.isSome || (constantsIn [side]).isEmpty || side.isConst && !t.submitted.contains side.constName!
  let definitions : Lookup := fun n => t.submitted[n]?.filter (·.isDefinition)
  let values := (reached definitions #[hole]).filterMap (·.value?.map anonymized)
  Option.isSome <| question.find? fun e => (sideAgainst? hole e).any fun side =>
    !isPlain side && values.any (anonymized side).occurs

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
