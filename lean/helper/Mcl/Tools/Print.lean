import Lean.Elab.SyntheticMVars
import Lean.PrettyPrinter

/-!
Prints a term so that Lean reads the text back as that term. Ordinary notation leaves out implicit
arguments, universes and the types of numerals, and so can show two propositions alike.
-/

open Lean Elab Meta
namespace Mcl

/-- The printer's switches to try in turn. The last two show every argument. -/
def detailLevels : List (List Name) :=
  [[], [`pp.numericTypes], [`pp.universes], [`pp.analyze], [`pp.explicit, `pp.universes], [`pp.all, `pp.privateNames]]

/-- Whether `text` alone determines `e`. Only proofs may be left out of it, since any two are equal. -/
def readsAs (text : String) (e : Expr) (type : Option Expr := none) : MetaM Bool :=
  let same := withoutModifyingState <| Term.TermElabM.run' <| Term.withLevelNames (collectLevelParams {} e).params.toList do
    let stx ← ofExcept (Parser.runParserCategory (← getEnv) `term text)
    let read ← withOptions (·.setBool `checkBinderAnnotations false) (Term.elabTermAndSynthesize stx type)
    -- Whatever the text leaves open, unification would fill in from `e`.
    let open' ← (← getMVars read).filterM fun m => return !(← isProof (.mvar m))
    if !open'.isEmpty || read.hasLevelMVar then return false
    withTransparency .instances (isDefEq read e)
  withCurrHeartbeats (tryCatchRuntimeEx same fun _ => pure false)

/-- Prints `e`, which `shown` is with any hints to the printer, in the least detail that reads back. -/
def printFaithfully (e : Expr) (shown := e) (type : Option Expr := none) (levels := detailLevels) : MetaM (Option Format) :=
  levels.findSomeM? fun switches => withOptions (switches.foldl (·.setBool · true)) do
    let text ← withCurrHeartbeats (ppExpr shown)
    return if ← readsAs (text.pretty 96) e type then some text else none

end Mcl
