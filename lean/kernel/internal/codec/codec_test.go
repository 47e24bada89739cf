package codec

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// everyTerm builds a new copy, with no sharing, on each call.
func everyTerm(s *term.Store) term.Expr {
	name := s.Num(s.Name("a.é"), 1<<63)
	u := s.Param(s.Name("u"))
	c := func() term.Expr { return s.Const(name, s.IMax(s.Max(term.Zero, u), s.Succ(u)), u) }
	e := s.App(s.App(c(), c()), s.App(s.NatLit(new(big.Int).Lsh(big.NewInt(1), 70)), s.NatLit(new(big.Int))))
	e = s.Let(name, s.Sort(u), s.StrLit("\x00é"), s.Proj(s.Name("a"), 300, e), true)
	e = s.Let(name, s.Sort(u), s.StrLit(""), e, false)
	for info := range term.InstImplicit + 1 {
		e = s.Lam(term.Anonymous, s.BVar(1<<31), s.Pi(s.Name("x"), s.BVar(0), e, info), info)
	}
	return e
}

func samples(s *term.Store) []*term.Declaration {
	e, names := everyTerm(s), []term.Name{s.Name("T"), s.Name("T.c")}
	var all []*term.Declaration
	for _, c := range []term.Constant{
		{Kind: term.Axiom, Safety: term.Unsafe},
		{Kind: term.Definition, Safety: term.Partial, Value: e, Hint: term.HintAbbrev, All: names},
		{Kind: term.Definition, Value: e, Hint: term.HintOpaque},
		{Kind: term.Definition, Value: e, Hint: term.Regular(1<<32 - 1)},
		{Kind: term.Theorem, Value: e, All: names},
		{Kind: term.Opaque, Value: e},
		{Kind: term.Quotient, Quot: term.QuotInd},
	} {
		c.Name, c.LevelParams, c.Type = names[1], names, e
		all = append(all, &term.Declaration{Constants: []term.Constant{c}})
	}
	return append(all, &term.Declaration{Constants: []term.Constant{
		{Kind: term.Inductive, Name: names[0], Type: e, NumParams: 1, NumIndices: 2, NumNested: 3, IsRec: true, All: names[:1], Ctors: names[1:]},
		{Kind: term.Constructor, Name: names[1], Type: e, NumParams: 4, NumFields: 5, Index: 6, Induct: names[0]},
		{Kind: term.Recursor, Name: s.Name("T.rec"), Type: e, NumParams: 7, NumIndices: 8, NumMotives: 9, NumMinors: 10, K: true},
		{Kind: term.Recursor, Name: s.Name("T.rec_1"), Type: e, All: names, Rules: []term.Rule{{Ctor: names[1], NumFields: 11, RHS: e}}},
	}})
}

func encode(t testing.TB, s *term.Store, d *term.Declaration) []byte {
	t.Helper()
	data, err := NewEncoder(s).Append(nil, d)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func sameTerm(s *term.Store, a, b term.Expr) bool {
	x, y := s.Node(a), s.Node(b)
	if x.Kind() != y.Kind() || x.Info() != y.Info() {
		return false
	}
	switch x.Kind() {
	case term.App, term.Lam, term.Pi:
		return x.Name() == y.Name() && sameTerm(s, x.Type(), y.Type()) && sameTerm(s, x.Body(), y.Body())
	case term.Let:
		return s.LetName(x) == s.LetName(y) && sameTerm(s, x.Type(), y.Type()) && sameTerm(s, s.LetValue(x), s.LetValue(y)) && sameTerm(s, x.Body(), y.Body())
	case term.Proj:
		return x.Name() == y.Name() && x.Index() == y.Index() && sameTerm(s, x.Struct(), y.Struct())
	case term.NatLit:
		return s.NatValue(x).Cmp(s.NatValue(y)) == 0
	case term.StrLit:
		return s.StrValue(x) == s.StrValue(y)
	}
	return x.Name() == y.Name() && x.Index() == y.Index() && x.Levels() == y.Levels()
}

func TestDecodingGivesTheDeclarationBack(t *testing.T) {
	s := term.NewStore()
	encoder, decoder := NewEncoder(s), NewDecoder(s)
	for _, want := range samples(s) {
		data, _ := encoder.Append([]byte("kept"), want)
		got, err := decoder.Decode(bytes.TrimPrefix(data, []byte("kept")))
		if err != nil {
			t.Fatal(err)
		}
		unify := func(e *term.Expr) {
			if original := want.Constants[0].Type; sameTerm(s, *e, original) {
				*e = original
			}
		}
		for i := range got.Constants {
			c := &got.Constants[i]
			unify(&c.Type)
			unify(&c.Value)
			for j := range c.Rules {
				unify(&c.Rules[j].RHS)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestBytesIgnoreSharingAndTheOrderOfRecursors(t *testing.T) {
	s, other := term.NewStore(), term.NewStore()
	other.Name("T.rec_1.first")
	block, copied := samples(s)[7], samples(other)[7]
	copied.Constants[1].Type = everyTerm(other)
	slices.Reverse(copied.Constants[2:])
	if !bytes.Equal(encode(t, s, block), encode(t, other, copied)) {
		t.Error("the bytes differ")
	}
}

func TestDecoderRefuses(t *testing.T) {
	const axiom = "01 01 01 00 00 00 " // with no name or universes; its type follows
	for input, want := range map[string]string{
		"02":                                     "version",
		"01 00":                                  "neither one constant",
		"01 01 00 00 00 00 0200":                 "no known kind",
		"01 01 01 02 00 00 0200":                 "safety",
		"01 01 01 00 01 04 61 01 01 04 61":       "name is written twice",
		"01 01 01 00 01 04 ff":                   "not UTF-8",
		"01 ffffffffffffffff7f 01 00 00 00":      "cut off",
		axiom + "0200 00":                        "bytes follow",
		axiom + "02 8000":                        "padded",
		axiom + "02 8080808010":                  "out of range",
		axiom + "00 0200 0200":                   "term is written twice",
		axiom + "00 0200 12":                     "not yet written",
		axiom + "03 02 00 00":                    "level is written twice",
		axiom + "05 01 00":                       "literal is padded",
		axiom + "06 7f":                          "cut off",
		axiom + strings.Repeat("00", maxDepth+1): "too deeply",
	} {
		data, _ := hex.DecodeString(strings.ReplaceAll(input, " ", ""))
		if _, err := NewDecoder(term.NewStore()).Decode(data); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", input, err, want)
		}
	}
}

func TestEncoderRefuses(t *testing.T) {
	s := term.NewStore()
	block := samples(s)[7].Constants
	for name, constants := range map[string][]term.Constant{
		"a theorem without its proof": {{Kind: term.Theorem, Type: s.BVar(0)}},
		"a constructor alone":         block[1:2],
		"a type after a constructor":  {block[0], block[1], block[0]},
		"one recursor twice":          {block[0], block[2], block[2]},
	} {
		if _, err := NewEncoder(s).Append(nil, &term.Declaration{Constants: constants}); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// expectCanonical fails if data is accepted, and is not what the encoder writes.
func expectCanonical(t *testing.T, decoder *Decoder, encoder *Encoder, data []byte) (accepted bool) {
	d, err := decoder.Decode(data)
	if err != nil {
		return false
	}
	if again, err := encoder.Append(nil, d); !bytes.Equal(again, data) {
		t.Fatalf("%x is written again as %x, %v", data, again, err)
	}
	return true
}

func TestEveryChangedByteIsRefusedOrCanonical(t *testing.T) {
	s := term.NewStore()
	decoder, encoder, accepted := NewDecoder(s), NewEncoder(s), 0
	for _, d := range samples(s)[6:] {
		data := encode(t, s, d)
		for i, original := range data {
			for b := range 256 {
				if data[i] = byte(b); expectCanonical(t, decoder, encoder, data) {
					accepted++
				}
			}
			data[i] = original
		}
	}
	if accepted < 1000 {
		t.Errorf("only %d were accepted", accepted)
	}
}

func FuzzDecode(f *testing.F) {
	s := term.NewStore()
	for _, d := range samples(s) {
		f.Add(encode(f, s, d))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s := term.NewStore()
		expectCanonical(t, NewDecoder(s), NewEncoder(s), data)
	})
}
