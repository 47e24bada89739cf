package fulltext

import "strings"

// A spelling gives one term to the characters and LaTeX commands that mean it.
type spelling struct{ term, characters, commands string }

// The terms are those of Lean's naming convention, so that a formula finds the lemma named after it.
var spellings = []spelling{
	{"le", "≤⩽≦", "le leq leqslant"}, {"ge", "≥⩾≧", "ge geq geqslant"}, {"ne", "≠", "ne neq"},
	{"mul", "×·⋅∗", "times cdot"}, {"div", "÷", "frac dfrac tfrac"}, {"dvd", "∣", "mid"}, {"inv", "⁻", ""},
	{"sum", "∑", ""}, {"prod", "∏", ""}, {"integral", "∫", "int"}, {"sqrt", "√", ""}, {"infinity", "∞", "infty"},
	{"forall", "∀", ""}, {"exists", "∃", ""}, {"not", "¬", "neg lnot"}, {"and", "∧", "land wedge"}, {"or", "∨", "lor vee"},
	{"imp", "→⇒⟹⟶", "to rightarrow Rightarrow implies"}, {"iff", "↔⇔⟺", "leftrightarrow Leftrightarrow"},
	{"mem", "∈", "in"}, {"notmem", "∉", "notin"}, {"subset", "⊆⊂", "subseteq"}, {"empty", "∅", "emptyset varnothing"},
	{"union", "∪⋃", "cup bigcup"}, {"inter", "∩⋂", "cap bigcap"}, {"comp", "∘", "circ"}, {"choose", "", "binom"},
	{"equiv", "≡≃", "simeq"}, {"iso", "≅", "cong"}, {"approx", "≈", ""}, {"mod", "", "pmod bmod"},
	{"floor", "⌊", "lfloor"}, {"ceil", "⌈", "lceil"}, {"top", "⊤", ""}, {"bot", "⊥", ""}, {"partial", "∂", ""},
	{"nat", "ℕ", "N"}, {"int", "ℤ", "Z"}, {"rat", "ℚ", "Q"}, {"real", "ℝ", "R"}, {"complex", "ℂ", "C"},
	{"alpha", "α", ""}, {"beta", "β", ""}, {"gamma", "γ", ""}, {"delta", "δ", ""}, {"epsilon", "ε", "varepsilon"},
	{"zeta", "ζ", ""}, {"eta", "η", ""}, {"theta", "θ", "vartheta"}, {"iota", "ι", ""}, {"kappa", "κ", ""},
	{"lambda", "λ", ""}, {"mu", "μ", ""}, {"nu", "ν", ""}, {"xi", "ξ", ""}, {"pi", "π", ""}, {"rho", "ρ", "varrho"},
	{"sigma", "σς", ""}, {"tau", "τ", ""}, {"phi", "φ", "varphi"}, {"chi", "χ", ""}, {"psi", "ψ", ""}, {"omega", "ω", ""},
	// Layout says nothing about content.
	{"", "−⊢✝", "left right big Big bigl bigr quad qquad displaystyle limits rfloor rceil dots ldots cdots begin end item " +
		"text textbf textit texttt textrm emph mathrm mathbf mathcal mathbb mathfrak mathsf mathscr operatorname"},
}

var symbolNames, commandNames = func() (map[rune]string, map[string]string) {
	symbols, commands := map[rune]string{}, map[string]string{}
	for _, s := range spellings {
		for _, r := range s.characters {
			symbols[r] = s.term
		}
		for command := range strings.FieldsSeq(s.commands) {
			commands[command] = s.term
		}
	}
	return symbols, commands
}()

var numberSets = map[string]string{"N": "nat", "Z": "int", "Q": "rat", "R": "real", "C": "complex"}

// plainLetters are the accented letters that Unicode does not decompose.
var plainLetters = map[rune]string{'ø': "o", 'ł': "l", 'đ': "d", 'ß': "ss", 'æ': "ae", 'œ': "oe", 'ı': "i", 'ð': "d", 'þ': "th"}

// operators lists longer spellings first.
var operators = []struct{ text, term string }{
	{"<->", "iff"}, {"<=>", "iff"}, {"<;>", ""}, {"<=", "le"}, {">=", "ge"}, {"!=", "ne"}, {"->", "imp"},
	{"=>", ""}, {":=", ""}, {"==", "eq"}, {"++", "append"}, {"**", ""},
	{"+", "add"}, {"*", "mul"}, {"^", "pow"}, {"=", "eq"}, {"<", "lt"}, {">", "gt"}, {"%", "mod"},
}

// operator names the ASCII punctuation that text starts with. Most has no name.
func operator(text string) (term string, size int) {
	switch text[0] {
	case '<', '>', '!', '-', '=', ':', '+', '*', '^', '%':
		for _, op := range operators {
			if op.text[0] == text[0] && strings.HasPrefix(text, op.text) {
				return op.term, len(op.text)
			}
		}
	}
	return "", 1
}
