package snapshot

import (
	"bytes"
	"encoding/gob"
	"slices"

	"github.com/zeebo/blake3"

	"github.com/mathclaim/mcl/lean/kernel/internal/codec"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

type sum = [32]byte

// An outline is all that linking needs of a declaration, so that its terms are read only for a kernel.
type outline struct {
	file object.CID
	// data is its encoding, if that has been read anyway.
	data []byte
	facts
	constants []string
	// stated is what a user of the declaration can read, and proof what else a theorem cites.
	// implied stands behind literals; a Lean of another version may lack some of it.
	stated, proof, implied, impliedInProof []string
}

type facts struct {
	Kind   term.ConstantKind
	Unsafe bool
	// Size is that of its encoding, in which a theorem's statement ends at Head.
	Size, Head int
	// Shape digests all but binders' names and a theorem's proof.
	Shape sum
	// Wanted marks what `proof_wanted` leaves in place of a theorem.
	Wanted bool
	// Proposes marks what defines a proposition or a predicate.
	Proposes bool
}

// An outliner outlines the declarations of one store.
type outliner struct {
	*speller
	exact, anonymous *codec.Encoder
	decoder          *codec.Decoder
	walker           *term.Walker
	scratch          []byte
}

func newOutliner(s *term.Store) *outliner {
	o := &outliner{speller: newSpeller(s), exact: codec.NewEncoder(s), anonymous: codec.NewEncoder(s), decoder: codec.NewDecoder(s), walker: term.NewWalker(s)}
	o.anonymous.Anonymous = true
	return o
}

// encode outlines a declaration that has no encoding yet, and stores that.
func (o *outliner) encode(to object.Putter, d *term.Declaration) (*outline, error) {
	var err error
	if o.scratch, err = o.exact.Append(o.scratch[:0], d); err != nil {
		return nil, err
	}
	data := slices.Clone(o.scratch)
	file, err := object.SaveFile(to, data)
	if err != nil {
		return nil, err
	}
	return o.outline(file, data, d)
}

func (o *outliner) decode(file object.CID, data []byte) (*outline, error) {
	d, err := o.decoder.Decode(data)
	if err != nil {
		return nil, err
	}
	return o.outline(file, data, d)
}

func (o *outliner) outline(file object.CID, data []byte, d *term.Declaration) (_ *outline, err error) {
	first := d.Constants[0]
	out := &outline{file: file, data: data, facts: facts{Kind: first.Kind, Size: len(data), Head: len(data)}}
	for _, c := range d.Constants {
		out.constants, out.Unsafe = append(out.constants, o.spell(c.Name)), out.Unsafe || c.Safety != term.Safe
	}
	out.Wanted = first.Kind == term.Definition && wantedIn(o.store, first.Type) != term.None
	result := resultOf(o.store, first.Type)
	out.Proposes = result.Kind() == term.Sort && result.Level() == term.Zero
	public := d
	if first.Kind == term.Theorem {
		public = asAxiom(first)
		if o.scratch, err = o.exact.Append(o.scratch[:0], public); err != nil {
			return nil, err
		}
		out.Head = len(o.scratch)
		out.proof, out.impliedInProof = o.cites(o.walker.Exprs(first.Value))
	}
	out.stated, out.implied = o.cites(o.walker.Declaration(public))
	switch first.Kind {
	case term.Inductive:
		out.stated = slices.DeleteFunc(out.stated, func(name string) bool { return slices.Contains(out.constants, name) })
	case term.Quotient:
		out.implied = append(out.implied, "Eq")
	}
	out.proof = slices.DeleteFunc(out.proof, func(name string) bool {
		_, isStated := slices.BinarySearch(out.stated, name)
		return isStated
	})
	o.scratch, err = o.anonymous.Append(append(o.scratch[:0], byte(first.Kind)), public)
	out.Shape = blake3.Sum256(o.scratch)
	return out, err
}

func asAxiom(c term.Constant) *term.Declaration {
	return &term.Declaration{Constants: []term.Constant{{Kind: term.Axiom, Name: c.Name, LevelParams: c.LevelParams, Type: c.Type}}}
}

func (o *outliner) cites(found term.Mentions) (named, implied []string) {
	named = each(found.Constants, o.spell)
	slices.Sort(named)
	if found.StrLit {
		implied = []string{"Nat", "Char", "Char.ofNat", "List", "String", "String.ofList"}
	} else if found.NatLit {
		implied = []string{"Nat"}
	}
	return named, implied
}

func resultOf(s *term.Store, typ term.Expr) *term.Node {
	n := s.Node(typ)
	for n.Kind() == term.Pi {
		n = s.Node(n.Body())
	}
	return n
}

// wantedIn returns P for a type that ends in `ProofWanted P`, and otherwise none.
func wantedIn(s *term.Store, typ term.Expr) term.Expr {
	n := resultOf(s, typ)
	if n.Kind() == term.App {
		if fn := s.Node(n.Fn()); fn.Kind() == term.Const && s.NamePart(fn.Name()) == (term.NamePart{Str: "ProofWanted"}) {
			return n.Arg()
		}
	}
	return term.None
}

// packedOutlines are a module's outlines in the cache, with each name spelt once.
type packedOutlines struct {
	Names []string
	Facts []facts
	// Lists holds five lists for each declaration: a length, then offsets into Names.
	Lists []uint32
}

func (o *outline) lists() [5]*[]string {
	return [...]*[]string{&o.constants, &o.stated, &o.proof, &o.implied, &o.impliedInProof}
}

// AboutModules starts the key of whatever a [Store] remembers that is true only while some module is stored whole.
const AboutModules = "modules: "

func outlinesKey(module object.CID) []byte {
	return module.Append([]byte(AboutModules + "outlines 2 "))
}

func packOutlines(outlines []*outline) []byte {
	var packed packedOutlines
	offsets := map[string]uint32{}
	for _, o := range outlines {
		packed.Facts = append(packed.Facts, o.facts)
		for _, list := range o.lists() {
			packed.Lists = append(packed.Lists, uint32(len(*list)))
			for _, name := range *list {
				offset, known := offsets[name]
				if !known {
					offset = uint32(len(packed.Names))
					offsets[name], packed.Names = offset, append(packed.Names, name)
				}
				packed.Lists = append(packed.Lists, offset)
			}
		}
	}
	var out bytes.Buffer
	_ = gob.NewEncoder(&out).Encode(packed) // Texts and numbers always encode.
	return out.Bytes()
}

func unpackOutlines(data []byte, files []object.CID) ([]*outline, bool) {
	var packed packedOutlines
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&packed) != nil || len(packed.Facts) != len(files) {
		return nil, false
	}
	outlines := make([]*outline, len(files))
	for i, file := range files {
		outlines[i] = &outline{file: file, facts: packed.Facts[i]}
		for _, list := range outlines[i].lists() {
			offsets := packed.Lists[1:][:packed.Lists[0]]
			*list, packed.Lists = each(offsets, func(at uint32) string { return packed.Names[at] }), packed.Lists[1+len(offsets):]
		}
	}
	return outlines, true
}
