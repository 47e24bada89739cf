package ndjson

import (
	"math/big"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// maxDigits bounds a literal, since reading one takes more than linear time.
const maxDigits = 1 << 20

var binderInfos = []string{"default", "implicit", "strictImplicit", "instImplicit"}

func (r *Reader) name(j item) term.Name   { return term.Name(r.names.at(j.uint64())) }
func (r *Reader) level(j item) term.Level { return term.Level(r.levels.at(j.uint64())) }
func (r *Reader) expr(j item) term.Expr   { return term.Expr(r.exprs.at(j.uint64())) }

func (r *Reader) readName(j item) term.Name {
	switch string(j.key()) {
	case "str":
		return r.store.Str(r.name(j.get("pre")), j.get("str").string())
	case "num":
		return r.store.Num(r.name(j.get("pre")), j.get("i").uint64())
	}
	fail("a name of kind %.40q", j.key())
	return 0
}

func (r *Reader) readLevel(j item) term.Level {
	switch kind := string(j.key()); kind {
	case "succ":
		return r.store.Succ(r.level(j))
	case "param":
		return r.store.Param(r.name(j))
	case "max", "imax":
		operands := each(j, r.level)
		if len(operands) != 2 {
			fail("%s takes two levels", kind)
		}
		if kind == "max" {
			return r.store.Max(operands[0], operands[1])
		}
		return r.store.IMax(operands[0], operands[1])
	}
	fail("a level of kind %.40q", j.key())
	return 0
}

func (r *Reader) readExpr(j item) term.Expr {
	s := r.store
	switch string(j.key()) {
	case "app":
		return s.App(r.expr(j.get("fn")), r.expr(j.get("arg")))
	case "lam":
		return s.Lam(r.readBinder(j))
	case "forallE":
		return s.Pi(r.readBinder(j))
	case "letE":
		return s.Let(r.name(j.get("name")), r.expr(j.get("type")), r.expr(j.get("value")), r.expr(j.get("body")), j.get("nondep").bool())
	case "const":
		return s.Const(r.name(j.get("name")), each(j.get("us"), r.level)...)
	case "bvar":
		return s.BVar(j.uint32())
	case "sort":
		return s.Sort(r.level(j))
	case "proj":
		return s.Proj(r.name(j.get("typeName")), j.get("idx").uint32(), r.expr(j.get("struct")))
	case "natVal":
		return s.NatLit(readNatural(j.string()))
	case "strVal":
		return s.StrLit(j.string())
	case "mdata":
		return r.expr(j.get("expr"))
	}
	fail("a term of kind %.40q", j.key())
	return 0
}

func (r *Reader) readBinder(j item) (name term.Name, typ, body term.Expr, info term.BinderInfo) {
	return r.name(j.get("name")), r.expr(j.get("type")), r.expr(j.get("body")), term.BinderInfo(j.get("binderInfo").oneOf(binderInfos...))
}

func readNatural(digits string) *big.Int {
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		fail("the literal %.40q is no natural number", digits)
	}
	if len(digits) > maxDigits {
		panic(tooLarge("a literal has more than a million digits"))
	}
	n, _ := new(big.Int).SetString(digits, 10)
	return n
}
