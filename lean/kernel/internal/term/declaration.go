package term

// A Declaration is one constant, or one block of inductive types: first its
// types, then their constructors in order, then the recursors in any order.
// It has at least one constant. Each quotient primitive is a declaration.
type Declaration struct {
	Constants []Constant
}

// Name is the name of the first constant, by which the declaration is known.
func (d *Declaration) Name() Name { return d.Constants[0].Name }

// A ConstantKind says how a constant was declared.
type ConstantKind uint8

// The kinds of constant.
const (
	Axiom ConstantKind = iota + 1
	Definition
	Theorem
	Opaque
	Quotient
	Inductive
	Constructor
	Recursor
)

// Safety says whether a constant is part of the logic.
type Safety uint8

// Only a definition can be Partial.
const (
	Safe Safety = iota
	Unsafe
	Partial
)

// A Hint says which of two definitions to unfold first: the greater. It has no
// logical meaning.
type Hint int64

// Between these two lie the hints that [Regular] returns.
const (
	HintOpaque Hint = 0
	HintAbbrev Hint = 1<<32 + 1
)

// Regular returns the hint of an ordinary definition of this height.
func Regular(height uint32) Hint { return Hint(height) + 1 }

// Height returns the height of a hint, and whether it is a regular one.
func (h Hint) Height() (uint32, bool) { return uint32(h - 1), h != HintOpaque && h != HintAbbrev }

// A QuotKind says which of the quotient primitives a constant claims to be.
type QuotKind uint8

// The quotient primitives, numbered as in Lean.
const (
	QuotType QuotKind = iota
	QuotMk
	QuotLift
	QuotInd
)

// A Constant is what Lean's ConstantInfo claims. Fields that its kind lacks
// are zero.
type Constant struct {
	Name        Name
	Kind        ConstantKind
	Safety      Safety
	LevelParams []Name
	Type        Expr
	Value       Expr   // Definition, Theorem, Opaque
	Hint        Hint   // Definition
	All         []Name // the mutual block of a Definition, Theorem, Opaque, Inductive or Recursor

	NumParams  uint32 // Inductive, Constructor, Recursor
	NumIndices uint32 // Inductive, Recursor

	Ctors       []Name // Inductive
	NumNested   uint32 // Inductive
	IsRec       bool   // Inductive
	IsReflexive bool   // Inductive

	Quot QuotKind // Quotient

	Induct    Name   // Constructor: its type
	Index     uint32 // Constructor: its place among its type's
	NumFields uint32 // Constructor

	NumMotives uint32 // Recursor
	NumMinors  uint32 // Recursor
	K          bool   // Recursor
	Rules      []Rule // Recursor
}

// A Rule says what a recursor does with one constructor.
type Rule struct {
	Ctor      Name
	NumFields uint32
	RHS       Expr
}

// A Library supplies the constants that a checker was not given. Its methods
// build their terms in the checker's store, and are called with that store's
// lock held, so one at a time. An error leaves a check undecided.
type Library interface {
	// Find returns the declaration that declares name, or nil if none does.
	// A trusted one is believed, and what it cites is loaded only if a check
	// reads it. Any other is checked first, once, after all that it cites.
	//
	// Find is also asked for each name that is about to be declared, since no
	// name of the library may be declared again.
	Find(name Name) (d *Declaration, trusted bool, err error)

	// Proof returns the value of a trusted theorem that Find gave with the
	// value None. It is called only if a check must unfold that theorem.
	Proof(theorem Name) (Expr, error)
}
