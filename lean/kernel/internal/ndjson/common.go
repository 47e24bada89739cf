package ndjson

import "github.com/mathclaim/mcl/lean/kernel/internal/term"

// readCommonLines reads applications and binders for as long as they are spelt
// exactly as lean4export spells them, which is 19 lines in 20. It only saves
// time: readLine gives the same terms.
func (r *Reader) readCommonLines() {
	for {
		n := r.readCommonLine(r.buf[r.pos:r.whole])
		if n == 0 {
			return
		}
		r.pos += n
	}
}

// readCommonLine returns the length of the line that it read, or 0.
func (r *Reader) readCommonLine(lines []byte) int {
	var index uint64
	var e term.Expr
	var b binder
	if rest := skip(lines, `{"app":{"arg":`); rest != nil {
		arg, rest := number(rest)
		fn, rest := number(skip(rest, `,"fn":`))
		index, rest = number(skip(rest, `},"ie":`))
		if rest = skip(rest, "}\n"); rest == nil {
			return 0
		}
		r.line++
		e = r.store.App(term.Expr(r.exprs.at(fn)), term.Expr(r.exprs.at(arg)))
		lines = lines[:len(lines)-len(rest)]
	} else if rest := skip(lines, `{"ie":`); rest != nil {
		index, rest = number(rest)
		if rest = skip(b.read(skip(rest, `,"lam":`)), "}}\n"); rest == nil {
			return 0
		}
		r.line++
		e = r.store.Lam(b.resolve(r))
		lines = lines[:len(lines)-len(rest)]
	} else {
		index, rest = number(skip(b.read(skip(lines, `{"forallE":`)), `},"ie":`))
		if rest = skip(rest, "}\n"); rest == nil {
			return 0
		}
		r.line++
		e = r.store.Pi(b.resolve(r))
		lines = lines[:len(lines)-len(rest)]
	}
	r.exprs.define(index, uint32(e))
	return len(lines)
}

type binder struct {
	name, typ, body uint64
	info            term.BinderInfo
}

func (b *binder) read(s []byte) []byte {
	s = skip(s, `{"binderInfo":"`)
	for i, word := range binderInfos {
		if rest := skip(s, word); rest != nil {
			b.info = term.BinderInfo(i)
			b.body, rest = number(skip(rest, `","body":`))
			b.name, rest = number(skip(rest, `,"name":`))
			b.typ, rest = number(skip(rest, `,"type":`))
			return rest
		}
	}
	return nil
}

func (b *binder) resolve(r *Reader) (name term.Name, typ, body term.Expr, info term.BinderInfo) {
	return term.Name(r.names.at(b.name)), term.Expr(r.exprs.at(b.typ)), term.Expr(r.exprs.at(b.body)), b.info
}

// skip returns what follows prefix in s. Like number, it returns nil if s does
// not match, and so if s is nil.
func skip(s []byte, prefix string) []byte {
	if len(s) < len(prefix) || string(s[:len(prefix)]) != prefix {
		return nil
	}
	return s[len(prefix):]
}

func number(s []byte) (n uint64, rest []byte) {
	i := 0
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		n = n*10 + uint64(s[i]-'0')
	}
	if i == 0 || i > 18 || i > 1 && s[0] == '0' {
		return 0, nil
	}
	return n, s[i:]
}
