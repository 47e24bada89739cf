package term

// A Walker finds what declarations mention. It is for one goroutine, and keeps
// its memory from one call to the next.
type Walker struct {
	store     *Store
	stack     []Expr
	exprs     marks
	constants marks
	levels    marks
	found     Mentions
}

// Mentions are what the terms of a declaration name, each once.
type Mentions struct {
	// Constants includes the structures of projections, and the declaration's
	// own constants if it names them.
	Constants []Name
	// Params are the universe parameters.
	Params []Name
	// Literals need constants that no term names: Nat, and for a string
	// String, String.ofList, List, Char and Char.ofNat.
	NatLit, StrLit bool
}

// NewWalker returns a walker over the terms of s.
func NewWalker(s *Store) *Walker { return &Walker{store: s} }

// Declaration returns what d's types, values and rules mention. The result is
// valid until the next call.
func (w *Walker) Declaration(d *Declaration) Mentions {
	var roots []Expr
	for i := range d.Constants {
		c := &d.Constants[i]
		roots = append(roots, c.Type, c.Value)
		for _, r := range c.Rules {
			roots = append(roots, r.RHS)
		}
	}
	return w.Exprs(roots...)
}

// Exprs returns what the roots mention. The result is valid until the next call.
func (w *Walker) Exprs(roots ...Expr) Mentions {
	w.exprs.clear()
	w.constants.clear()
	w.levels.clear()
	w.found = Mentions{Constants: w.found.Constants[:0], Params: w.found.Params[:0]}
	stack := w.stack[:0]
	for i := range roots {
		stack = append(stack, roots[len(roots)-1-i])
	}
	for len(stack) > 0 {
		e := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for e != None && w.exprs.add(uint32(e)) {
			n := w.store.Node(e)
			e = None
			switch n.Kind() {
			case App, Lam, Pi:
				e, stack = Expr(n.a), append(stack, Expr(n.b))
			case Let:
				e, stack = n.Type(), append(stack, n.Body(), w.store.LetValue(n))
			case Proj:
				w.constant(n.Name())
				e = n.Struct()
			case Const:
				w.constant(n.Name())
				if n.HasParam() {
					w.params(w.store.Levels(n.Levels())...)
				}
			case Sort:
				w.params(n.Level())
			case NatLit:
				w.found.NatLit = true
			case StrLit:
				w.found.StrLit = true
			}
		}
	}
	w.stack = stack
	return w.found
}

func (w *Walker) constant(n Name) {
	if w.constants.add(uint32(n)) {
		w.found.Constants = append(w.found.Constants, n)
	}
}

func (w *Walker) params(roots ...Level) {
	stack := append(make([]Level, 0, 16), roots...)
	for len(stack) > 0 {
		l := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch n := w.store.Level(l); {
		case !n.HasParam || !w.levels.add(uint32(l)):
		case n.Kind == LevelParam:
			w.found.Params = append(w.found.Params, n.Param)
		default:
			stack = append(stack, n.B, n.A)
		}
	}
}

// marks is a set of indices that is emptied in time proportional to its size.
type marks struct {
	bits  []uint64
	dirty []uint32
}

// add reports whether i is new.
func (m *marks) add(i uint32) bool {
	word, bit := i/64, uint64(1)<<(i%64)
	if int(word) >= len(m.bits) {
		m.bits = append(m.bits, make([]uint64, int(word)+1-len(m.bits))...)
	}
	old := m.bits[word]
	if old == 0 {
		m.dirty = append(m.dirty, word)
	}
	m.bits[word] = old | bit
	return old&bit == 0
}

func (m *marks) clear() {
	for _, word := range m.dirty {
		m.bits[word] = 0
	}
	m.dirty = m.dirty[:0]
}
