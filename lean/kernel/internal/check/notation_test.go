package check

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A parser reads terms in a notation close to Lean's, with nothing implicit:
//
//	fun (x y : A) => b    (x : A) -> B    A -> B    let x : A := v; b
//	Sort l    Prop    Type    c.{l k}    proj S 0 e    12    "text"    #3
//
// A level is a number, a name, (succ l), (max l k) or (imax l k).
type parser struct {
	store  *term.Store
	tokens []string
	bound  []string
}

var tokenPattern = regexp.MustCompile(`"[^"]*"|\.\{|:=|[():;}]|[^\s():;{}.]+(\.[^\s():;{}.]+)*`)

func parseTerm(s *term.Store, text string) term.Expr {
	p := &parser{store: s, tokens: tokenPattern.FindAllString(text, -1)}
	e := p.term()
	p.expect("")
	return e
}

func (p *parser) peek(i int) string {
	if i >= len(p.tokens) {
		return ""
	}
	return p.tokens[i]
}

func (p *parser) next() string {
	token := p.peek(0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return token
}

func (p *parser) expect(token string) {
	if got := p.next(); got != token {
		panic(fmt.Sprintf("expected %q, found %q before %q", token, got, p.tokens))
	}
}

func (p *parser) atBinder() bool {
	end := slices.IndexFunc(p.tokens[min(1, len(p.tokens)):], func(t string) bool { return t == ":" || t == "(" || t == ")" || t == "let" })
	return p.peek(0) == "(" && p.peek(end+1) == ":"
}

func (p *parser) under(name string, parse func() term.Expr) term.Expr {
	p.bound = append(p.bound, name)
	defer func() { p.bound = p.bound[:len(p.bound)-1] }()
	return parse()
}

// binders reads any binders, an arrow if there is one, and the body.
func (p *parser) binders(arrow string, bind func(term.Name, term.Expr, term.Expr, term.BinderInfo) term.Expr) term.Expr {
	if !p.atBinder() {
		p.expect(arrow)
		return p.term()
	}
	p.next()
	var one func(names, typeTokens []string) term.Expr
	one = func(names, typeTokens []string) term.Expr {
		if len(names) == 0 {
			return p.binders(arrow, bind)
		}
		p.tokens = typeTokens
		typ := p.term()
		p.expect(")")
		return bind(p.store.Name(names[0]), typ, p.under(names[0], func() term.Expr { return one(names[1:], typeTokens) }), term.Default)
	}
	colon := slices.Index(p.tokens, ":")
	return one(p.tokens[:colon], p.tokens[colon+1:])
}

func (p *parser) term() term.Expr {
	switch {
	case p.peek(0) == "fun":
		p.next()
		return p.binders("=>", p.store.Lam)
	case p.atBinder():
		return p.binders("->", p.store.Pi)
	case p.peek(0) == "let":
		p.next()
		name := p.next()
		p.expect(":")
		typ := p.term()
		p.expect(":=")
		value := p.term()
		p.expect(";")
		return p.store.Let(p.store.Name(name), typ, value, p.under(name, p.term), false)
	}
	e := p.atom()
	for !slices.Contains([]string{"", ")", "->", ":=", ";"}, p.peek(0)) {
		e = p.store.App(e, p.atom())
	}
	if p.peek(0) == "->" {
		p.next()
		return p.store.Pi(term.Anonymous, e, p.under("", p.term), term.Default)
	}
	return e
}

func (p *parser) atom() term.Expr {
	s, token := p.store, p.next()
	if n, ok := new(big.Int).SetString(token, 10); ok {
		return s.NatLit(n)
	}
	for i, name := range slices.Backward(p.bound) {
		if name == token {
			return s.BVar(uint32(len(p.bound) - 1 - i))
		}
	}
	switch token {
	case "(":
		defer p.expect(")")
		return p.term()
	case "Prop":
		return s.Sort(term.Zero)
	case "Type":
		return s.Sort(s.Succ(term.Zero))
	case "Sort":
		return s.Sort(p.level())
	case "proj":
		return s.Proj(s.Name(p.next()), number(p.next()), p.atom())
	}
	switch token[0] {
	case '"':
		return s.StrLit(strings.Trim(token, `"`))
	case '#':
		return s.BVar(number(token[1:]))
	}
	var levels []term.Level
	if p.peek(0) == ".{" {
		for p.next(); p.peek(0) != "}"; {
			levels = append(levels, p.level())
		}
		p.next()
	}
	return s.Const(s.Name(token), levels...)
}

func (p *parser) level() term.Level {
	s, token := p.store, p.next()
	if n, err := strconv.Atoi(token); err == nil {
		l := term.Zero
		for range n {
			l = s.Succ(l)
		}
		return l
	}
	if token != "(" {
		return s.Param(s.Name(token))
	}
	defer p.expect(")")
	switch p.next() {
	case "succ":
		return s.Succ(p.level())
	case "max":
		return s.Max(p.level(), p.level())
	}
	return s.IMax(p.level(), p.level())
}

func number(text string) uint32 {
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		panic(err)
	}
	return uint32(n)
}

// binding is "(x : A)", as text.
type binding struct{ name, typ string }

var bindingStart = regexp.MustCompile(`^\((\S+) : `)

// splitBindings takes the leading "(x : A)" or "(x : A) ->" off text.
func splitBindings(text string) (bindings []binding, rest string) {
	for {
		text = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), "->"))
		match := bindingStart.FindStringSubmatch(text)
		if match == nil {
			return bindings, text
		}
		end := 1
		for depth := 1; depth > 0; end++ {
			depth += strings.Count(text[end:end+1], "(") - strings.Count(text[end:end+1], ")")
		}
		bindings, text = append(bindings, binding{match[1], text[len(match[0]) : end-1]}), text[end:]
	}
}

func abstract(prefix string, bindings []binding, arrow, body string) string {
	if len(bindings) == 0 {
		return body
	}
	for _, b := range bindings {
		prefix += "(" + b.name + " : " + b.typ + ") "
	}
	return prefix + arrow + " " + body
}

func forall(bindings []binding, body string) string { return abstract("", bindings, "->", body) }
func lambda(bindings []binding, body string) string { return abstract("fun ", bindings, "=>", body) }

func applied(fn string, bindings ...binding) string {
	for _, b := range bindings {
		fn += " " + b.name
	}
	return fn
}
