package check

import "github.com/mathclaim/mcl/lean/kernel/internal/term"

// A mode says how much infer is to do.
type mode uint8

const (
	typeOnly  mode = 0 // the expression has been checked before
	checking  mode = 1 // refuse it unless it is well typed
	withValue mode = 2 // evaluate it too
)

// infer returns the type of an expression and, if asked, its value. No part of
// the expression is evaluated before that part has been checked.
func (m *machine) infer(e term.Expr, in env, how mode) (typ, value val) {
	n := m.store.Node(e)
	if n.Kind() == term.BVar {
		m.fuel -= int64(n.Index() / 8)
		v := m.lookup(in, n.Index())
		if how&withValue != 0 {
			value = m.force(v)
		}
		return m.typeOf(v), value
	}
	if !n.Shared() && n.Kind() == term.App {
		return m.inferApp(n, in, how)
	}
	site := m.site(e, n, in)
	if typ = m.sites[site].types[how&checking]; typ == none {
		typ, value = m.inferSite(site, n, how)
		s := &m.sites[site]
		if s.types[how&checking] = typ; s.value == none {
			s.value = value
		}
	}
	if how&withValue != 0 {
		value = m.siteValue(site, n)
	}
	return typ, value
}

// inferSite returns a value only if that comes at no cost.
func (m *machine) inferSite(site int, n *term.Node, how mode) (typ, value val) {
	e, in, mark := m.sites[site].expr, m.sites[site].env, len(m.cells)
	if n.Kind() == term.App {
		return m.inferApp(n, in, how)
	}
	m.enter()
	switch n.Kind() {
	case term.Lam:
		typ, value = m.inferLam(site, n, how&checking), m.closure(vLam, site)
	case term.Pi:
		domain, from := m.inferType(n.Type(), in, how|withValue)
		_, to := m.inferType(n.Body(), m.bind(in, m.variable(domain, m.sites[site].rank)), how&checking)
		typ, value = m.sort(m.imax(from, to)), m.closure(vPi, site)
	case term.Let:
		typ, value = m.infer(n.Body(), m.bindLet(e, n, in, how&checking), how)
	case term.Proj:
		structureType, structure := m.infer(n.Struct(), in, how|withValue)
		structureType = m.whnf(structureType)
		if m.headConstant(structureType).Name != n.Name() {
			refuse("a projection of %s is applied to a term of type %s", m.store.NameString(n.Name()), m.show(structureType))
		}
		typ, value = m.fieldType(structure, structureType, n.Index()), m.projection(structure, n.Index())
	case term.StrLit:
		m.checkStrings()
		fallthrough
	default:
		value = m.evalAt(e, n, in)
		typ = m.typeOf(value)
	}
	m.release(mark)
	m.leave()
	return typ, value
}

func (m *machine) inferApp(n *term.Node, in env, how mode) (typ, value val) {
	m.enter()
	pendingBase, argsBase, mark := len(m.pending), len(m.args), len(m.cells)
	var fn term.Expr
	for {
		m.pending = append(m.pending, n.Arg())
		fn = n.Fn()
		if n = m.store.Node(fn); endsSpine(n) {
			break
		}
	}
	var t telescope
	t.typ, value = m.infer(fn, in, how)
	m.spend(int64(len(m.pending) - pendingBase))
	for i := len(m.pending) - 1; i >= pendingBase; i-- {
		argHow, arg := how, none
		if m.expectArg(&t) {
			argHow |= withValue
		}
		if how&checking != 0 {
			arg = m.check(m.pending[i], in, m.argType(&t), argHow)
		} else if argHow&withValue != 0 {
			arg = m.eval(m.pending[i], in)
		}
		m.giveArg(&t, arg)
		m.args = append(m.args, arg)
	}
	if how&withValue != 0 {
		value = m.apply(value, m.args[argsBase:]...)
	} else {
		value = none
	}
	m.pending, m.args = m.pending[:pendingBase], m.args[:argsBase]
	typ = m.result(&t)
	m.release(mark)
	m.leave()
	return typ, value
}

// check refuses an expression unless it has the type want.
func (m *machine) check(e term.Expr, in env, want val, how mode) (value val) {
	n := m.store.Node(e)
	if n.Kind() == term.Lam && !n.Shared() && m.isPi(want) {
		m.checkLam(n, in, want)
		if how&withValue != 0 {
			value = m.evalAt(e, n, in)
		}
		return value
	}
	typ, value := m.infer(e, in, how)
	if typ != want {
		wasEager := m.eager
		m.eager = wasEager || m.asksEagerness(n)
		if !m.equal(want, typ) {
			refuse("a term has type %s where %s is expected", m.show(typ), m.show(want))
		}
		m.eager = wasEager
	}
	return value
}

// checkLam spares a lambda whose type is known from having it inferred.
func (m *machine) checkLam(n *term.Node, in env, want val) {
	m.enter()
	domain, _ := m.inferType(n.Type(), in, checking|withValue)
	if !m.equal(m.domain(want), domain) {
		refuse("a function takes %s where one that takes %s is expected", m.show(domain), m.show(m.domain(want)))
	}
	x, mark := m.variable(domain, max(m.rank(in), m.at(want).rank)), len(m.cells)
	m.check(n.Body(), m.bind(in, x), m.instantiate(want, x), checking)
	m.release(mark)
	m.leave()
}

// asksEagerness reports whether an expression is `eagerReduce _ _`.
func (m *machine) asksEagerness(n *term.Node) bool {
	for range 2 {
		if n.Kind() != term.App {
			return false
		}
		n = m.store.Node(n.Fn())
	}
	return n.Kind() == term.Const && n.Name() == m.names.eagerReduce
}

// inferType is infer for an expression that must be a type. It returns its
// value, if asked, and the level of its sort.
func (m *machine) inferType(e term.Expr, in env, how mode) (value, level val) {
	sort, value := m.infer(e, in, how)
	return value, m.levelOf(sort)
}

func (m *machine) levelOf(sort val) val {
	if sort = m.whnf(sort); m.at(sort).kind != vSort {
		refuse("a term of type %s stands where a type is expected", m.show(sort))
	}
	return m.at(sort).a
}

func (m *machine) inferLam(site int, n *term.Node, how mode) val {
	if how == checking {
		in := m.sites[site].env
		domain, _ := m.inferType(n.Type(), in, checking|withValue)
		x := m.variable(domain, m.sites[site].rank)
		codomain, _ := m.infer(n.Body(), m.bind(in, x), checking)
		if m.at(codomain).rank < m.at(x).rank {
			return m.arrow(domain, codomain)
		}
	}
	return m.typeOf(m.closure(vLam, site))
}

// bindLet binds the variable of a let, with its declared type. Most are proofs
// whose value is never read, so the value waits until it is.
func (m *machine) bindLet(e term.Expr, n *term.Node, in env, how mode) env {
	typ, _ := m.inferType(n.Type(), in, how|withValue)
	if how == checking {
		m.check(m.store.LetValue(n), in, typ, checking)
	}
	s := &m.sites[m.site(e, n, in)]
	let := m.newValue(vLet, val(e), val(s.env), 0, s.rank)
	m.at(let).next = typ
	return m.bind(in, let)
}

// fieldType returns the type of a field of structure, given the weak head form
// of its type.
func (m *machine) fieldType(structure, typ val, index uint32) val {
	inductive := m.headConstant(typ)
	name, ok := inductive.onlyConstructor()
	if !ok || inductive.entry == m.unborn {
		refuse("a term of type %s is projected, and is no structure", m.show(typ))
	}
	ctor := m.constant(name, m.headLevels(typ))
	params := m.pushArgs(m.prefix(typ, inductive.NumParams))
	rest := m.typeAfter(m.typeOf(ctor), params)
	m.popArgs(params)
	// All proofs of a proposition are equal, so nothing but proofs may be read
	// out of one, even to state the type of a later field. A structure that is a
	// proposition only at some universes has, at those, only proofs as fields.
	ofProof := m.isProposition(typ)
	for i := uint32(0); ; i++ {
		if rest = m.whnf(rest); !m.isPi(rest) {
			refuse("%s has no field %d", m.store.NameString(inductive.Name), index)
		}
		if ofProof && (i == index || m.dependent(rest)) && !m.isProposition(m.domain(rest)) {
			refuse("a projection takes data out of a proof of %s", m.show(typ))
		}
		if i == index {
			return m.domain(rest)
		}
		rest = m.instantiate(rest, m.projection(structure, i))
	}
}

// typeAfter returns the type of a function of type typ, once applied to args.
func (m *machine) typeAfter(typ val, args []val) val {
	t, mark := telescope{typ: typ}, len(m.cells)
	for _, arg := range args {
		m.expectArg(&t)
		m.giveArg(&t, arg)
	}
	typ = m.result(&t)
	m.release(mark)
	return typ
}

// typeOf returns the type of a value.
func (m *machine) typeOf(v val) val {
	switch n := m.at(v); n.kind {
	case vVar:
		return n.a
	case vLet:
		return n.next
	}
	return m.computeType(v)
}

func (m *machine) computeType(v val) (typ val) {
	key := keyOf(tagType, v, none)
	if s := m.facts.find(key); s.key != 0 {
		return s.x
	}
	m.enter()
	switch n := *m.at(v); n.kind {
	case vSort:
		typ = m.sort(m.succ(n.a))
	case vConst:
		typ = m.evalInside(v, m.constants[n.a].Type)
	case vApp:
		args := m.pushArgs(v)
		typ = m.typeAfter(m.typeOf(n.head), args)
		m.popArgs(args)
	case vProj:
		typ = m.fieldType(n.a, m.whnf(m.typeOf(n.a)), uint32(n.b))
	case vNat, vBigNat:
		typ = m.natType()
	case vString:
		typ = m.constant(m.names.string, none)
	case vLam:
		typ = m.newValue(vLamType, n.a, n.b, inexact, n.rank)
	case vPi, vLamType, vArrow:
		typ = m.sort(m.imax(m.sortOf(m.domain(v)), m.sortOf(m.open(v))))
	default:
		giveUp("a value is missing")
	}
	m.leave()
	m.facts.put(key, typ)
	return typ
}

// sortOf returns the level of the sort of a type.
func (m *machine) sortOf(typ val) val { return m.levelOf(m.typeOf(typ)) }

func (m *machine) isProposition(typ val) bool {
	for m.isPi(typ) {
		typ = m.open(typ)
		m.step()
	}
	return m.at(typ).kind != vSort && m.sortOf(typ) == zeroLevel
}

// isProof reports whether the type of v is a proposition. A function type is
// one exactly if its codomain is, so an application is a proof if its head is.
func (m *machine) isProof(v val) bool {
	if m.at(v).flags&proofKnown == 0 {
		head := m.at(v).head
		if m.at(head).flags&proofKnown == 0 {
			known := proofKnown
			if k := m.at(head).kind; k != vSort && k < vPi && m.isProposition(m.typeOf(head)) {
				known |= proof
			}
			m.at(head).flags |= known
		}
		v = head
	}
	return m.at(v).flags&proof != 0
}

// applyChecked is apply for terms that the kernel makes up, and must check.
func (m *machine) applyChecked(fn val, args ...val) val {
	t := telescope{typ: m.typeOf(fn)}
	for _, arg := range args {
		m.expectArg(&t)
		if !m.equal(m.argType(&t), m.typeOf(arg)) {
			refuse("%s does not take %s", m.show(fn), m.show(m.typeOf(arg)))
		}
		m.giveArg(&t, arg)
	}
	return m.apply(fn, args...)
}
