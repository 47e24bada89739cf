package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/codec"
	"github.com/mathclaim/mcl/lean/kernel/internal/ndjson"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// SaveTerms stores the NDJSON of a submitted file as a module.
func SaveTerms(to object.Putter, terms []byte) (object.CID, error) {
	outlines, imports, err := saveDeclarations(to, terms)
	if err != nil {
		return object.CID{}, err
	}
	return saveModule(to, term.Submission, imports, outlines)
}

func saveDeclarations(to object.Putter, terms []byte) (outlines []*outline, imports []string, err error) {
	s := term.NewStore()
	r, o := ndjson.NewReader(bytes.NewReader(terms), s), newOutliner(s)
	meta, err := r.Meta()
	for err == nil {
		var d *term.Declaration
		var saved *outline
		if d, err = r.Next(); err == nil {
			saved, err = o.encode(to, d)
			outlines = append(outlines, saved)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, nil, err
	}
	return outlines, meta.Imports, nil
}

// IsModule tells terms that are a module from those of format 1, which are a file of NDJSON.
func IsModule(from object.Getter, terms object.CID) bool {
	if terms.Codec() != object.DagCBOR {
		return false
	}
	data, err := from.Get(terms)
	return err == nil && object.KindOf(object.Block{CID: terms, Data: data}) == object.KindModule
}

// Files returns the declarations of a module and of those that it includes.
func Files(from object.Getter, module object.CID) (*object.Module, []object.CID, error) {
	body, err := object.Load[*object.Module](from, module)
	if err != nil {
		return nil, nil, err
	}
	files := slices.Clone(body.Declarations)
	for _, included := range body.Includes {
		part, err := object.Load[*object.Module](from, included)
		if err != nil {
			return nil, nil, err
		}
		if files = append(files, part.Declarations...); len(files) > maxFiles {
			return nil, nil, tooLarge(module)
		}
	}
	return body, files, nil
}

// A short list can repeat a long one, so a small pack could describe endless terms.
const (
	maxFiles = 1 << 22
	maxTerms = 256 << 20
)

func tooLarge(terms object.CID) error {
	return object.Errorf(object.Unknown, object.CodeLimit, "the terms %s are too large to hold as text", terms.Short()).WithRemedy("replay them with `mcl fsck --replay`")
}

// LoadTerms returns stored terms of either format as NDJSON, and the name under which they state a theorem.
// Imports, if given, stand in for their own.
func LoadTerms(from object.Getter, terms object.CID, theorem string, imports ...string) (text []byte, stated string, err error) {
	if !IsModule(from, terms) {
		text, err = object.LoadFile(from, terms)
		return text, theorem, err
	}
	body, files, err := Files(from, terms)
	if err != nil {
		return nil, "", err
	}
	if len(imports) == 0 {
		imports = body.Imports
	}
	var out bytes.Buffer
	s := term.NewStore()
	decoder, w := codec.NewDecoder(s), ndjson.NewWriter(&out, s, ndjson.Meta{Imports: imports})
	w.Exact, stated = true, theorem
	defined := s.NameOf(parse(theorem + definedSuffix))
	for _, file := range files {
		data, err := object.LoadFile(from, file)
		if err != nil {
			return nil, "", err
		}
		d, err := decoder.Decode(data)
		if err != nil {
			return nil, "", object.Errorf(object.No, object.CodeCorrupt, "%s: %w", file.Short(), err).WithRemedy("get the terms again from their author")
		}
		if w.Write(d); d.Name() == defined {
			stated = theorem + definedSuffix
		}
		if out.Len() > maxTerms || s.Len() > maxTerms/16 {
			return nil, "", tooLarge(terms)
		}
	}
	err = w.Flush()
	return out.Bytes(), stated, err
}

// Roots links the declarations of one of Contents.Terms and returns them, with its theorem wherever that is.
func (c *Code) Roots(ctx context.Context, terms object.CID, theorem string) []*Declaration {
	roots := slices.Clone(c.terms[terms].declarations)
	if r, fault := c.Result(ctx, terms, theorem); fault == nil && r.module != c.terms[terms] {
		roots = append(roots, r.Declaration)
	}
	for _, d := range roots {
		c.link(ctx, d)
	}
	return roots
}

// StandAlone stores one of Contents.Terms again, with all that it reaches in Contents.Brought.
func (c *Code) StandAlone(ctx context.Context, terms object.CID, theorem string) (object.CID, error) {
	whole, err := c.prune(c.terms[terms], c.Roots(ctx, terms, theorem))
	return whole, cmp.Or(c.err, err)
}

// Incomplete returns the name of a module of which not every declaration could be read, or "".
func (c *Code) Incomplete() string {
	for _, m := range c.modules {
		if m.incomplete {
			return m.name
		}
	}
	return ""
}

// Gather stores all that linked declarations reach in the libraries, proofs included, and returns
// those libraries' modules. Each keeps its imports, and of its declarations only these.
func (c *Code) Gather(ctx context.Context, roots []*Declaration) ([]object.SnapshotModule, error) {
	if err := c.Link(ctx, roots...); err != nil {
		return nil, err
	}
	parts, seen := map[string][]*outline{}, map[object.CID]bool{}
	pending := slices.DeleteFunc(Reached(roots...), (*Declaration).IsStored)
	for met := map[*Declaration]bool{nil: true}; len(pending) > 0 && ctx.Err() == nil; {
		d := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; met[d] {
			continue
		}
		met[d] = true
		if d.read(); seen[d.file] || c.err != nil {
			continue
		}
		if _, err := object.SaveFile(c.store, d.data); err != nil {
			return nil, err
		}
		seen[d.file], parts[d.module.name] = true, append(parts[d.module.name], d.outline)
		for _, name := range slices.Concat(d.stated, d.proof, d.implied, d.impliedInProof) {
			pending = append(pending, d.world.find(name))
		}
	}
	stored := map[string]object.SnapshotModule{}
	for _, w := range c.worlds {
		if w.closure == nil {
			continue
		}
		for path, built := range w.closure.Modules() {
			name := moduleAt(path)
			module, err := saveModule(c.store, name, importsOf(built), parts[name])
			if err != nil {
				return nil, err
			}
			stored[name] = object.SnapshotModule{Name: name, Module: module}
		}
	}
	modules := slices.SortedFunc(maps.Values(stored), func(a, b object.SnapshotModule) int { return cmp.Compare(a.Name, b.Name) })
	return modules, cmp.Or(ctx.Err(), c.err)
}
