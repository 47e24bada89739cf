package snapshot

import (
	"fmt"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/check"
	"github.com/mathclaim/mcl/lean/kernel/internal/codec"
	"github.com/mathclaim/mcl/lean/kernel/internal/digest"
	"github.com/mathclaim/mcl/lean/kernel/internal/olean"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// A view is declarations that a kernel can hold at once: each name means one of them, or a trusted library's.
type view struct {
	code  *Code
	world *world
	// withProofs makes theorems available whole. Otherwise only their statements are.
	withProofs bool
	named      map[string]*Declaration
	met        map[*Declaration]bool

	// The rest is set by open.
	*speller
	decoder *codec.Decoder
	library *olean.Library
	decoded map[*Declaration]*term.Declaration
	imports *check.Imports
	hasher  *digest.Hasher
}

func (c *Code) newView(w *world, withProofs bool) *view {
	return &view{code: c, world: w, withProofs: withProofs, named: map[string]*Declaration{}, met: map[*Declaration]bool{}}
}

// add takes in linked declarations, with all that a kernel can read of them. If a name would
// then have two meanings it returns that name, and the view holds some of them.
func (v *view) add(declarations ...*Declaration) (clash string) {
	for _, d := range declarations {
		if v.met[d] {
			continue
		}
		if clash = v.hold(d); clash != "" {
			return clash
		}
		v.met[d] = true
	}
	return ""
}

func (v *view) hold(d *Declaration) (clash string) {
	for _, name := range d.constants {
		switch other := v.world.find(name); {
		case other != nil && other.trusted && (other == d || d.trusted && other.module == d.module || repeats(d, other)):
			return ""
		case d.trusted || other != nil && other.trusted:
			return name
		}
	}
	uses := d.uses[:d.public]
	if v.withProofs {
		uses = d.uses
	}
	if clash = v.add(uses...); clash != "" {
		return clash
	}
	for _, name := range d.constants {
		if other := v.named[name]; other != nil && other.face == d.face {
			return ""
		} else if other != nil {
			return name
		}
	}
	for _, name := range d.constants {
		v.named[name] = d
	}
	return ""
}

// kindAt is where the kind of a lone constant stands in its encoding.
const kindAt = 2

// encoding returns a declaration's bytes. A theorem without its proof is an axiom, whose encoding is the start of the theorem's.
func (c *Code) encoding(d *Declaration, withProof bool) (data []byte, err error) {
	if data = d.data; data == nil {
		data, err = object.LoadFile(c.store, d.file)
	}
	if err == nil && d.Kind == term.Theorem && !withProof {
		data = slices.Clone(data[:d.Head])
		data[kindAt] = byte(term.Axiom)
	}
	return data, err
}

// open readies the view for our kernel. From here on it may be given to another goroutine, if nothing more is added.
func (v *view) open() *view {
	s := term.NewStore()
	v.speller, v.decoder, v.decoded = newSpeller(s), codec.NewDecoder(s), map[*Declaration]*term.Declaration{}
	if v.world.closure != nil {
		v.library = v.world.closure.Library(s)
	}
	v.imports, v.hasher = check.NewImports(s, v), digest.New(s, v.lookUp, nil)
	return v
}

func (v *view) decode(d *Declaration, withProof bool) (*term.Declaration, error) {
	data, err := v.code.encoding(d, withProof)
	if err != nil {
		return nil, err
	}
	decoded, err := v.decoder.Decode(data)
	if err == nil && d.Kind == term.Theorem {
		decoded.Constants[0].Kind = term.Theorem
	}
	return decoded, err
}

// Find implements [term.Library]. All is taken on trust here: the checks on it are made in its own turn.
func (v *view) Find(name term.Name) (found *term.Declaration, trusted bool, err error) {
	d := v.named[v.spell(name)]
	if d == nil && v.library != nil {
		if found, trusted, err = v.library.Find(name); !trusted {
			found = nil
		}
	} else if found = v.decoded[d]; found == nil && d != nil {
		found, err = v.decode(d, false)
		v.decoded[d] = found
	}
	return found, true, err
}

// Proof implements [term.Library].
func (v *view) Proof(theorem term.Name) (term.Expr, error) {
	d := v.named[v.spell(theorem)]
	if d == nil {
		return v.library.Proof(theorem)
	} else if !v.withProofs {
		return term.None, fmt.Errorf("only the statement of %s is at hand", d.Name())
	}
	whole, err := v.decode(d, true)
	if err != nil {
		return term.None, err
	}
	return whole.Constants[0].Value, nil
}

func (v *view) lookUp(name term.Name) (*term.Declaration, error) {
	v.store.Lock()
	defer v.store.Unlock()
	d, _, err := v.Find(name)
	return d, err
}

func (v *view) nameOf(name string) term.Name { return v.store.NameOf(parse(name)) }

func (v *view) constant(name term.Name) (*term.Constant, error) {
	d, err := v.lookUp(name)
	if err != nil {
		return nil, err
	}
	if d != nil {
		if at := slices.IndexFunc(d.Constants, func(c term.Constant) bool { return c.Name == name }); at >= 0 {
			return &d.Constants[at], nil
		}
	}
	return nil, fmt.Errorf("%s is not declared", v.spell(name))
}

// maxReading is the number of terms after which the view for reading is replaced.
const maxReading = 8 << 20

// read returns an open view that holds some linked declarations. Statements share most
// of their definitions, so the last view serves for as long as no name clashes.
func (c *Code) read(w *world, declarations ...*Declaration) (*view, error) {
	if v := c.reading; v != nil && v.world == w && v.store.Len() < maxReading && v.add(declarations...) == "" {
		return v, c.err
	}
	c.reading = c.newView(w, false).open()
	if clash := c.reading.add(declarations...); clash != "" {
		return nil, fmt.Errorf("%s has two meanings", clash)
	}
	return c.reading, c.err
}

// readConstant returns a linked constant, without its proof, in a view that holds all that it can show.
func (c *Code) readConstant(of Constant) (*view, *term.Constant, error) {
	// Held by name, it would clash with an equal theorem's statement.
	if !of.trusted && (of.Kind == term.Theorem || of.Kind == term.Axiom) {
		v, err := c.read(of.module.world, of.uses[:of.public]...)
		if err != nil {
			return nil, nil, err
		}
		d, err := v.decode(of.Declaration, false)
		if err != nil {
			return nil, nil, err
		}
		return v, &d.Constants[0], nil
	}
	v, err := c.read(of.module.world, of.Declaration)
	if err != nil {
		return nil, nil, err
	}
	constant, err := v.constant(v.nameOf(of.Name))
	return v, constant, err
}
