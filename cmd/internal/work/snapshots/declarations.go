package snapshots

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// open reads a stored snapshot. It is nil if the store lacks it.
func open(ctx context.Context, s *work.Store, from object.Getter, stored object.CID) (*snapshot.Code, error) {
	body, err := object.Load[*object.Snapshot](from, stored)
	if object.HasCode(err, object.CodeMissingObject) || stored.IsZero() {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return judge.OpenStored(ctx, s, from, body.Modules)
}

// A Declaration is one of a snapshot, as it is shown.
type Declaration struct {
	Name   string        `json:"name"`
	CID    object.CID    `json:"cid"`
	Kind   string        `json:"kind"`
	Module string        `json:"module"`
	Place  string        `json:"place"`
	Doc    string        `json:"doc,omitempty"`
	At     object.Moment `json:"at"`
	Text   string        `json:"text"`
}

// split takes REV:NAME apart. A bare name is in the current snapshot, unless it is just what
// some entity or object is called. No agent is shown a snapshot, which holds restricted claims' statements too.
func split(s *work.Store, word string) (c Checkout, name string, isDeclaration bool, err error) {
	if named, err := s.View.Named(word); s.Agent || len(named) > 0 || err != nil {
		return c, "", false, err
	}
	if _, err := object.ParseCID(word); err == nil {
		return c, "", false, nil
	}
	revision, name, hasRevision := strings.Cut(word, ":")
	if !hasRevision {
		revision, name = Current, word
	}
	c, isDeclaration, err = Find(s, revision)
	return c, name, isDeclaration, err
}

// Named returns the declaration that a word names, or nil.
func Named(ctx context.Context, s *work.Store, word string) (*Declaration, error) {
	c, name, isDeclaration, err := split(s, word)
	if !isDeclaration || err != nil {
		return nil, err
	}
	code, err := open(ctx, s, s.View, c.At.Snapshot.CID)
	if code == nil {
		return nil, err
	}
	defer code.Close()
	found := code.Find(name)
	if len(found) == 0 {
		return nil, nil
	}
	if len(found) > 1 {
		s.Notef("%d modules declare %s; this is the one in %s", len(found), name, found[0].Module())
	}
	note, _ := code.Note(found[0])
	d := &Declaration{Name: found[0].Name, CID: found[0].File(), Kind: found[0].Keyword(), Module: found[0].Module(), Place: judge.Where(code, found[0]), Doc: note.Doc, At: c.At}
	d.Text, err = code.Print(ctx, found[0].Declaration, true)
	return d, err
}

// A Change is what one snapshot did to a declaration.
type Change struct {
	At   object.Moment `json:"at"`
	Time object.Time   `json:"time"`
	// What is added, removed, statement, definition or proof.
	What string     `json:"what"`
	CID  object.CID `json:"cid,omitzero"`
}

// whatChanged takes two declarations of one name, either of which may be nil. It is "" if they are the same.
func whatChanged(was, now *snapshot.Declaration) string {
	switch {
	case was == nil && now == nil || was != nil && now != nil && was.File() == now.File():
		return ""
	case was == nil:
		return "added"
	case now == nil:
		return "removed"
	case was.Keyword() == "theorem" && now.States(was):
		return "proof"
	case now.Keyword() == "theorem" || now.Keyword() == "axiom":
		return "statement"
	}
	return "definition"
}

// History lists the changes to a declaration, newest first, in the order in which this store's snapshots were checked.
func History(ctx context.Context, s *work.Store, word string) (changes []Change, err error) {
	_, name, isDeclaration, err := split(s, word)
	if !isDeclaration || err != nil {
		return nil, err
	}
	checkouts, err := all(s.View)
	if err != nil {
		return nil, err
	}
	// Most modules are in many snapshots.
	inModule := map[object.CID]*snapshot.Declaration{}
	var was *snapshot.Declaration
	for _, c := range slices.Backward(checkouts) {
		body, err := object.Load[*object.Snapshot](s.View, c.At.Snapshot.CID)
		if err != nil {
			continue // It was dropped, or is another store's.
		}
		var now *snapshot.Declaration
		for _, m := range body.Modules {
			if _, read := inModule[m.Module]; !read {
				code, err := judge.OpenStored(ctx, s, s.View, []object.SnapshotModule{m})
				if err != nil {
					return nil, err
				}
				inModule[m.Module] = append(code.Find(name), snapshot.Constant{})[0].Declaration
				code.Close()
			}
			now = cmp.Or(now, inModule[m.Module])
		}
		if change := (Change{At: c.At, Time: c.Version.Time, What: whatChanged(was, now)}); change.What != "" {
			if now != nil {
				change.CID = now.File()
			}
			changes = append(changes, change)
		}
		was = now
	}
	slices.Reverse(changes)
	return changes, nil
}

// NoteOn returns the docstring and the place of a declaration in the current snapshot. Both are "" if that is not at hand.
func NoteOn(ctx context.Context, s *work.Store, module, name string) (doc, place string) {
	checkout, _ := object.CheckoutOf(s.View)
	if checkout == nil || s.Agent {
		return "", ""
	}
	body, err := object.Load[*object.Snapshot](s.View, checkout.At.Snapshot.CID)
	if err != nil {
		return "", ""
	}
	// It may have moved since its statement was read.
	for _, modules := range [][]object.SnapshotModule{
		slices.DeleteFunc(slices.Clone(body.Modules), func(m object.SnapshotModule) bool { return m.Name != snapshot.Canonical(module) }), body.Modules,
	} {
		code, err := judge.OpenStored(ctx, s, s.View, modules)
		if err != nil {
			break
		}
		defer code.Close()
		if found := code.Find(name); len(found) == 1 {
			note, _ := code.Note(found[0])
			return note.Doc, judge.Where(code, found[0])
		}
	}
	return "", ""
}
