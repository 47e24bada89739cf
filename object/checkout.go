package object

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// The kinds of [Checkout] and [CheckoutPage].
const (
	KindCheckout     Kind = "checkout"
	KindCheckoutPage Kind = "checkout_page"
)

func init() {
	register[Checkout]()
	register[CheckoutPage]()
}

// A Checkout says what each bound claim meant in one snapshot, and which terms would prove it there. It has
// no authority: it can only narrow which signed results count, and name authors, as any version does. It holds no prose, and travels without its snapshot.
type Checkout struct {
	At Moment `json:"at"`
	// Pages divide the bindings by their keys, so that one is found without reading the rest.
	Pages []CID `json:"pages,omitempty"`
	// Repository is the web address of the project's git repository, and Folder the project's place in it.
	Repository string `json:"repository,omitempty"`
	Folder     string `json:"folder,omitempty"`
	// Progress tells of the checked commits that led here, oldest first. No status reads it.
	Progress []Tally `json:"progress,omitempty"`
}

// A Tally counts the bound declarations that one commit had, and those of them that the kernel accepted.
type Tally struct {
	Commit string `json:"commit"`
	// Date is the commit's own.
	Date   string `json:"date,omitempty"`
	Stated int    `json:"stated"`
	Proved int    `json:"proved"`
}

// A Moment names a snapshot as people know it.
type Moment struct {
	Snapshot Mention `json:"snapshot"`
	Commit   string  `json:"commit,omitempty"`
	Dirty    bool    `json:"dirty,omitempty"`
	Branch   string  `json:"branch,omitempty"`
}

func (m Moment) String() string {
	switch {
	case m.Commit == "":
		return "snapshot " + m.Snapshot.Short()
	case m.Dirty:
		return "commit " + m.Commit[:min(len(m.Commit), 12)] + " with uncommitted changes"
	}
	return "commit " + m.Commit[:min(len(m.Commit), 12)]
}

// Kind returns [KindCheckout].
func (*Checkout) Kind() Kind { return KindCheckout }

// CurrentCheckout is no entity's ID. As its head a [Graph] gives the checkout
// that its statuses are as of: a store's own, or the one that a release holds.
var CurrentCheckout = DeriveEntityID(KindCheckout, "current")

// A CheckoutPage is part of a [Checkout].
type CheckoutPage struct {
	Bindings []Bound `json:"bindings"`
}

// Kind returns [KindCheckoutPage].
func (*CheckoutPage) Kind() Kind { return KindCheckoutPage }

// A Bound is what a snapshot has for one binding, or for a declaration that a concept names. That has no reading and no terms.
type Bound struct {
	Key []byte `json:"key"`
	// Reading is the version of a formalization that holds the statement there, or the last that could be read.
	Reading Mention `json:"reading,omitzero"`
	// Terms are those of its proof there. If there are none, Reason is the code of why not.
	Terms  Mention `json:"terms,omitzero"`
	Reason string  `json:"reason,omitempty"`
	// LastHeld is set if it has no proof there, and had one at an earlier check.
	LastHeld *Moment `json:"last_held,omitempty"`
	// Inherited means that the hole is in something that it uses, and not in its own proof.
	Inherited bool `json:"inherited,omitempty"`
	// Hole names the sorry or the axiom that was found in its way. It is left out for a restricted binding.
	Hole string `json:"hole,omitempty"`
	// Place is its file and line, if it is the project's own.
	Place string `json:"place,omitempty"`
	// InGit means that the statement's authors are Authors, who made the commits behind it, and not whoever recorded it.
	InGit   bool     `json:"in_git,omitempty"`
	Authors []string `json:"authors,omitempty"`
}

// BoundKey identifies a binding as it is written, so that binding its claim anew leaves it unchecked.
func BoundKey(binding EntityID, body *Formalization) []byte {
	sum := sha256.Sum256(slices.Concat(binding[:], []byte(body.Module+"\x00"+body.Theorem+"\x00"+body.StatementHash)))
	return sum[:16]
}

// IsReading reports whether a version is a reading: a statement that a check found for
// a binding. It is about the claim and the binding, and is no edit of either.
func (v *Version) IsReading() bool { return v.Of == KindFormalization && len(v.About) > 1 }

const boundPerPage = 64

func pageOf(key []byte, pages int) int { return int(binary.BigEndian.Uint32(key) % uint32(pages)) }

// SetBindings stores the pages. Their number changes seldom, so one changed binding makes one new page.
func (c *Checkout) SetBindings(to Putter, bindings []Bound) error {
	count := min(len(bindings), 1)
	for count*boundPerPage < len(bindings) {
		count *= 2
	}
	pages := make([]CheckoutPage, count)
	for _, bound := range slices.SortedFunc(slices.Values(bindings), func(a, b Bound) int { return bytes.Compare(a.Key, b.Key) }) {
		page := &pages[pageOf(bound.Key, count)]
		page.Bindings = append(page.Bindings, bound)
	}
	c.Pages = nil
	for i := range pages {
		saved, err := Save(to, &pages[i])
		if err != nil {
			return err
		}
		c.Pages = append(c.Pages, saved)
	}
	return nil
}

// Find returns what the checkout has under a [BoundKey]. It has nothing on a page that is withheld.
func (c *Checkout) Find(from Getter, key []byte) (bound Bound, found bool, err error) {
	if len(c.Pages) == 0 {
		return Bound{}, false, nil
	}
	page, err := Load[*CheckoutPage](from, c.Pages[pageOf(key, len(c.Pages))])
	if HasCode(err, CodeMissingObject) {
		return Bound{}, false, nil
	} else if err != nil {
		return Bound{}, false, err
	}
	if at := slices.IndexFunc(page.Bindings, func(b Bound) bool { return bytes.Equal(b.Key, key) }); at >= 0 {
		return page.Bindings[at], true, nil
	}
	return Bound{}, false, nil
}

// CheckoutOf returns a graph's current checkout, or nil if it has none. One that is withheld is empty, so that nothing counts by it.
func CheckoutOf(g Graph) (*Checkout, error) {
	heads, err := g.Heads(CurrentCheckout)
	if err != nil || len(heads) == 0 {
		return nil, err
	}
	checkout, err := Load[*Checkout](g, heads[0].Body)
	if HasCode(err, CodeMissingObject) || len(heads) > 1 {
		return &Checkout{}, nil
	}
	return checkout, err
}
