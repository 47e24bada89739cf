package typeset

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
)

// A macro is a command or an environment that the source defines.
type macro struct {
	parameters []parameter
	body       []token
	// after is the end of an environment.
	after []token
	// starred means that a star after its name is passed over.
	starred bool
}

type parameter struct {
	optional bool
	absent   []token
}

// expand replaces a command by its meaning, and reports whether it has one. It serves text and formulas alike.
func (l *latex) expand(t token) bool {
	if !t.isCommand() {
		return false
	}
	switch t {
	case `\expandafter`:
		first := l.next()
		l.nest(func() {
			if second := l.next(); second != end && !l.expand(second) {
				l.push(second)
			}
		})
		if first != end {
			l.push(first)
		}
	case `\csname`:
		l.push(token(`\` + cmp.Or(spell(l.expanded(l.until(`\endcsname`))), "relax")))
	case `\texorpdfstring`:
		shown := l.argument()
		l.argument()
		l.push(shown...)
	case `\ifplastex`, `\iftrue`, `\fi`, `\relax`, `\protect`, `\makeatletter`, `\makeatother`, `\global`, `\long`:
	case `\else`:
		l.skipTo(`\fi`)
	case `\iffalse`:
		l.skipTo(`\else`)
	default:
		if m := l.macros[t]; m != nil {
			l.call(m)
			return true
		}
		return l.define(t)
	}
	return true
}

func (l *latex) skipTo(stop token) {
	for depth := 0; ; {
		switch t := l.next(); {
		case t == end, depth == 0 && (t == stop || t == `\fi`):
			return
		case t == `\fi`:
			depth--
		case t.isCommand() && tex.IsConditional(string(t[1:])):
			depth++
		}
	}
}

// expanded returns tokens with their macros replaced.
func (l *latex) expanded(tokens []token) (result []token) {
	l.reading(tokens, func() {
		for t := l.next(); t != end; t = l.next() {
			if !l.expand(t) {
				result = append(result, t)
			}
		}
	})
	return result
}

func (l *latex) call(m *macro) {
	if m.starred {
		l.take("*")
		l.option()
	}
	arguments := make([][]token, len(m.parameters))
	for i, p := range m.parameters {
		if !p.optional {
			arguments[i] = l.argument()
		} else if given, ok := l.option(); ok {
			arguments[i] = given
		} else {
			arguments[i] = p.absent
		}
	}
	var body []token
	for i := 0; i < len(m.body) && len(body) <= l.budget; i++ {
		if m.body[i] != "#" || i+1 == len(m.body) {
			body = append(body, m.body[i])
			continue
		}
		i++
		if n, err := strconv.Atoi(string(m.body[i])); err == nil && n >= 1 && n <= len(arguments) {
			body = append(body, arguments[n-1]...)
		} else {
			body = append(body, m.body[i])
		}
	}
	l.push(body...)
}

func (l *latex) define(t token) bool {
	switch t {
	case `\newcommand`, `\renewcommand`, `\providecommand`, `\DeclareRobustCommand`:
		l.take("*")
		name := token(l.word())
		if m := l.latexMacro(); t != `\providecommand` || l.macros[name] == nil {
			l.setMacro(name, m)
		}
	case `\def`, `\gdef`, `\edef`, `\xdef`:
		name, m := l.next(), &macro{}
		for t := l.next(); t != end && t != "{"; t = l.next() {
			if t == "#" && len(m.parameters) < 9 {
				m.parameters = append(m.parameters, parameter{})
			}
		}
		m.body = l.until("}")
		l.setMacro(name, m)
	case `\let`:
		name := l.next()
		l.takeAfterSpace("=")
		if meaning := l.argument(); len(meaning) == 1 && l.macros[meaning[0]] != nil {
			l.setMacro(name, l.macros[meaning[0]])
		} else if len(meaning) == 1 && meaning[0] != `\relax` {
			// The command may be given another meaning next, so this one goes by a name that no source can spell.
			l.setMacro(name, &macro{body: []token{builtIn + meaning[0]}})
		}
	case `\NewDocumentCommand`, `\RenewDocumentCommand`:
		name, m := token(l.word()), &macro{}
		l.reading(l.argument(), func() {
			for kind := l.next(); kind != end; kind = l.next() {
				switch kind {
				case "m":
					m.parameters = append(m.parameters, parameter{})
				case "O":
					m.parameters = append(m.parameters, parameter{true, l.argument()})
				case "o":
					m.parameters = append(m.parameters, parameter{optional: true})
				}
			}
		})
		m.body = l.argument()
		l.setMacro(name, m)
	case `\DeclareMathOperator`:
		operator := `\operatorname{`
		if l.take("*") {
			operator = `\operatorname*{`
		}
		name := token(l.word())
		l.setMacro(name, &macro{body: tokenize(operator + l.word() + "}")})
	case `\DeclarePairedDelimiter`:
		name := token(l.word())
		l.setMacro(name, &macro{parameters: []parameter{{}}, starred: true, body: tokenize(`\left` + l.word() + ` #1\right` + l.word())})
	case `\newenvironment`, `\renewenvironment`:
		l.take("*")
		name := l.word()
		m := l.latexMacro()
		if m.after = l.argument(); name != "proof" {
			l.environments[name] = m
		}
	default:
		return l.defineCounted(t)
	}
	return true
}

// builtIn goes before a command to mean the command itself, whatever the source has made of it.
const builtIn = "\\\x01"

func (t token) own() token { return token(strings.TrimPrefix(string(t), builtIn)) }

// setMacro keeps the meaning of what refers and marks: the printed version of a blueprint defines these away.
func (l *latex) setMacro(name token, m *macro) {
	if name.isCommand() && !strings.Contains(" lean leanok uses proves mathlibok notready discussion label ref eqref cref Cref cite begin end par mclnode mclproof ", " "+string(name[1:])+" ") {
		l.macros[name] = m
	}
}

func (l *latex) latexMacro() *macro {
	count, _ := l.option()
	n, _ := strconv.Atoi(spell(count))
	m := &macro{parameters: make([]parameter, max(0, min(n, 9)))}
	if absent, ok := l.option(); ok && n > 0 {
		m.parameters[0] = parameter{true, absent}
	}
	m.body = l.argument()
	return m
}

// A theorem is an environment with a heading. One without a counter has no number.
type theorem struct{ title, counter string }

var theoremOption = regexp.MustCompile(`(\w+)\s*=\s*\{?([^,{}]+)`)

func (l *latex) defineCounted(t token) bool {
	switch t {
	case `\newtheorem`, `\spnewtheorem`, `\newmdtheoremenv`:
		numbered := !l.take("*")
		l.option()
		name := l.word()
		shared, _ := l.option()
		th := theorem{tex.Plain(spell(l.expanded(l.argument()))), cmp.Or(l.theorems[spell(shared)].counter, spell(shared), name)}
		if parent, ok := l.option(); ok {
			l.within[name] = spell(parent)
		}
		if !numbered {
			th.counter = ""
		}
		l.theorems[name] = th
	case `\declaretheorem`:
		before, _ := l.option()
		names := l.word()
		after, _ := l.option()
		for _, name := range tex.List(names) {
			l.theorems[name] = l.declared(name, spell(before)+","+spell(after))
		}
	case `\numberwithin`, `\counterwithin`:
		counter := l.word()
		l.within[counter] = l.word()
	case `\setcounter`, `\addtocounter`:
		counter := l.word()
		n, _ := strconv.Atoi(l.word())
		if t == `\addtocounter` {
			n += l.counters[counter]
		}
		l.counters[counter] = n
	default:
		return false
	}
	return true
}

func (l *latex) declared(name, options string) theorem {
	th := theorem{capital(name), name}
	for _, m := range theoremOption.FindAllStringSubmatch(options, -1) {
		switch value := strings.TrimSpace(m[2]); m[1] {
		case "name", "title":
			th.title = tex.Plain(value)
		case "sibling", "numberlike", "sharenumber":
			th.counter = cmp.Or(l.theorems[value].counter, value)
		case "numberwithin", "parent", "within":
			l.within[name] = value
		case "numbered":
			if value == "no" {
				th.counter = ""
			}
		}
	}
	return th
}

func capital(word string) string {
	if word == "" || !isLetter(word[0]) {
		return word
	}
	return strings.ToUpper(word[:1]) + word[1:]
}
