package ndjson

import (
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// readDeclarations reads one line's. Format 3.0 has other keys, lists mutual
// definitions and theorems on one line, and puts opaques among the definitions.
func (r *Reader) readDeclarations(j item) {
	var kind term.ConstantKind
	switch string(j.key()) {
	case "inductive":
		r.pending = append(r.pending, r.readBlock(j))
		return
	case "axiom", "axiomInfo":
		kind = term.Axiom
	case "def":
		kind = term.Definition
	case "thm":
		kind = term.Theorem
	case "opaque":
		kind = term.Opaque
	case "quot", "quotInfo":
		kind = term.Quotient
	default:
		fail("a declaration of kind %.40q", j.key())
	}
	single := func(j item, kind term.ConstantKind) *term.Declaration {
		return &term.Declaration{Constants: []term.Constant{r.readConstant(j, kind)}}
	}
	if !j.is(array) {
		r.pending = append(r.pending, single(j, kind))
		return
	}
	r.pending = append(r.pending, each(j, func(j item) *term.Declaration {
		if _, ok := j.find("hints"); kind == term.Definition && !ok {
			return single(j, term.Opaque)
		}
		return single(j, kind)
	})...)
}

func (r *Reader) readBlock(j item) *term.Declaration {
	keys := [...]string{"types", "ctors", "recs"}
	if _, ok := j.find("types"); !ok {
		keys = [...]string{"inductiveVals", "constructorVals", "recursorVals"}
	}
	part := func(key string, kind term.ConstantKind) []term.Constant {
		return each(j.get(key), func(j item) term.Constant { return r.readConstant(j, kind) })
	}
	types := part(keys[0], term.Inductive)
	if len(types) == 0 {
		fail("an inductive block has no type")
	}
	return &term.Declaration{Constants: slices.Concat(types, part(keys[1], term.Constructor), part(keys[2], term.Recursor))}
}

func (r *Reader) readConstant(j item, kind term.ConstantKind) term.Constant {
	names := func(key string) []term.Name { return each(j.get(key), r.name) }
	count := func(key string) uint32 { return j.get(key).uint32() }
	c := term.Constant{Kind: kind, Name: r.name(j.get("name")), LevelParams: names("levelParams"), Type: r.expr(j.get("type"))}
	switch kind {
	case term.Definition, term.Theorem, term.Opaque:
		c.Value, c.All = r.expr(j.get("value")), names("all")
	case term.Quotient:
		c.Quot = term.QuotKind(j.get("kind").oneOf("type", "ctor", "lift", "ind"))
	case term.Inductive:
		c.NumParams, c.NumIndices, c.NumNested = count("numParams"), count("numIndices"), count("numNested")
		c.All, c.Ctors = names("all"), names("ctors")
		c.IsRec, c.IsReflexive = j.get("isRec").bool(), j.get("isReflexive").bool()
	case term.Constructor:
		c.Induct, c.Index = r.name(j.get("induct")), count("cidx")
		c.NumParams, c.NumFields = count("numParams"), count("numFields")
	case term.Recursor:
		c.NumParams, c.NumIndices = count("numParams"), count("numIndices")
		c.NumMotives, c.NumMinors = count("numMotives"), count("numMinors")
		c.All, c.K, c.Rules = names("all"), j.get("k").bool(), each(j.get("rules"), r.readRule)
	}
	switch kind {
	case term.Theorem, term.Quotient:
	case term.Definition:
		c.Hint, c.Safety = readHint(j.get("hints")), term.Safety(j.get("safety").oneOf("safe", "unsafe", "partial"))
	default:
		if j.get("isUnsafe").bool() {
			c.Safety = term.Unsafe
		}
	}
	return c
}

func (r *Reader) readRule(j item) term.Rule {
	return term.Rule{Ctor: r.name(j.get("ctor")), NumFields: j.get("nfields").uint32(), RHS: r.expr(j.get("rhs"))}
}

func readHint(j item) term.Hint {
	if j.is(object) {
		return term.Regular(j.get("regular").uint32())
	}
	return [...]term.Hint{term.HintOpaque, term.HintAbbrev}[j.oneOf("opaque", "abbrev")]
}
