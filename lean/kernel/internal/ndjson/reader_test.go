package ndjson

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

const header = `{"meta":{"format":{"version":"3.1.0"},"imports":["A.B"]}}` + "\n"

// tables has every kind of entry, numbered sparsely and out of order.
const tables = header + `{"in":9000000000,"str":{"pre":0,"str":"a\u00e9\ud83d\ude00\n"}}
{"in":1,"num":{"i":7,"pre":9000000000}}
{"il":5,"param":1}
{"succ":5,"il":2}
{"il":3,"max":[0,2]}
{"il":4,"imax":[3,5]}
{"ie":7,"sort":4}
{"bvar":0,"ie":0}
{"const":{"name":1,"us":[0,5]},"ie":1}
{"app":{"arg":0,"fn":1},"ie":2}
{"ie":3,"lam":{"binderInfo":"instImplicit","body":2,"name":1,"type":7}}
{"forallE":{"binderInfo":"implicit","body":0,"name":0,"type":7},"ie":4}
{"ie":5,"natVal":"18446744073709551616"}
{"ie":6,"strVal":"é"}
{"ie":8,"proj":{"idx":2,"struct":6,"typeName":1}}
{"ie":9,"letE":{"body":8,"name":0,"nondep":true,"type":3,"value":5}}
{"ie":10,"mdata":{"data":{"k":[-1.5e3,null]},"expr":9}}
`

const (
	definition = `{"all":[1],"hints":{"regular":3},"levelParams":[1],"name":1,"safety":"partial","type":4,"value":10}`
	opaque     = `{"all":[],"isUnsafe":true,"levelParams":[],"name":1,"type":4,"value":3}`
	theorem    = `{"all":[],"levelParams":[],"name":1,"type":4,"value":3}`
	axiom      = `{"isUnsafe":false,"levelParams":[],"name":1,"type":4}`
	quotient   = `{"kind":"lift","levelParams":[],"name":1,"type":4}`
	types      = `[{"all":[1],"ctors":[1],"isRec":true,"isReflexive":false,"isUnsafe":false,"levelParams":[],"name":1,"numIndices":1,"numNested":2,"numParams":3,"type":7}]`
	ctors      = `[{"cidx":4,"induct":1,"isUnsafe":false,"levelParams":[],"name":1,"numFields":5,"numParams":3,"type":7}]`
	recs       = `[{"all":[1],"isUnsafe":false,"k":true,"levelParams":[],"name":1,"numIndices":1,"numMinors":6,"numMotives":7,"numParams":3,"rules":[{"ctor":1,"nfields":5,"rhs":3}],"type":7}]`

	format31 = tables + `{"def":` + definition + "}\n" + `{"opaque":` + opaque + "}\n" + `{"thm":` + theorem + "}\n" +
		`{"axiom":` + axiom + "}\n" + `{"quot":` + quotient + "}\n" +
		`{"inductive":{"ctors":` + ctors + `,"recs":` + recs + `,"types":` + types + "}}\n"
	format30 = tables + `{"def":[` + definition + "," + opaque + "]}\n" + `{"thm":[` + theorem + "]}\n" +
		`{"axiomInfo":` + axiom + "}\n" + `{"quotInfo":` + quotient + "}\n" +
		`{"inductive":{"constructorVals":` + ctors + `,"recursorVals":` + recs + `,"inductiveVals":` + types + "}}"
)

func readAll(in io.Reader) (*term.Store, []*term.Declaration, error) {
	s := term.NewStore()
	r := NewReader(in, s)
	var all []*term.Declaration
	for {
		d, err := r.Next()
		if errors.Is(err, io.EOF) {
			return s, all, nil
		} else if err != nil {
			return s, all, err
		}
		all = append(all, d)
	}
}

// dump lists every node and declaration, so that two readings can be compared.
func dump(s *term.Store, all []*term.Declaration) string {
	var b strings.Builder
	for e := range s.Len() {
		fmt.Fprintln(&b, *s.Node(term.Expr(e)))
	}
	for _, d := range all {
		fmt.Fprintln(&b, *d)
	}
	return b.String()
}

func TestReadsEveryShape(t *testing.T) {
	s, all, err := readAll(strings.NewReader(format31))
	if err != nil || len(all) != 6 {
		t.Fatalf("%d declarations, %v", len(all), err)
	}
	def := all[0].Constants[0]
	let := s.Node(def.Value)
	lam, proj, rec := s.Node(let.Type()), s.Node(let.Body()), all[5].Constants[2]
	got := fmt.Sprintln(s.NameString(def.Name), def.Hint == term.Regular(3), def.Safety == term.Partial, let.NonDep(),
		s.NatValue(s.Node(s.LetValue(let))), lam.Info() == term.InstImplicit, lam.Loose(), s.Node(lam.Body()).Loose(),
		proj.Index(), s.StrValue(s.Node(proj.Struct())), all[1].Constants[0].Safety == term.Unsafe,
		all[4].Constants[0].Quot == term.QuotLift, rec.NumMinors, rec.NumMotives, rec.Rules[0].NumFields)
	if want := "aé😀\n.7 true true true 18446744073709551616 true 0 1 2 é true true 6 7 5\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	meta, err := NewReader(strings.NewReader(format31), s).Meta()
	if err != nil || fmt.Sprint(meta.Format, meta.Imports) != "3.1.0[A.B]" {
		t.Errorf("meta is %v, %v", meta, err)
	}
}

func TestSpellingsReadAlike(t *testing.T) {
	s, all, _ := readAll(strings.NewReader(format31))
	want := dump(s, all)
	for name, in := range map[string]io.Reader{
		"format 3.0":       strings.NewReader(format30),
		"a byte at a time": iotest.OneByteReader(strings.NewReader(format31)),
		"from Windows":     strings.NewReader("\ufeff" + strings.ReplaceAll(format31, "\n", "\r\n\r\n")),
		"spaces":           strings.NewReader(strings.NewReplacer(":", " : ", ",", ",\t").Replace(format31)),
		"a long line":      strings.NewReader(strings.Replace(format31, "null", strings.Repeat(" ", 1<<18)+"null", 1)),
	} {
		if s, all, err := readAll(in); err != nil || dump(s, all) != want {
			t.Errorf("%s: read differently (%v)", name, err)
		}
	}
}

func TestRefusesMalformedInput(t *testing.T) {
	for _, c := range []struct {
		text, reason string
		limit        bool
	}{
		{"", "empty", false},
		{`{"ie":0,"bvar":0}`, "first line", false},
		{`{"meta":{"format":{"version":"2.0.0"}}}`, "3.0 or later", false},
		{header + header, "kind \"meta\"", false},
		{header + `{"app":{"arg":0,"fn":0},"ie":0}`, "before it is defined", false},
		{header + `{"in":0,"str":{"pre":0,"str":"a"}}`, "defined twice", false},
		{tables + `{"app":{"arg":0,"fn":1},"ie":7}`, "defined twice", false},
		{tables + `{"app":{"arg":00,"fn":1},"ie":20}`, "invalid JSON", false},
		{tables + `{"app":{"arg":0,"fn":1,"fn":2},"ie":20}`, "given twice", false},
		{tables + `{"app":{"arg":0},"ie":20}`, "missing", false},
		{tables + `{"app":{"arg":0,"fn":1},"ie":2`, "invalid JSON", false},
		{header + `{"ie":0,"bvar":0} x`, "text follows", false},
		{header + `{"ie":0,"bvar":-1}`, "natural number", false},
		{header + `{"ie":0,"fvar":0}`, "kind \"fvar\"", false},
		{header + `{"ie":0,"natVal":"-1"}`, "no natural number", false},
		{header + `{"ie":0,"strVal":"\ud800\u0041"}`, "surrogate", false},
		{header + `{"ie":0,"strVal":"\x"}`, "escape", false},
		{header + "{\"ie\":0,\"strVal\":\"\xff\"}", "UTF-8", false},
		{header + `{"il":1,"max":[0]}`, "two levels", false},
		{header + `{"inductive":{"types":[],"ctors":[],"recs":[]}}`, "no type", false},
		{header + `{"ie":0,"bvar":4294967296}`, "32 bits", true},
		{header + `{"ie":18446744073709551616,"bvar":0}`, "64 bits", true},
		{header + `{"ie":0,"natVal":"` + strings.Repeat("9", maxDigits+1) + `"}`, "digits", true},
		{header + strings.Repeat("[", 1000), "too deep", true},
	} {
		_, _, err := readAll(strings.NewReader(c.text))
		e, ok := errors.AsType[*Error](err)
		if !ok || !strings.Contains(e.Reason, c.reason) || e.Limit != c.limit || e.Line != strings.Count(strings.TrimSuffix(c.text, "\n"), "\n")+1 {
			t.Errorf("%.200q: got %#v, want %q", strings.TrimPrefix(c.text, tables), err, c.reason)
		}
	}
}

func TestAFailingStreamIsNoEnd(t *testing.T) {
	broken := errors.New("broken")
	if _, _, err := readAll(io.MultiReader(strings.NewReader(format31), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

// A space at the end of each line keeps it from readCommonLines.
func FuzzShortcutAgreesWithParser(f *testing.F) {
	f.Add(format31)
	f.Add(format30)
	f.Fuzz(func(t *testing.T, text string) {
		s1, all1, err1 := readAll(strings.NewReader(text))
		s2, all2, err2 := readAll(strings.NewReader(strings.ReplaceAll(text+"\n", "\n", " \n")))
		if (err1 == nil) != (err2 == nil) || dump(s1, all1) != dump(s2, all2) {
			t.Errorf("the readings differ: %v, %v", err1, err2)
		}
	})
}
