package check

import (
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A block is an inductive declaration that is being checked. Each constructor
// is analysed once, and all else is derived from that analysis.
type block struct {
	shaper
	types, ctors, recursors []term.Constant

	typeNames  []term.Name
	levels     val   // the universe parameters
	parameters []val // variables, the oldest of all
	level      val   // the level in which every type lives

	// families are the types and, after them, each other inductive type in whose
	// parameters they occur. Those are checked as if they were mutual with them.
	families           []*family
	isRec, isReflexive bool

	occurring map[val]bool
	spellings map[term.Expr]spelling
}

type family struct {
	constant *constant
	applied  val   // the type at its parameters
	indices  []val // variables
	major    val   // a variable of the type at those indices
	ctors    []*constructor
	motive   val
	recursor *term.Constant
}

type constructor struct {
	name      term.Name
	fields    []val // variables
	made      val   // the constructor at its parameters and fields
	indices   []val // those of the type of made
	recursive []recursiveField
	minor     val
}

// A recursiveField is a field of type ∀ binders, family indices.
type recursiveField struct {
	field   val
	binders []val
	family  *family
	indices []val
}

// splitBlock returns the types, constructors and recursors of a declaration.
func splitBlock(d *term.Declaration) (types, ctors, recursors []term.Constant) {
	rest := d.Constants
	take := func(kind term.ConstantKind) (taken []term.Constant) {
		n := 0
		for n < len(rest) && rest[n].Kind == kind {
			n++
		}
		taken, rest = rest[:n], rest[n:]
		return taken
	}
	types, ctors, recursors = take(term.Inductive), take(term.Constructor), take(term.Recursor)
	if len(rest) > 0 {
		refuse("its constants are not types, then constructors, then recursors")
	}
	return types, ctors, recursors
}

func (m *machine) checkBlock(e *entry) {
	b := &block{shaper: shaper{machine: m}, occurring: map[val]bool{}, spellings: map[term.Expr]spelling{}}
	b.types, b.ctors, b.recursors = splitBlock(e.decl)
	for i := range b.types {
		b.typeNames = append(b.typeNames, b.types[i].Name)
	}
	m.unborn = e
	b.checkTypes()
	b.checkConstructors()
	for i := 0; i < len(b.families); i++ {
		b.analyse(b.families[i])
	}
	b.checkSpelling()
	b.checkClaims()
	b.checkOccurrences()
	b.checkRecursors()
}

// checkTypes checks that each type is a function, from the same parameters and
// its own indices, to the same sort.
func (b *block) checkTypes() {
	first := &b.types[0]
	b.levels = b.params(first.LevelParams)
	for i := range b.types {
		t := &b.types[i]
		if !slices.Equal(t.LevelParams, first.LevelParams) || t.NumParams != first.NumParams {
			refuse("%s has other parameters than the first type", b.store.NameString(t.Name))
		}
		typ, _ := b.inferType(t.Type, emptyEnv, checking|withValue)
		n := b.store.Node(t.Type)
		for j := range int(t.NumParams) {
			if n.Kind() != term.Pi {
				refuse("%s is written with fewer than %d parameters", b.store.NameString(t.Name), t.NumParams)
			}
			if n = b.store.Node(n.Body()); i == 0 {
				b.parameters = append(b.parameters, b.fresh(b.bare(b.domain(typ))))
				typ = b.instantiate(typ, b.parameters[j])
			}
		}
		b.addFamily(b.applyChecked(b.constant(t.Name, b.levels), b.parameters...))
	}
}

func (b *block) addFamily(applied val) {
	f := &family{constant: b.headConstant(applied), applied: applied}
	typ := b.whnf(b.typeOf(applied))
	for b.isPi(typ) {
		if b.occurs(b.domain(typ)) {
			refuse("an index of %s has a type that is being declared", b.show(applied))
		}
		index := b.fresh(b.bare(b.domain(typ)))
		f.indices = append(f.indices, index)
		typ = b.whnf(b.instantiate(typ, index))
	}
	sort := b.levelOf(typ)
	if len(b.families) == 0 {
		b.level = sort
	} else if !b.levelEqual(sort, b.level) {
		refuse("%s lives in another universe than the first type", b.show(applied))
	}
	f.major = b.fresh(b.apply(applied, f.indices...))
	b.families = append(b.families, f)
}

// checkConstructors checks that the constructors are those that the types list,
// and that their types are types.
func (b *block) checkConstructors() {
	var listed, given []term.Name
	for i := range b.types {
		listed = append(listed, b.types[i].Ctors...)
	}
	for i := range b.ctors {
		given = append(given, b.ctors[i].Name)
	}
	if !slices.Equal(listed, given) {
		refuse("its constructors are not those that its types list")
	}
	for i := range b.ctors {
		c := &b.ctors[i]
		if !slices.Equal(c.LevelParams, b.types[0].LevelParams) {
			refuse("%s has other universes than its type", b.store.NameString(c.Name))
		}
		b.inferType(c.Type, emptyEnv, checking)
	}
}

// analyse takes apart the constructors of a family, and may find more families.
func (b *block) analyse(f *family) {
	for _, name := range f.constant.Ctors {
		c := &constructor{name: name, made: b.applyChecked(b.constant(name, b.headLevels(f.applied)), b.arguments(f.applied)...)}
		typ := b.typeOf(c.made)
		written, _ := b.binders(b.scope.get(name).Type)
		for b.isPi(typ) {
			field := b.fresh(b.bare(b.domain(typ)))
			// A proposition may quantify over anything.
			if b.level != zeroLevel && !b.atMost(b.sortOf(b.domain(typ)), b.level) {
				refuse("field %d of %s lives in a larger universe than its type", len(c.fields)+1, b.store.NameString(name))
			}
			if b.occurs(b.domain(typ)) {
				b.isRec, b.isReflexive = true, b.isReflexive || b.isPi(b.domain(typ)) && b.staysPi(written, int(f.constant.NumParams)+len(c.fields))
				b.analyseField(c, field)
			}
			c.fields = append(c.fields, field)
			typ = b.instantiate(typ, field)
		}
		c.made = b.apply(c.made, c.fields...)
		if !b.alike(b.prefix(typ, f.constant.NumParams), f.applied) {
			refuse("%s makes %s, and not its own type", b.store.NameString(name), b.show(typ))
		}
		c.indices = b.indicesOf(typ, f)
		f.ctors = append(f.ctors, c)
	}
}

// analyseField checks that the block occurs in the type of a field only
// strictly positively: as what the field gives, after any arguments.
func (b *block) analyseField(c *constructor, field val) {
	r := recursiveField{field: field}
	typ := b.whnf(b.typeOf(field))
	for b.isPi(typ) {
		if b.occurs(b.domain(typ)) {
			refuse("field %d of %s has the type to the left of an arrow", len(c.fields)+1, b.store.NameString(c.name))
		}
		x := b.fresh(b.bare(b.domain(typ)))
		r.binders = append(r.binders, x)
		typ = b.whnf(b.instantiate(typ, x))
	}
	if !b.occurs(typ) {
		return
	}
	if b.headConstant(typ).Kind != term.Inductive {
		refuse("field %d of %s has the type inside %s, which is no inductive type", len(c.fields)+1, b.store.NameString(c.name), b.show(typ))
	}
	r.family = b.familyOf(b.prefix(typ, b.headConstant(typ).NumParams))
	r.indices = b.indicesOf(typ, r.family)
	c.recursive = append(c.recursive, r)
}

// familyOf finds an inductive type, at its parameters, among the families. A
// new one joins them, with all that are mutual with it.
func (b *block) familyOf(applied val) *family {
	find := func() int {
		b.spend(int64(len(b.families)))
		return slices.IndexFunc(b.families, func(f *family) bool {
			return b.at(f.applied).head == b.at(applied).head && b.alike(f.applied, applied)
		})
	}
	if i := find(); i >= 0 {
		return b.families[i]
	}
	container := b.headConstant(applied)
	if container.entry == b.unborn {
		refuse("%s is at other parameters than those being declared", b.show(applied))
	}
	// The parameters have the ranks from 1 up, and each later variable a higher.
	if b.at(applied).rank > uint32(len(b.parameters)) {
		refuse("the parameters of %s depend on a field", b.show(applied))
	}
	for _, name := range container.All {
		b.addFamily(b.rehead(applied, b.constant(name, b.headLevels(applied))))
	}
	return b.families[find()]
}

func (b *block) indicesOf(typ val, f *family) []val {
	indices := b.arguments(typ)[f.constant.NumParams:]
	if slices.ContainsFunc(indices, b.occurs) {
		refuse("the type occurs in an index of %s", b.show(typ))
	}
	return indices
}

// occurs reports whether a type of the block is written in v.
func (b *block) occurs(v val) bool {
	found, known := b.occurring[v]
	if known {
		return found
	}
	b.enter()
	switch n := *b.at(v); n.kind {
	case vConst:
		found = b.constants[n.a].entry == b.unborn
	case vProj:
		found = b.occurs(n.a)
	case vApp:
		found = b.occurs(n.a) || b.occurs(n.b)
	case vLam, vPi, vLamType, vArrow:
		found = b.occurs(b.domain(v)) || b.occurs(b.open(v))
	}
	b.leave()
	b.occurring[v] = found
	return found
}

// checkClaims compares what the types and constructors say of themselves with
// what was derived.
func (b *block) checkClaims() {
	ctors := b.ctors
	for i, f := range b.families[:len(b.types)] {
		t := &b.types[i]
		b.what = b.store.NameString(t.Name)
		b.claims("list of types", slices.Equal(t.All, b.typeNames))
		b.claims("number of indices", int(t.NumIndices) == len(f.indices))
		b.claims("number of nested types", int(t.NumNested) == len(b.families)-len(b.types))
		b.claims("flag for recursion", t.IsRec == b.isRec)
		b.claims("flag for reflexivity", t.IsReflexive == b.isReflexive)
		for index, derived := range f.ctors {
			c := &ctors[index]
			b.what = b.store.NameString(c.Name)
			b.claims("type", c.Induct == t.Name)
			b.claims("place", int(c.Index) == index)
			b.claims("number of parameters", int(c.NumParams) == len(b.parameters))
			b.claims("number of fields", int(c.NumFields) == len(derived.fields))
			b.checkWrittenOut(c)
		}
		ctors = ctors[len(f.ctors):]
	}
}

func (b *block) claims(what string, isTrue bool) {
	if !isTrue {
		refuse("%s claims a false %s", b.what, what)
	}
}
