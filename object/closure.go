package object

// KindClosure is the kind of [Closure].
const KindClosure Kind = "closure"

func init() { register[Closure]() }

// A Closure holds some terms again, with all that they reach in libraries, so
// that a bare toolchain can check them. Its version is about their claim. It
// needs no authority: the checker compares what it proves with the statement hash.
type Closure struct {
	Terms Mention `json:"terms"`
	Whole CID     `json:"whole"`
}

// ClosureID returns the entity ID of the closure of a claim's terms.
func ClosureID(claim EntityID, terms CID) EntityID {
	return DeriveEntityID(KindClosure, claim.String(), terms.String())
}

// Kind returns [KindClosure].
func (*Closure) Kind() Kind { return KindClosure }

func (c *Closure) validate() error {
	return require(KindClosure, "terms", !c.Terms.IsZero() && !c.Whole.IsZero())
}
