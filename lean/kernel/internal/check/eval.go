package check

import (
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// An open expression smaller than this is quicker to evaluate than to look up.
const worthRemembering = 12

// eval returns the value of a well-typed expression. It applies lambdas and
// lets, and unfolds no constant.
func (m *machine) eval(e term.Expr, in env) val { return m.evalAt(e, m.store.Node(e), in) }

func (m *machine) evalAt(e term.Expr, n *term.Node, in env) val {
	switch {
	case n.Kind() == term.BVar:
		m.fuel -= int64(n.Index() / 8)
		return m.force(m.lookup(in, n.Index()))
	case n.Loose() == 0:
		key := keyOf(tagClosed, e, none)
		if n.HasParam() {
			key = keyOf(tagClosed, e, m.universes(in))
		}
		if s := m.closed.find(key); s.key != 0 {
			return s.x
		}
		v := m.evalNode(e, n, in)
		m.closed.put(key, v)
		return v
	case n.Shared() && n.Size() >= worthRemembering && n.Kind() != term.Lam && n.Kind() != term.Pi:
		return m.siteValue(m.site(e, n, in), n)
	}
	return m.evalNode(e, n, in)
}

func (m *machine) siteValue(site int, n *term.Node) val {
	if s := &m.sites[site]; s.value == none {
		v := m.evalNode(s.expr, n, s.env)
		m.sites[site].value = v
	}
	return m.sites[site].value
}

func (m *machine) evalNode(e term.Expr, n *term.Node, in env) (v val) {
	m.enter()
	switch n.Kind() {
	case term.App:
		base := len(m.args)
		for {
			arg := m.eval(n.Arg(), in)
			m.args = append(m.args, arg)
			e = n.Fn()
			if n = m.store.Node(e); endsSpine(n) {
				break
			}
		}
		fn := m.evalAt(e, n, in)
		slices.Reverse(m.args[base:])
		v = m.apply(fn, m.args[base:]...)
		m.args = m.args[:base]
	case term.Lam:
		v = m.closure(vLam, m.site(e, n, in))
	case term.Pi:
		v = m.closure(vPi, m.site(e, n, in))
	case term.Const:
		list := none
		for _, l := range slices.Backward(m.store.Levels(n.Levels())) {
			list = m.list(m.evalLevel(l, m.universes(in)), list)
		}
		v = m.constant(n.Name(), list)
	case term.Sort:
		v = m.sort(m.evalLevel(n.Level(), m.universes(in)))
	case term.Let:
		v = m.evalWith(n.Body(), in, m.eval(m.store.LetValue(n), in))
	case term.Proj:
		v = m.projection(m.eval(n.Struct(), in), n.Index())
	case term.NatLit:
		v = m.nat(m.store.NatValue(n))
	case term.StrLit:
		v = m.text(m.store.StrValue(n))
	default:
		giveUp("a term is missing")
	}
	m.leave()
	return v
}

// evalWith evaluates the body of a binder, whose variable is arg.
func (m *machine) evalWith(body term.Expr, in env, arg val) val {
	mark := len(m.cells)
	v := m.eval(body, m.bind(in, arg))
	m.release(mark)
	return v
}

// endsSpine reports whether a function is better taken whole than as a head
// with more arguments. A closed prefix, such as a method with its instance,
// recurs often. A large one, if read again for each use, could cost exponential time.
func endsSpine(n *term.Node) bool {
	return n.Kind() != term.App || n.Shared() && (n.Loose() == 0 || n.Size() == term.MaxSize)
}

// force returns the value that an environment's entry stands for.
func (m *machine) force(v val) val {
	if m.at(v).kind != vLet {
		return v
	}
	return m.forceLet(v)
}

func (m *machine) forceLet(v val) val {
	n := m.at(v)
	if n.whnf != none {
		return n.whnf
	}
	m.enter()
	value := m.eval(m.store.LetValue(m.store.Node(term.Expr(n.a))), env(n.b))
	m.leave()
	m.at(v).whnf = value
	return value
}

// apply applies a function to arguments of the right types.
func (m *machine) apply(fn val, args ...val) val {
	for len(args) > 0 {
		f := m.at(fn)
		if f.kind != vLam {
			fn, args = m.application(fn, args[0]), args[1:]
			continue
		}
		e, in := term.Expr(f.a), env(f.b)
		n, universes, mark := m.store.Node(e), m.universes(in), len(m.cells)
		for ; len(args) > 0 && n.Kind() == term.Lam; n = m.store.Node(e) {
			e, in, args = n.Body(), m.addCell(in, args[0], universes), args[1:]
		}
		m.spend(int64(len(m.cells) - mark))
		fn = m.evalAt(e, n, in)
		m.release(mark)
	}
	return fn
}

// domain returns the type of the variable of a lambda or a function type.
func (m *machine) domain(binder val) val {
	n := m.at(binder)
	if n.next != none {
		return n.next
	}
	domain := m.eval(m.store.Node(term.Expr(n.a)).Type(), env(n.b))
	m.at(binder).next = domain
	return domain
}

// instantiate returns the body of a lambda or a function type, at arg.
func (m *machine) instantiate(binder, arg val) val {
	n := m.at(binder)
	if n.kind == vArrow {
		return n.b
	}
	body, mark := m.store.Node(term.Expr(n.a)).Body(), len(m.cells)
	if n.kind != vLamType {
		return m.evalWith(body, env(n.b), arg)
	}
	typ, _ := m.infer(body, m.bind(env(n.b), arg), typeOnly)
	m.release(mark)
	return typ
}

// open returns the body of a binder at a new variable.
func (m *machine) open(binder val) val {
	return m.instantiate(binder, m.variable(m.domain(binder), m.at(binder).rank))
}

// dependent reports whether the codomain of a function type may use its variable.
func (m *machine) dependent(pi val) bool {
	n := m.at(pi)
	return n.kind == vLamType || n.kind == vPi && m.bodyUsesVariable(m.store.Node(term.Expr(n.a)))
}

func (m *machine) bodyUsesVariable(binder *term.Node) bool {
	return m.store.Node(binder.Body()).Uses()&1 != 0
}

// A telescope is the type of a function that is being given its arguments one
// by one. It makes no closures for the types in between, and leaves its cells
// for the caller to release.
type telescope struct {
	typ  val        // the type, unless pi is set
	pi   *term.Node // the type, as a Pi expression in an environment
	expr term.Expr
	in   env
}

// expectArg prepares t for one more argument, and says if the type depends on it.
func (m *machine) expectArg(t *telescope) (dependent bool) {
	if t.pi != nil {
		return m.bodyUsesVariable(t.pi)
	}
	if !m.isPi(t.typ) {
		if t.typ = m.whnf(t.typ); !m.isPi(t.typ) {
			refuse("a term of type %s is applied, and is no function", m.show(t.typ))
		}
	}
	return m.dependent(t.typ)
}

// argType returns the type of the argument that t expects.
func (m *machine) argType(t *telescope) val {
	if t.pi != nil {
		return m.eval(t.pi.Type(), t.in)
	}
	return m.domain(t.typ)
}

// giveArg gives t its argument, which may be none if nothing depends on it.
func (m *machine) giveArg(t *telescope, arg val) {
	if t.pi == nil {
		n := m.at(t.typ)
		if n.kind != vPi {
			t.typ = m.instantiate(t.typ, arg)
			return
		}
		t.pi, t.in = m.store.Node(term.Expr(n.a)), env(n.b)
	}
	t.expr, t.in = t.pi.Body(), m.bind(t.in, arg)
	if t.pi = m.store.Node(t.expr); t.pi.Kind() != term.Pi {
		t.typ, t.pi = m.eval(t.expr, t.in), nil
	}
}

// result returns the type that is left.
func (m *machine) result(t *telescope) val {
	if t.pi != nil {
		return m.eval(t.expr, t.in)
	}
	return t.typ
}
