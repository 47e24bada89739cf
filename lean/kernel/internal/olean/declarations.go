package olean

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// The constructors of Lean.ConstantInfo are in the order of [term.ConstantKind].
// These are the numbers of fields of what they hold.
var constantFields = [...]int{
	term.Axiom: 1, term.Definition: 4, term.Theorem: 3, term.Opaque: 3,
	term.Quotient: 1, term.Inductive: 6, term.Constructor: 5, term.Recursor: 7,
}

// Declarations returns all of the module's, in no useful order. Each constant
// is in exactly one, and no two constants have one name.
func (r *Reader) Declarations() (all []*term.Declaration, err error) {
	err = r.guard(func() {
		seen := make(map[term.Name]bool, r.constants.len)
		for i := range r.constants.len {
			if seen[r.nameOf(i)] {
				continue
			}
			d := r.declaration(i, true)
			for _, c := range d.Constants {
				if seen[c.Name] {
					fail("%s is in two declarations", r.store.NameString(c.Name))
				}
				seen[c.Name] = true
			}
			all = append(all, d)
		}
		if len(seen) != r.constants.len {
			fail("it declares a name twice")
		}
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// info returns the kind of the i-th constant, what that kind holds, and what all kinds hold.
func (m *Module) info(i int) (kind term.ConstantKind, val, common object) {
	o := m.object(m.constants.item(i))
	tag := min(o.tag(), int(term.Recursor-term.Axiom))
	o.expect(tag, 1)
	kind = term.Axiom + term.ConstantKind(tag)
	val = m.constructor(o.field(0), 0, constantFields[kind])
	return kind, val, m.constructor(val.field(0), 0, 3)
}

func (r *Reader) nameOf(i int) term.Name {
	_, _, common := r.info(i)
	n := r.name(common.field(0))
	if hashOf(r.store, n) != r.hashes[i] {
		fail("%s is listed under another name", r.store.NameString(n))
	}
	return n
}

// declaration returns the declaration that has the i-th constant.
func (r *Reader) declaration(i int, withProof bool) *term.Declaration {
	c := r.constant(i, withProof)
	if c.Kind < term.Inductive {
		return &term.Declaration{Constants: []term.Constant{c}}
	}
	all := c.All
	if c.Kind == term.Constructor {
		all = r.member(c.Induct, term.Inductive).All
	}
	if len(all) == 0 {
		fail("%s belongs to no inductive type", r.store.NameString(c.Name))
	}
	var types, ctors, recs []term.Constant
	for _, name := range all {
		t := r.member(name, term.Inductive)
		types, recs = append(types, t), append(recs, r.member(r.store.Str(name, "rec"), term.Recursor))
		for _, ctor := range t.Ctors {
			ctors = append(ctors, r.member(ctor, term.Constructor))
		}
	}
	for n := range types[0].NumNested {
		recs = append(recs, r.member(r.store.Str(all[0], "rec_"+strconv.Itoa(int(n)+1)), term.Recursor))
	}
	block := slices.Concat(types, ctors, recs)
	if !slices.ContainsFunc(block, func(member term.Constant) bool { return member.Name == c.Name }) {
		fail("%s is not part of the block that it names", r.store.NameString(c.Name))
	}
	return &term.Declaration{Constants: block}
}

func (r *Reader) member(name term.Name, kind term.ConstantKind) term.Constant {
	if i, ok := r.byHash()[hashOf(r.store, name)]; ok {
		if c := r.constant(i, false); c.Name == name && c.Kind == kind {
			return c
		}
	}
	fail("an inductive block lacks %s", r.store.NameString(name))
	return term.Constant{}
}

func (r *Reader) constant(i int, withProof bool) term.Constant {
	kind, val, common := r.info(i)
	r.spend(256)
	names := func(p pointer) []term.Name { return list(&r.cursor, p, nil, r.name) }
	number := func(field uint64) uint32 { return count(val.field(field)) }
	safety := func(offset uint64) term.Safety { return term.Safety(val.scalar(offset, 1)) }
	c := term.Constant{Kind: kind, Name: r.nameOf(i), LevelParams: names(common.field(1)), Type: r.expr(common.field(2), 0)}
	switch kind {
	case term.Axiom:
		c.Safety = safety(0)
	case term.Definition:
		c.Value, c.Hint, c.All = r.expr(val.field(1), 0), r.hint(val.field(2)), names(val.field(3))
		c.Safety = [...]term.Safety{term.Unsafe, term.Safe, term.Partial}[val.scalar(0, 2)]
	case term.Theorem:
		if c.All = names(val.field(2)); withProof {
			c.Value = r.expr(val.field(1), 0)
		}
	case term.Opaque:
		c.Value, c.All, c.Safety = r.expr(val.field(1), 0), names(val.field(2)), safety(0)
	case term.Quotient:
		c.Quot = term.QuotKind(val.scalar(0, byte(term.QuotInd)))
	case term.Inductive:
		c.NumParams, c.NumIndices, c.All, c.Ctors, c.NumNested = number(1), number(2), names(val.field(3)), names(val.field(4)), number(5)
		c.IsRec, c.Safety, c.IsReflexive = val.flag(0), safety(1), val.flag(2)
	case term.Constructor:
		c.Induct, c.Index, c.NumParams, c.NumFields, c.Safety = r.name(val.field(1)), number(2), number(3), number(4), safety(0)
	case term.Recursor:
		c.All, c.NumParams, c.NumIndices, c.NumMotives, c.NumMinors = names(val.field(1)), number(2), number(3), number(4), number(5)
		c.Rules, c.K, c.Safety = list(&r.cursor, val.field(6), nil, r.rule), val.flag(0), safety(1)
	}
	return c
}

func (r *Reader) rule(p pointer) term.Rule {
	o := r.constructor(p, 0, 3)
	return term.Rule{Ctor: r.name(o.field(0)), NumFields: count(o.field(1)), RHS: r.expr(o.field(2), 0)}
}

func (r *Reader) hint(p pointer) term.Hint {
	switch p {
	case boxedZero:
		return term.HintOpaque
	case boxedZero + 2:
		return term.HintAbbrev
	}
	return term.Regular(binary.LittleEndian.Uint32(r.constructor(p, 2, 0).bytes(8, 4)))
}
