// Package snapshots finds, compares and drops the snapshots that a store has been checked at. It needs no Lean.
package snapshots

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// A Checkout is a recorded one, with its version.
type Checkout struct {
	Version object.Record
	*object.Checkout
}

// all lists a graph's checkouts, newest first.
func all(g object.Graph) (found []Checkout, err error) {
	for id, err := range g.Entities(object.KindCheckout) {
		var heads []object.Record
		if err == nil {
			heads, err = g.Heads(id)
		}
		if err != nil {
			return nil, err
		}
		if body, err := object.Load[*object.Checkout](g, heads[0].Body); err == nil && !heads[0].Retracted {
			found = append(found, Checkout{heads[0], body})
		}
	}
	slices.SortFunc(found, func(a, b Checkout) int {
		return cmp.Or(cmp.Compare(b.Version.Time, a.Version.Time), b.Version.Entity.Compare(a.Version.Entity))
	})
	return found, nil
}

// Current is the word for the current checkout.
const Current = "HEAD"

// minCommit is the shortest prefix that names a commit, as in git.
const minCommit = 4

// Find returns the checkout that a word names: the current one, that of a release, or the newest of a snapshot,
// a commit or a branch. Of one commit, a check with no uncommitted changes comes first.
func Find(s *work.Store, word string) (Checkout, bool, error) {
	view := s.View
	if tagged, _ := view.Named(word, object.KindRelease); len(tagged) > 0 {
		return ofRelease(s, word)
	}
	checkouts, err := all(view)
	if err != nil {
		return Checkout{}, false, err
	}
	head, err := view.Ref(refs.Head)
	isCommit := func(c Checkout) bool {
		return len(word) >= minCommit && strings.HasPrefix(c.At.Commit, strings.ToLower(word))
	}
	isObject := func(c object.CID) bool { return len(word) >= len(c.Short()) && strings.HasPrefix(c.String(), word) }
	for _, named := range []func(Checkout) bool{
		func(c Checkout) bool { return word == Current && slices.Contains(head, c.Version.CID) },
		func(c Checkout) bool { return isObject(c.Version.CID) || isObject(c.At.Snapshot.CID) },
		func(c Checkout) bool { return word != "" && c.At.Branch == word },
		func(c Checkout) bool { return isCommit(c) && !c.At.Dirty },
		isCommit,
	} {
		if at := slices.IndexFunc(checkouts, named); at >= 0 {
			return checkouts[at], true, err
		}
	}
	return Checkout{}, false, err
}

func ofRelease(s *work.Store, tag string) (c Checkout, found bool, err error) {
	sc, err := scope.OfRelease(s, tag, "")
	if err != nil {
		return c, false, err
	}
	heads, err := sc.Graph.Heads(object.CurrentCheckout)
	if len(heads) != 1 {
		return c, false, err
	}
	c.Version = heads[0]
	c.Checkout, err = object.CheckoutOf(sc.Graph)
	return c, true, err
}

// A Listed is one checkout in brief.
type Listed struct {
	object.Moment
	Time    object.Time `json:"time"`
	Current bool        `json:"current"`
	// Kept is false if only the claims' standing is here, and not the declarations.
	Kept bool `json:"kept"`
}

// A Listing is the snapshots that a store knows, newest first.
type Listing struct {
	Snapshots []Listed `json:"snapshots"`
}

// List lists each snapshot once.
func List(s *work.Store) (Listing, error) {
	out := Listing{[]Listed{}}
	checkouts, err := all(s.View)
	if err != nil {
		return out, err
	}
	current, err := object.CheckoutOf(s.View)
	seen := map[object.Moment]bool{}
	for _, c := range checkouts {
		if kept, _ := s.View.Has(c.At.Snapshot.CID); !seen[c.At] {
			seen[c.At], out.Snapshots = true, append(out.Snapshots, Listed{c.At, c.Version.Time, current != nil && current.At == c.At, kept})
		}
	}
	return out, err
}

// Switch makes an earlier or a fetched checkout the current one.
func Switch(s *work.Store, word string) (Listing, error) {
	c, found, err := Find(s, word)
	if err == nil && !found {
		err = object.Errorf(object.BadInput, object.CodeNotFound, "this store has no check of %q", word).
			WithRemedy("`mcl checkout` lists those that it has; to make one, build that commit and run `mcl check`")
	}
	if err != nil {
		return Listing{}, err
	}
	kept, _ := s.View.Has(c.At.Snapshot.CID)
	return Listing{[]Listed{{c.At, c.Version.Time, true, kept}}}, s.Write(func(w *work.Writer) error { return w.Tx.SetHead(c.Version.CID) })
}

// Adopt gives a store that has no current checkout the newest that it knows, of a main branch if there is one.
// Otherwise whatever any branch had ever proved would count in it.
func Adopt(s *work.Store) error {
	if current, err := s.View.Ref(refs.Head); len(current) > 0 || err != nil || s.DryRun {
		return err
	}
	checkouts, err := all(s.View)
	if err != nil || len(checkouts) == 0 {
		return err
	}
	at := max(slices.IndexFunc(checkouts, func(c Checkout) bool { return c.At.Branch == "main" || c.At.Branch == "master" }), 0)
	s.Notef("bound claims stand as of %s; `mcl checkout` lists the others", checkouts[at].At)
	return s.Workspace.Store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error { return tx.SetHead(checkouts[at].Version.CID) })
}

// asOf is a graph with another current checkout.
type asOf struct {
	object.Graph
	checkout object.Record
}

func (g asOf) Heads(id object.EntityID) ([]object.Record, error) {
	if id == object.CurrentCheckout {
		return []object.Record{g.checkout}, nil
	}
	return g.Graph.Heads(id)
}

// AsOf returns a graph whose bound claims stand as of that checkout.
func AsOf(g object.Graph, c Checkout) object.Graph { return asOf{g, c.Version} }
