package tex

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
)

var (
	beginOrEnd = regexp.MustCompile(`^\\(begin|end)\{[^{}]+\}$`)
	firstBegin = regexp.MustCompile(`\\begin\{([^{}]+)\}`)
	parameters = regexp.MustCompile(`^(#\d|\s)*`)
	optionName = regexp.MustCompile(`\b(?:name|title)\s*=\s*\{?([^,{}]+)`)
)

// define reads a definition, whose body is no part of the document's text.
func (l *loader) define(s *source, command string) bool {
	switch command {
	case "newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "DeclareMathOperator", "def", "gdef",
		"NewDocumentCommand", "RenewDocumentCommand":
		l.defineMacro(s, command)
	case "newenvironment", "renewenvironment":
		s.Take('*')
		name := s.argument()
		s.Option()
		s.Option()
		if m := firstBegin.FindStringSubmatch(s.argument()); m != nil {
			l.wrappers[name] = m[1]
		}
		s.Group()
	case "newtheorem", "spnewtheorem", "newmdtheoremenv":
		s.Take('*')
		s.Option()
		name := s.argument()
		s.Option()
		l.Kinds[name] = strings.ToLower(cmp.Or(Plain(s.argument()), name))
	case "declaretheorem":
		before, _ := s.Option()
		names := s.argument()
		after, _ := s.Option()
		for _, name := range List(names) {
			l.Kinds[name] = strings.ToLower(name)
			if m := optionName.FindStringSubmatch(before + "," + after); m != nil {
				l.Kinds[name] = strings.ToLower(Plain(m[1]))
			}
		}
	default:
		return false
	}
	return true
}

func (l *loader) defineMacro(s *source, command string) {
	s.Take('*')
	name := s.argument()
	if name == "" && s.Take('\\') {
		s.At--
		word, _ := s.Next()
		name = `\` + word
	}
	s.At += len(parameters.FindString(s.Text[s.At:]))
	s.Option()
	_, hasDefault := s.Option()
	if strings.HasSuffix(command, "DocumentCommand") {
		hasDefault = strings.Trim(s.argument(), "m ") != ""
	}
	body := s.argument()
	switch {
	case command == "DeclareMathOperator":
		l.Macros = append(l.Macros, ingest.Properties(name, `\operatorname{`+body+"}")...)
	case beginOrEnd.MatchString(body):
		l.shorthands[strings.TrimPrefix(name, `\`)] = body
	case !hasDefault && len(name) > 1:
		l.Macros = append(l.Macros, ingest.Properties(name, body)...)
	}
}

// usualKinds are environments that a class or a package commonly defines out of sight.
var usualKinds = map[string]string{
	"theorem": "theorem", "thm": "theorem", "lemma": "lemma", "lem": "lemma", "proposition": "proposition", "prop": "proposition",
	"corollary": "corollary", "cor": "corollary", "definition": "definition", "defn": "definition",
	"conjecture": "conjecture", "conj": "conjecture", "claim": "claim", "question": "question", "problem": "problem",
}

// Kind returns what an environment is, such as "lemma", or "" if it is not like a theorem.
func (d *Document) Kind(environment string) string {
	bare := strings.TrimSuffix(environment, "*")
	printed := cmp.Or(d.Kinds[environment], d.Kinds[bare], usualKinds[bare])
	// "Main Theorem" and "\theoremname" are theorems, and "Sub-lemma" is a kind of its own.
	for word := range strings.FieldsSeq(strings.NewReplacer(`\protect`, "", `\`, " ").Replace(printed)) {
		if kind := usualKinds[strings.TrimSuffix(word, "name")]; kind != "" {
			return kind
		}
	}
	return printed
}
