package check

import (
	"slices"
	"strconv"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// checkRecursors derives the recursor of each family, and refuses the block
// unless it claims exactly those:
//
//	rec : ∀ params motives minors indices major, motive indices major
//	motive : ∀ indices major, Sort u
//	minor : ∀ fields hypotheses, motive indices (ctor params fields)
//	hypothesis : ∀ binders, motive indices (field binders)
//	rule = fun params motives minors fields =>
//	  minor fields (fun binders => rec params motives minors indices (field binders))...
func (b *block) checkRecursors() {
	if len(b.recursors) != len(b.families) {
		refuse("it has %d recursors, and the kernel derives %d", len(b.recursors), len(b.families))
	}
	minors := 0
	for i, f := range b.families {
		f.recursor = b.findRecursor(i)
		minors += len(f.ctors)
	}
	universes, target := b.types[0].LevelParams, zeroLevel
	if claimed := b.families[0].recursor.LevelParams; b.eliminatesAnywhere() && len(claimed) > 0 {
		universes, target = slices.Concat(claimed[:1], universes), b.param(claimed[0])
	} else if b.eliminatesAnywhere() {
		refuse("its recursor has no universe for the motive")
	}
	for _, f := range b.families {
		r := f.recursor
		b.what = b.store.NameString(r.Name)
		b.claims("list of universes", slices.Equal(r.LevelParams, universes))
		b.claims("list of types", slices.Equal(r.All, b.typeNames))
		b.claims("number of parameters", int(r.NumParams) == len(b.parameters))
		b.claims("number of motives", int(r.NumMotives) == len(b.families))
		b.claims("number of minor premises", int(r.NumMinors) == minors)
		b.claims("number of indices", int(r.NumIndices) == len(f.indices))
		b.claims("flag for K", r.K == b.isKLike())
		b.claims("list of rules", slices.EqualFunc(r.Rules, f.ctors, func(rule term.Rule, c *constructor) bool {
			return rule.Ctor == c.name && int(rule.NumFields) == len(c.fields)
		}))
	}
	var common []val
	for _, f := range b.families {
		b.what = "the type of " + b.store.NameString(f.recursor.Name)
		typ, _ := b.inferType(f.recursor.Type, emptyEnv, checking|withValue)
		if common == nil {
			common = b.premises(typ, target)
		}
		own := with(f.indices, f.major)
		b.same(b.under(vPi, typ, with(common, own...)...), b.apply(f.motive, own...))
	}
	for _, f := range b.families {
		for i, c := range f.ctors {
			b.what = "the rule of " + b.store.NameString(f.recursor.Name) + " for " + b.store.NameString(c.name)
			_, rule := b.infer(f.recursor.Rules[i].RHS, emptyEnv, checking|withValue)
			b.checkRule(b.under(vLam, rule, with(common, c.fields...)...), c, common)
		}
	}
}

// findRecursor returns T.rec for a type T, and First.rec_n for the nth nested type.
func (b *block) findRecursor(family int) *term.Constant {
	name := term.NamePart{Prefix: b.typeNames[0], Str: "rec_" + strconv.Itoa(family-len(b.typeNames)+1)}
	if family < len(b.typeNames) {
		name = term.NamePart{Prefix: b.typeNames[family], Str: "rec"}
	}
	b.spend(int64(len(b.recursors)))
	i := slices.IndexFunc(b.recursors, func(r term.Constant) bool { return b.store.NamePart(r.Name) == name })
	if i < 0 {
		refuse("it lacks the recursor %s.%s", b.store.NameString(name.Prefix), name.Str)
	}
	return &b.recursors[i]
}

// eliminatesAnywhere reports whether the motive may be of any sort. For what is
// or may be a proposition, that needs a proof to hold no more than its type
// tells: one constructor at most, whose fields are proofs or indices.
func (b *block) eliminatesAnywhere() bool {
	if b.at(b.level).flags&neverZero != 0 {
		return true
	}
	ctors := b.families[0].ctors
	if len(b.families) > 1 || len(ctors) > 1 {
		return false
	}
	for _, c := range ctors {
		for i, field := range c.fields {
			if !b.isProof(field) && !b.isIndex(&b.ctors[0], i) {
				return false
			}
		}
	}
	return true
}

func (b *block) isKLike() bool {
	ctors := b.families[0].ctors
	return b.level == zeroLevel && len(b.families) == 1 && len(ctors) == 1 && len(ctors[0].fields) == 0
}

// premises checks the motives and minor premises in the type of a recursor, and
// returns variables for what all recursors take first: parameters, then those.
func (b *block) premises(typ, target val) []val {
	common := slices.Clone(b.parameters)
	typ = b.under(vPi, typ, b.parameters...)
	for _, f := range b.families {
		f.motive, typ = b.introduce(typ)
		b.same(b.under(vPi, b.typeOf(f.motive), with(f.indices, f.major)...), b.sort(target))
		common = append(common, f.motive)
	}
	for _, f := range b.families {
		for _, c := range f.ctors {
			c.minor, typ = b.introduce(typ)
			rest := b.under(vPi, b.typeOf(c.minor), c.fields...)
			for _, r := range c.recursive {
				var hypothesis val
				hypothesis, rest = b.introduce(rest)
				b.same(b.under(vPi, b.typeOf(hypothesis), r.binders...), b.apply(r.family.motive, b.recursionOn(r)...))
			}
			b.same(rest, b.apply(f.motive, with(c.indices, c.made)...))
			common = append(common, c.minor)
		}
	}
	return common
}

// recursionOn returns the indices and the major premise for a recursive field.
func (b *block) recursionOn(r recursiveField) []val {
	return with(r.indices, b.apply(r.field, r.binders...))
}

func (b *block) checkRule(body val, c *constructor, common []val) {
	if int(b.at(body).arity) != len(c.fields)+len(c.recursive) {
		refuse("%s gives its minor premise the wrong number of arguments", b.what)
	}
	b.same(b.prefix(body, uint32(len(c.fields))), b.apply(c.minor, c.fields...))
	for i, hypothesis := range b.arguments(body)[len(c.fields):] {
		r := c.recursive[i]
		recursor := b.constant(r.family.recursor.Name, b.params(r.family.recursor.LevelParams))
		b.same(b.under(vLam, hypothesis, r.binders...), b.apply(recursor, with(common, b.recursionOn(r)...)...))
	}
}
