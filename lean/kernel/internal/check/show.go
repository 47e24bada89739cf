package check

import (
	"fmt"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// show spells the start of a value, for a refusal. Variables are named by rank.
func (m *machine) show(v val) string {
	p := printer{machine: m}
	// Running out of a limit here must not turn a refusal into something else.
	if attempt(func() { p.print(v, 0) }) != nil {
		p.out.WriteString("…")
	}
	return "`" + p.out.String() + "`"
}

type printer struct {
	*machine
	out strings.Builder
}

// write writes strings as they are, and values as operands.
func (p *printer) write(depth int, parts ...any) {
	for _, part := range parts {
		if p.out.Len() > 200 {
			giveUp("enough")
		}
		v, isValue := part.(val)
		if !isValue {
			fmt.Fprint(&p.out, part)
			continue
		}
		switch p.at(v).kind {
		case levelZero, levelParam, levelList, vVar, vConst, vProj, vNat, vBigNat, vString:
			p.print(v, depth+1)
		default:
			p.out.WriteByte('(')
			p.print(v, depth+1)
			p.out.WriteByte(')')
		}
	}
}

func (p *printer) print(v val, depth int) {
	if depth > 8 {
		p.write(depth, "…")
		return
	}
	switch n := *p.at(v); n.kind {
	case levelZero:
		p.write(depth, "0")
	case levelSucc:
		offset := 0
		for ; p.at(v).kind == levelSucc; v = p.at(v).a {
			offset++
		}
		if v != zeroLevel {
			p.write(depth, v, "+")
		}
		p.write(depth, offset)
	case levelMax:
		p.write(depth, "max ", n.a, " ", n.b)
	case levelIMax:
		p.write(depth, "imax ", n.a, " ", n.b)
	case levelParam:
		p.write(depth, p.store.NameString(term.Name(n.a)))
	case levelList:
		p.print(n.a, depth)
		if n.b != none {
			p.write(depth, ", ", n.b)
		}
	case vVar:
		p.write(depth, "x", n.rank)
	case vSort:
		p.write(depth, "Sort ")
		p.print(n.a, depth)
	case vConst:
		p.write(depth, p.store.NameString(p.constants[n.a].Name))
		if n.b != none {
			p.write(depth, ".{", n.b, "}")
		}
	case vApp:
		p.write(depth, n.head)
		for _, arg := range p.arguments(v) {
			p.write(depth, " ", arg)
		}
	case vProj:
		p.write(depth, n.a, ".", int(n.b)+1)
	case vNat, vBigNat:
		if number := p.number(v, &p.x); number.BitLen() > 256 {
			p.write(depth, "(a number of ", number.BitLen(), " bits)")
		} else {
			p.write(depth, number)
		}
	case vString:
		p.write(depth, fmt.Sprintf("%.60q", p.texts[n.a]))
	default:
		word, arrow := "∀ ", ", "
		if n.kind == vLam {
			word, arrow = "fun ", " => "
		}
		x := p.variable(p.domain(v), n.rank)
		p.write(depth, word, x, " : ", p.domain(v), arrow)
		p.print(p.instantiate(v, x), depth+1)
	}
}
