import Mcl.Core.Check

/-!
Puts the stored terms of lemmas where a proof's terms have only their statements. The result holds
all that it uses and is checked like any other terms, so a mistake here can only lose a proof.
-/

open Lean
namespace Mcl

private structure Lemma where
  terms : String
  name : String
  /-- The axiom that is to stand for it, if it has no proof yet. -/
  assumed : Option String
  deriving FromJson

private abbrev Constants := Std.HashMap Name ConstantInfo

private structure Pairing where
  /-- For a lemma's constant, its name among the proof's. -/
  names : Std.HashMap Name Name := {}
  seen : Std.HashSet (Expr × Expr) := {}

/-- Walks a lemma's statement beside the proof's copy of it. It throws the constant in which they differ. -/
private abbrev PairM := ReaderT (Constants × Terms) (StateT Pairing (Except Name))

private def members (find : Lookup) (head : ConstantInfo) : List ConstantInfo := Id.run do
  let .inductInfo v := head | return [head]
  let types := blockTypes find v
  return types.map .inductInfo ++ (blockConstructors find types).map .ctorInfo ++ (blockRecursors find v).map .recInfo

mutual

private partial def pairTerms (within : Name) (a b : Expr) : PairM Unit := do
  if (← get).seen.contains (a, b) then return
  modify fun s => { s with seen := s.seen.insert (a, b) }
  match a, b with
  | .const n _, .const m _ => pairNames within n m
  | .app f x, .app g y | .lam _ f x _, .lam _ g y _ | .forallE _ f x _, .forallE _ g y _ => pairTerms within f g; pairTerms within x y
  | .letE _ t v x _, .letE _ u w y _ => pairTerms within t u; pairTerms within v w; pairTerms within x y
  | .proj s i x, .proj t k y => if i == k then pairNames within s t; pairTerms within x y else throw within
  | .sort l, .sort k => unless l == k || l.hasParam && k.hasParam do throw within
  | _, _ => unless a == b do throw within

private partial def pairNames (within n m : Name) : PairM Unit := do
  let (stored, t) ← read
  let (some theirs, some ours) := (stored[n]? <|> t.host.imported n, t.find m) | throw within
  if theirs.isTheorem && ours.isTheorem then return
  let paired := (← get).names[n]?
  if let some known := (if stored.contains n then paired else some n) then
    unless known == m do throw within
    return
  let block (find : Lookup) (info : ConstantInfo) := members find ((find (blockHead find info)).getD info)
  let (left, right) := (block (stored[·]?) theirs, block t.find ours)
  unless left.length == right.length do throw n
  for a in left, b in right do
    modify fun s => { s with names := s.names.insert a.name b.name }
  unless (← get).names[n]? == some m do throw within
  for a in left, b in right do
    pairTerms n a.type b.type
    match a, b with
    | .defnInfo a, .defnInfo b => pairTerms n a.value b.value
    | .opaqueInfo a, .opaqueInfo b => pairTerms n a.value b.value
    | .inductInfo _, .inductInfo _ | .ctorInfo _, .ctorInfo _ | .recInfo _, .recInfo _ | .axiomInfo _, .axiomInfo _ => pure ()
    | _, _ => throw n

end

private partial def renameIn (to : Name → Name) (e : Expr) : Expr := e.replace fun
  | .const n levels => some (.const (to n) levels)
  | .proj s i b => if to s == s then none else some (.proj (to s) i (renameIn to b))
  | _ => none

private def rename (to : Name → Name) (info : ConstantInfo) : ConstantInfo :=
  let head : ConstantVal := { info.toConstantVal with name := to info.name, type := renameIn to info.type }
  match info with
  | .axiomInfo v => .axiomInfo { v with toConstantVal := head }
  | .defnInfo v => .defnInfo { v with toConstantVal := head, value := renameIn to v.value, all := [head.name] }
  | .thmInfo v => .thmInfo { toConstantVal := head, value := renameIn to v.value }
  | .opaqueInfo v => .opaqueInfo { v with toConstantVal := head, value := renameIn to v.value, all := [head.name] }
  | .inductInfo v => .inductInfo { v with toConstantVal := head, all := v.all.map to, ctors := v.ctors.map to }
  | .ctorInfo v => .ctorInfo { v with toConstantVal := head, induct := to v.induct }
  | .recInfo v =>
    let rules := v.rules.map fun r => { r with ctor := to r.ctor, rhs := renameIn to r.rhs }
    .recInfo { v with toConstantVal := head, all := v.all.map to, rules }
  | .quotInfo _ => info

/-- A name under a tag for its content. Helpers of one name then never clash, and one that comes by two ways is there once. -/
private def hide (tag : UInt64) (n : Name) : Name :=
  let parts := ((privateToUserName? n).getD n).components
  (if parts.head? == some `_lemma then parts.drop 2 else parts).foldl Name.appendCore (.str `_lemma s!"h{tag}")

/-- Adds what `root` reaches in a lemma's terms, and returns the name that `root` then has. -/
private def adopt (t : Terms) (stored : Constants) (root : Name) (paired : Pairing) : Except Name (Constants × Name) := do
  let heads := reached (stored[·]?) #[root]
  -- Policy knows an axiom by its name and by what it states, so those names stay.
  let kept := reached (withoutProofs (stored[·]?)) ((heads.filter (· matches .axiomInfo _)).map (·.name))
    |>.map (·.name) |>.filter fun n => !stored[n]?.any (·.isTheorem)
  let (_, paired) ← ((kept.filter fun n => (t.find n).isSome && !paired.names.contains n).forM fun n => pairNames n n n) (stored, t) paired
  let mut names := paired.names
  let mut all := t.submitted
  for head in heads do
    if names.contains head.name || kept.contains head.name && (t.find head.name).isSome then continue
    let block := members (stored[·]?) head
    let before := names
    let tag := block.foldl (init := hash head.levelParams) fun tag info =>
      (info.type :: (info.value? (allowOpaque := true)).toList).foldl (fun tag e => mixHash tag (renameIn (fun n => before.getD n n) e).hash) tag
    unless kept.contains head.name do
      names := block.foldl (fun names info => names.insert info.name (hide tag info.name)) names
    let after := names
    all := block.foldl (fun all info => let info := rename (fun n => after.getD n n) info; all.insertIfNew info.name info) all
  return (all, names.getD root root)

private def isOnlySorry : Expr → Bool
  | .lam _ _ body _ => isOnlySorry body
  | e => e.isAppOf ``sorryAx

private def link (args : Json) : RequestM Json := do
  let mut t ← loadTerms (← argument String args "terms")
  let target ← t.target args
  let lemmas ← (← argument (Array Lemma) args "lemmas").mapM fun l => do
    let stored ← IO.ofExcept (readTerms l.terms)
    let some root := stored[l.name.toName]? <|> stored[asPrivate l.name.toName]? <|> t.host.imported l.name.toName
      | refuse "unavailable" s!"the stored terms of {l.name} do not declare it"
    return (l, stored, root)
  let mut cited : Array Nat := #[]
  for info in reached (t.submitted[·]?) #[target.name] do
    let .thmInfo wanted := info | continue
    if wanted.name == target.name || !isOnlySorry wanted.value then continue
    let tries := lemmas.zipIdx.map fun ((l, stored, root), i) => (l, stored, root, i, pairTerms root.name root.type wanted.type (stored, t) {})
    let fits := tries.filterMap fun (l, stored, root, i, result) => result.toOption.map fun (_, paired) => (l, stored, root, i, paired)
    let differs (name part : Name) : RequestM Unit :=
      refuse "sorry" s!"{writtenName wanted.name} is not the stored lemma {writtenName name}: this file has another {writtenName part}"
    let some (l, stored, root, i, paired) := fits.find? (·.1.assumed.isNone) <|> fits[0]? | do
      for (_, _, root, _, result) in tries do
        if let .error part := result then
          if (writtenName root.name).isSuffixOf wanted.name || part != root.name then differs root.name part
    let mut proof := Name.anonymous
    if let some name := l.assumed then
      proof := name.toName
      t := { t with submitted := t.submitted.insertIfNew proof (.axiomInfo { wanted.toConstantVal with name := proof, isUnsafe := false }) }
    else
      match adopt t stored root.name paired with
      | .ok (submitted, name) => t := { t with submitted }; proof := name
      | .error part => differs root.name part
    t := { t with submitted := t.submitted.insert wanted.name (.thmInfo { wanted with value := .const proof (wanted.levelParams.map .param) }) }
    cited := cited.push i
  let linked := t
  let terms ← linked.write ((← argument (Array String) args "imports").map String.toName) (linked.submitted[·]?) #[target.name]
  return Json.mkObj [("terms", terms), ("cited", toJson cited)]

initialize register .checker "link" link

end Mcl
