package olean

import (
	"fmt"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A Library builds a closure's declarations in a store as they are asked for.
// It is a [term.Library], for one goroutine at a time.
type Library struct {
	closure *Closure
	store   *term.Store
	readers map[int32]*Reader
	found   map[Place]*term.Declaration
}

// Library returns a library that adds to s.
func (c *Closure) Library(s *term.Store) *Library {
	return &Library{closure: c, store: s, readers: map[int32]*Reader{}, found: map[Place]*term.Declaration{}}
}

func (l *Library) reader(at Place) *Reader {
	r := l.readers[at.module]
	if r == nil {
		r = l.closure.members[at.module].Reader(l.store)
		l.readers[at.module] = r
	}
	return r
}

// Trusted reports whether the constant is taken as it was built.
func (c *Closure) Trusted(at Place) bool { return c.members[at.module].trusted }

// Locate returns the place of the constant with that name, if there is one.
func (l *Library) Locate(name term.Name) (at Place, ok bool, err error) {
	if at, ok = l.closure.index[hashOf(l.store, name)]; !ok {
		return Place{}, false, nil
	}
	found, err := l.Name(at)
	return at, err == nil && found == name, err
}

// Name returns the name of the constant at a place.
func (l *Library) Name(at Place) (name term.Name, err error) {
	r := l.reader(at)
	err = r.guard(func() { name = r.nameOf(int(at.constant)) })
	return name, err
}

// Whole returns the declaration that has the constant at a place, with its proof if it is a theorem.
func (l *Library) Whole(at Place) (d *term.Declaration, err error) {
	r := l.reader(at)
	err = r.guard(func() { d = r.declaration(int(at.constant), true) })
	return d, err
}

// Find implements [term.Library]. A trusted theorem comes without its proof.
func (l *Library) Find(name term.Name) (d *term.Declaration, trusted bool, err error) {
	at, ok, err := l.Locate(name)
	if !ok {
		return nil, false, err
	}
	trusted = l.closure.Trusted(at)
	if d = l.found[at]; d != nil {
		return d, trusted, nil
	}
	r := l.reader(at)
	if err := r.guard(func() { d = r.declaration(int(at.constant), !trusted) }); err != nil {
		return nil, false, err
	}
	// A name has one meaning, so a block is found whole or not at all.
	places := make([]Place, len(d.Constants))
	for i, c := range d.Constants {
		if places[i] = l.closure.index[hashOf(l.store, c.Name)]; places[i].module != at.module {
			return nil, false, &Error{r.path, fmt.Sprintf("another module also declares %s", l.store.NameString(c.Name))}
		}
	}
	for _, place := range places {
		l.found[place] = d
	}
	return d, trusted, nil
}

// Proof implements [term.Library].
func (l *Library) Proof(theorem term.Name) (term.Expr, error) {
	at, ok, err := l.Locate(theorem)
	if err != nil {
		return term.None, err
	}
	if !ok {
		return term.None, fmt.Errorf("no module declares %s", l.store.NameString(theorem))
	}
	d, err := l.Whole(at)
	if err != nil {
		return term.None, err
	}
	return d.Constants[0].Value, nil
}
