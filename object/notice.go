package object

import "cmp"

// KindNotice is the kind of [Notice].
const KindNotice Kind = "notice"

// MaxNoticeBodies is the most bodies that one notice lists.
const MaxNoticeBodies = 10_000

// A Notice says that some bodies are absent on purpose, so that a reader can
// tell withheld from lost. It always travels, so it holds no prose.
type Notice struct {
	Ground    Withholding `json:"ground"`
	Bodies    []Mention   `json:"bodies"`
	Signature Signature   `json:"signature,omitempty"`
}

// A Withholding is why a body is withheld.
type Withholding string

// The grounds. A restricted body may still arrive from a copy that is allowed
// to hold it; one that was taken down is refused.
const (
	WithheldRestricted Withholding = "restricted"
	WithheldTakedown   Withholding = "takedown"
)

// Values lists the grounds.
func (Withholding) Values() []string { return valuesOf(WithheldRestricted, WithheldTakedown) }

func init() { register[Notice]() }

// Kind returns [KindNotice].
func (*Notice) Kind() Kind { return KindNotice }

func (n *Notice) signature() *Signature { return &n.Signature }

func (n *Notice) validate() error {
	return cmp.Or(
		checkEnum("ground", n.Ground),
		require(KindNotice, "list of bodies within the limit", len(n.Bodies) > 0 && len(n.Bodies) <= MaxNoticeBodies),
	)
}
