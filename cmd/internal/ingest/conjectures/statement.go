package conjectures

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
)

// A reading is one theorem, cut out of its file.
type reading struct {
	// written is its statement as the file has it, and rendering as source has it.
	written, rendering string
	// source is empty if the theorem cannot be stated without knowing its answer.
	source, proof string
	isQuestion    bool
	answer        string
	notes         []string
	caution       string
}

var (
	anyAnswer     = regexp.MustCompile(`\banswer\(`)
	unknownAnswer = regexp.MustCompile(`\banswer\(\s*\(?\s*(by\s+)?sorry\b`)
	// Either side of an ↔ may hold the answer to a question of yes or no.
	answerFirst = regexp.MustCompile(`^\s*answer\(\s*(sorry|True|False)\s*(?::\s*Prop\s*)?\)\s*(?:↔|<->)\s*`)
	answerLast  = regexp.MustCompile(`\s*(?:↔|<->)\s*answer\(\s*(sorry|True|False)\s*(?::\s*Prop\s*)?\)$`)
	nameOrPart  = regexp.MustCompile(`[\pL\pN_'!?]+`)
)

func (f *file) read(index int) (reading, error) {
	c := f.commands[index]
	colon, end := f.Signature(c)
	if colon < 0 || colon+1 >= end {
		return reading{}, errors.New(c.Name + " has no statement")
	}
	r := reading{written: f.Text[c.KeywordAt:end]}
	from, to := colon+1, end
	if m := answerFirst.FindStringSubmatch(f.Code[from:to]); m != nil {
		r.isQuestion, r.answer, from = true, m[1], from+len(m[0])
	} else if m := answerLast.FindStringSubmatch(f.Code[from:to]); m != nil && !hasBinder(f.Code[from:to]) {
		r.isQuestion, r.answer, to = true, m[1], to-len(m[0])
	}
	if r.answer == "sorry" {
		r.answer = ""
	}
	if from >= to {
		return reading{}, errors.New(c.Name + " asks no question")
	}
	signature := f.filled(c.KeywordAt, colon+1)
	if r.isQuestion {
		signature += " "
		r.notes = []string{"a question of yes or no: the statement says yes, and is to be proved or refuted"}
	} else if at := anyAnswer.FindStringIndex(f.Code[from:to]); at != nil {
		opener := from + at[1] - 1
		r.answer = ingest.OneLine(f.Text[opener+1 : opener+max(leantext.Closer(f.Code[opener:to]), 1)])
		r.caution = "The source filled in this answer. An answer can restate the question, so review it."
	}
	// "lemma" needs Mathlib, and means the same.
	r.rendering = "theorem" + strings.TrimPrefix(signature, c.Keyword) + f.filled(from, to)

	context, unknown := f.context(index, f.Code[c.Start:end])
	// Lean reads an unknown proposition as True, which would pin the question as "yes".
	if unknown || unknownAnswer.MatchString(f.Code[c.KeywordAt:colon]+f.Code[from:to]) {
		return reading{written: r.written}, nil
	}
	r.source = context + f.prefix(c) + r.rendering + leantext.Sorry + closers(c)
	if f.HasProof(c) && !r.isQuestion {
		context, _ = f.context(index, f.Code[c.Start:c.End])
		r.proof = context + f.prefix(c) + r.rendering + f.filled(end, c.End) + "\n" + closers(c)
	}
	return r, nil
}

// hasBinder reports whether a quantifier, or the like, reaches to the end of code.
func hasBinder(code string) (found bool) {
	leantext.Outside(code, func(i int) bool {
		found = code[i] == ',' || strings.HasPrefix(code[i:], ":=") || strings.HasPrefix(code[i:], "=>") || strings.HasPrefix(code[i:], "↦")
		return !found
	})
	return found
}

// filled returns a stretch of the file with each answer(x) written as (x).
func (f *file) filled(from, to int) string {
	var text strings.Builder
	at := from
	for _, m := range anyAnswer.FindAllStringIndex(f.Code[from:to], -1) {
		text.WriteString(f.Text[at : from+m[0]])
		at = from + m[1] - 1
	}
	return text.String() + f.Text[at:to]
}

var bookkeeping = regexp.MustCompile(`^\s*(category|AMS|formal_proof|conditional)\b`)

// prefix returns what comes before a command's keyword, without comments and the repository's own attributes.
func (f *file) prefix(c *leantext.Command) string {
	var words []string
	at := c.Start
	for _, list := range c.Attributes {
		words = append(words, strings.Fields(f.Code[at:list[0]])...)
		var kept []string
		for _, item := range f.items(list) {
			if !bookkeeping.MatchString(f.Code[item[0]:item[1]]) {
				kept = append(kept, strings.TrimSpace(f.Text[item[0]:item[1]]))
			}
		}
		if at = list[1]; len(kept) > 0 {
			words = append(words, "@["+strings.Join(kept, ", ")+"]")
		}
	}
	return strings.Join(slices.Concat(words, strings.Fields(f.Code[at:c.KeywordAt]), []string{""}), " ")
}

// context returns the commands before a theorem. Other theorems, and definitions that hold an
// unknown answer, are left out unless something kept names them. unknown means that one of the latter was.
func (f *file) context(index int, uses string) (text string, unknown bool) {
	named := map[string]bool{}
	note := func(code string) {
		for _, word := range nameOrPart.FindAllString(code, -1) {
			named[word] = true
		}
	}
	note(strings.Replace(uses, f.commands[index].Name, "", 1))
	var kept []string
	for _, c := range slices.Backward(f.commands[:index]) {
		code := f.Code[c.NameEnd:c.End]
		isNamed := named[c.Name[strings.LastIndex(c.Name, ".")+1:]]
		hasHole := unknownAnswer.MatchString(code)
		isDefinition := c.Keyword == "def" || c.Keyword == "abbrev"
		if c.Keyword == "example" || strings.HasPrefix(c.Keyword, "#") || !isNamed && (c.IsTheorem() || hasHole && isDefinition) {
			continue
		}
		unknown = unknown || hasHole
		note(code)
		kept = append(kept, f.prefix(c)+f.filled(c.KeywordAt, c.End)+"\n\n")
	}
	slices.Reverse(kept)
	return strings.Join(kept, ""), unknown
}

func closers(c *leantext.Command) string {
	var text strings.Builder
	for _, name := range slices.Backward(c.Open) {
		text.WriteString("\n" + strings.TrimSpace("end "+name) + "\n")
	}
	return text.String()
}
