package ndjson

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// maxWriteDepth bounds the nesting of what is written, and so the stack.
const maxWriteDepth = 1 << 19

var errTooDeep = errors.New("a term is nested too deeply to write")

// A Writer writes declarations in format 3.1.0, as lean4export does, since
// other kernels rely on more than the format says: entries are numbered in
// order and none is repeated, terms that differ only in their binders' names
// and kinds are one entry, and no let is marked `nondep`.
type Writer struct {
	// Renamed gives constants other names. It must be set before they are written.
	Renamed map[term.Name]term.Name
	// Exact keeps the names and kinds of all binders, for a reader that shows terms to people.
	Exact bool

	out      *bufio.Writer
	store    *term.Store
	names    map[term.Name]int
	levels   map[term.Level]int
	exprs    map[term.Expr]int
	distinct map[entryShape]int
	tooDeep  bool
}

// A entryShape is a term whose operands are entries.
type entryShape struct {
	kind    term.Kind
	a, b, c int
	text    string
	binder  term.Name
	info    term.BinderInfo
}

// NewWriter returns a writer of terms in store, and writes the first line. It ignores meta.Format.
func NewWriter(out io.Writer, store *term.Store, meta Meta) *Writer {
	w := &Writer{
		out: bufio.NewWriter(out), store: store, names: map[term.Name]int{term.Anonymous: 0},
		levels: map[term.Level]int{term.Zero: 0}, exprs: map[term.Expr]int{}, distinct: map[entryShape]int{},
	}
	imports := ""
	if len(meta.Imports) > 0 {
		imports = `,"imports":` + listOf(meta.Imports, quoted)
	}
	w.line(`{"meta":{"exporter":{"name":"mcl","version":"2"},"format":{"version":"3.1.0"},"lean":{"githash":%s,"version":%s}%s}}`,
		quoted(meta.LeanCommit), quoted(meta.LeanVersion), imports)
	return w
}

// Flush writes what is buffered, and returns the first error of any call.
func (w *Writer) Flush() error {
	if w.tooDeep {
		return errTooDeep
	}
	return w.out.Flush()
}

// Write writes a declaration, after the entries that it needs.
func (w *Writer) Write(d *term.Declaration) {
	if first := &d.Constants[0]; first.Kind < term.Inductive {
		key := [...]string{term.Axiom: "axiom", term.Definition: "def", term.Theorem: "thm", term.Opaque: "opaque", term.Quotient: "quot"}[first.Kind]
		w.line(`{"%s":%s}`, key, w.constant(first))
		return
	}
	members := map[term.ConstantKind][]string{}
	for i := range d.Constants {
		c := &d.Constants[i]
		members[c.Kind] = append(members[c.Kind], w.constant(c))
	}
	w.line(`{"inductive":{"ctors":[%s],"recs":[%s],"types":[%s]}}`,
		strings.Join(members[term.Constructor], ","), strings.Join(members[term.Recursor], ","), strings.Join(members[term.Inductive], ","))
}

func (w *Writer) constant(c *term.Constant) string {
	constants := func(names []term.Name) string {
		return listOf(names, func(n term.Name) string { return strconv.Itoa(w.constantName(n)) })
	}
	// A reader may look up each parameter as a level, used or not.
	params := listOf(c.LevelParams, func(n term.Name) string {
		w.level(w.store.Param(n), 0)
		return strconv.Itoa(w.name(n, 0))
	})
	fields := fmt.Sprintf(`"name":%d,"levelParams":%s,"type":%d`, w.constantName(c.Name), params, w.expr(c.Type, 0))
	add := func(format string, args ...any) { fields += fmt.Sprintf(format, args...) }
	switch c.Kind {
	case term.Definition, term.Theorem, term.Opaque:
		add(`,"value":%d,"all":%s`, w.expr(c.Value, 0), constants(c.All))
	case term.Quotient:
		add(`,"kind":"%s"`, [...]string{"type", "ctor", "lift", "ind"}[c.Quot])
	case term.Inductive:
		add(`,"numParams":%d,"numIndices":%d,"numNested":%d,"all":%s,"ctors":%s,"isRec":%t,"isReflexive":%t`,
			c.NumParams, c.NumIndices, c.NumNested, constants(c.All), constants(c.Ctors), c.IsRec, c.IsReflexive)
	case term.Constructor:
		add(`,"induct":%d,"cidx":%d,"numParams":%d,"numFields":%d`, w.constantName(c.Induct), c.Index, c.NumParams, c.NumFields)
	case term.Recursor:
		add(`,"numParams":%d,"numIndices":%d,"numMotives":%d,"numMinors":%d,"all":%s,"k":%t,"rules":%s`,
			c.NumParams, c.NumIndices, c.NumMotives, c.NumMinors, constants(c.All), c.K, listOf(c.Rules, w.rule))
	}
	switch c.Kind {
	case term.Theorem, term.Quotient:
	case term.Definition:
		add(`,"hints":%s,"safety":"%s"`, hintText(c.Hint), [...]string{"safe", "unsafe", "partial"}[c.Safety])
	default:
		add(`,"isUnsafe":%t`, c.Safety != term.Safe)
	}
	return "{" + fields + "}"
}

func (w *Writer) rule(r term.Rule) string {
	return fmt.Sprintf(`{"ctor":%d,"nfields":%d,"rhs":%d}`, w.constantName(r.Ctor), r.NumFields, w.expr(r.RHS, 0))
}

func hintText(h term.Hint) string {
	switch h {
	case term.HintOpaque:
		return `"opaque"`
	case term.HintAbbrev:
		return `"abbrev"`
	}
	height, _ := h.Height()
	return fmt.Sprintf(`{"regular":%d}`, height)
}

// line leaves an error of the stream for Flush to find.
func (w *Writer) line(format string, args ...any) {
	_, _ = fmt.Fprintf(w.out, format, args...)
	_ = w.out.WriteByte('\n')
}

func (w *Writer) stopsAt(depth int) bool {
	w.tooDeep = w.tooDeep || depth > maxWriteDepth
	return w.tooDeep
}

func (w *Writer) constantName(n term.Name) int {
	if other, ok := w.Renamed[n]; ok {
		n = other
	}
	return w.name(n, 0)
}

func (w *Writer) name(n term.Name, depth int) int {
	if i, ok := w.names[n]; ok || w.stopsAt(depth) {
		return i
	}
	part := w.store.NamePart(n)
	prefix := w.name(part.Prefix, depth+1)
	i := len(w.names)
	if w.names[n] = i; part.IsNum {
		w.line(`{"in":%d,"num":{"i":%d,"pre":%d}}`, i, part.Num, prefix)
	} else {
		w.line(`{"in":%d,"str":{"pre":%d,"str":%s}}`, i, prefix, quoted(part.Str))
	}
	return i
}

func (w *Writer) level(l term.Level, depth int) int {
	if i, ok := w.levels[l]; ok || w.stopsAt(depth) {
		return i
	}
	var entry string
	switch n := w.store.Level(l); n.Kind {
	case term.LevelSucc:
		entry = fmt.Sprintf(`"succ":%d`, w.level(n.A, depth+1))
	case term.LevelMax:
		entry = fmt.Sprintf(`"max":[%d,%d]`, w.level(n.A, depth+1), w.level(n.B, depth+1))
	case term.LevelIMax:
		entry = fmt.Sprintf(`"imax":[%d,%d]`, w.level(n.A, depth+1), w.level(n.B, depth+1))
	default:
		entry = fmt.Sprintf(`"param":%d`, w.name(n.Param, 0))
	}
	i := len(w.levels)
	w.levels[l] = i
	w.line(`{"il":%d,%s}`, i, entry)
	return i
}

func (w *Writer) expr(e term.Expr, depth int) int {
	if i, ok := w.exprs[e]; ok || w.stopsAt(depth) {
		return i
	}
	n := w.store.Node(e)
	s := w.shapeOf(n, depth+1)
	i, ok := w.distinct[s]
	if !ok {
		i = len(w.distinct)
		w.distinct[s] = i
		w.entry(i, s, n)
	}
	if n.Shared() {
		w.exprs[e] = i
	}
	return i
}

func (w *Writer) shapeOf(n *term.Node, depth int) entryShape {
	s := entryShape{kind: n.Kind()}
	if w.Exact && s.kind == term.Let {
		s.binder, s.info = w.store.LetName(n), n.Info()
	} else if w.Exact && (s.kind == term.Lam || s.kind == term.Pi) {
		s.binder, s.info = n.Name(), n.Info()
	}
	switch s.kind {
	case term.App:
		s.a, s.b = w.expr(n.Fn(), depth), w.expr(n.Arg(), depth)
	case term.Lam, term.Pi:
		s.a, s.b = w.expr(n.Type(), depth), w.expr(n.Body(), depth)
	case term.Let:
		s.a, s.c, s.b = w.expr(n.Type(), depth), w.expr(w.store.LetValue(n), depth), w.expr(n.Body(), depth)
	case term.Const:
		s.a = w.constantName(n.Name())
		s.text = listOf(w.store.Levels(n.Levels()), func(l term.Level) string { return strconv.Itoa(w.level(l, 0)) })
	case term.BVar:
		s.text = strconv.FormatUint(uint64(n.Index()), 10)
	case term.Sort:
		s.a = w.level(n.Level(), 0)
	case term.Proj:
		s.a, s.b, s.text = w.constantName(n.Name()), w.expr(n.Struct(), depth), strconv.FormatUint(uint64(n.Index()), 10)
	case term.NatLit:
		s.text = w.store.NatValue(n).String()
	case term.StrLit:
		s.text = w.store.StrValue(n)
	}
	return s
}

func (w *Writer) entry(i int, s entryShape, n *term.Node) {
	switch s.kind {
	case term.App:
		w.line(`{"app":{"arg":%d,"fn":%d},"ie":%d}`, s.b, s.a, i)
	case term.Lam:
		w.line(`{"ie":%d,"lam":{"binderInfo":"%s","body":%d,"name":%d,"type":%d}}`, i, binderInfos[n.Info()], s.b, w.name(n.Name(), 0), s.a)
	case term.Pi:
		w.line(`{"forallE":{"binderInfo":"%s","body":%d,"name":%d,"type":%d},"ie":%d}`, binderInfos[n.Info()], s.b, w.name(n.Name(), 0), s.a, i)
	case term.Let:
		w.line(`{"ie":%d,"letE":{"body":%d,"name":%d,"nondep":%t,"type":%d,"value":%d}}`, i, s.b, w.name(w.store.LetName(n), 0), s.info != 0, s.a, s.c)
	case term.Const:
		w.line(`{"const":{"name":%d,"us":%s},"ie":%d}`, s.a, s.text, i)
	case term.BVar:
		w.line(`{"bvar":%s,"ie":%d}`, s.text, i)
	case term.Sort:
		w.line(`{"ie":%d,"sort":%d}`, i, s.a)
	case term.Proj:
		w.line(`{"ie":%d,"proj":{"idx":%s,"struct":%d,"typeName":%d}}`, i, s.text, s.b, s.a)
	case term.NatLit:
		w.line(`{"ie":%d,"natVal":"%s"}`, i, s.text)
	case term.StrLit:
		w.line(`{"ie":%d,"strVal":%s}`, i, quoted(s.text))
	}
}

func listOf[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return "[" + strings.Join(texts, ",") + "]"
}

func quoted(text string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}
