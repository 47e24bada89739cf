package lean

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A Lemma is a proof file, with the theorem that it proves.
type Lemma struct {
	Proof   []byte
	Theorem string
}

// WithLemmas writes r's proof, or its tactics, as a file that first proves
// the lemmas, leaving out what the statement declares already. The result
// proves nothing until [Judge.Check] has accepted it. If the files cannot be
// joined, the error has [CodeBadSketch].
func (j *Judge) WithLemmas(ctx context.Context, r Request, lemmas []Lemma) ([]byte, error) {
	stated, err := j.state(ctx, r.Env, r.Statement, r.Theorem, r.Limits, false)
	if err != nil {
		return nil, statementError(err)
	}
	proof, statement := r.Proof, plainLines(r.Statement)
	if r.Tactics != "" {
		if proof, err = stated.withTactics(r.Tactics, r.Refute); err != nil {
			return nil, err
		}
	}
	own, err := j.listCommands(ctx, r.Env, statement, stated.Theorem, r.Limits)
	if err != nil || len(own.Commands) == 0 {
		return nil, sketchError("the statement cannot be read", orMisplaced(err))
	}
	at := own.Commands[len(own.Commands)-1].Start
	if proof = plainLines(proof); !bytes.HasPrefix(proof, statement[:at]) {
		return nil, object.Errorf(object.BadInput, CodeBadSketch, "lemmas go before the theorem, and this file does not start as the statement does").
			WithRemedy("copy the statement up to its theorem exactly, or send tactics")
	}
	present := map[string]bool{}
	for _, c := range own.Commands[:len(own.Commands)-1] {
		present[c.identity(statement)] = true
	}
	imports := slices.Collect(strings.Lines(headerOf(proof)))
	var added strings.Builder
	for _, lemma := range lemmas {
		source := plainLines(lemma.Proof)
		listed, err := j.listCommands(ctx, r.Env, source, lemma.Theorem, r.Limits)
		if err != nil {
			return nil, sketchError("the proof of "+lemma.Theorem+" cannot be read", err)
		}
		added.WriteString(borrow(source, listed, present))
		for line := range strings.Lines(headerOf(source)) {
			if strings.Contains(line, "import ") && !slices.Contains(imports, line) {
				imports = append(imports, line)
			}
		}
	}
	whole := edited(proof, []edit{{span{at, at}, added.String()}})
	return append([]byte(strings.Join(imports, "")), whole[headerEnd(whole):]...), nil
}

// borrow returns the commands of a lemma's file that are not present yet, with each scope that they open closed again.
func borrow(source []byte, listed listing, present map[string]bool) string {
	var text strings.Builder
	var open []string
	for _, c := range listed.Commands {
		if present[c.identity(source)] {
			continue
		}
		present[c.identity(source)] = c.Declares != "" && len(open) == 0
		switch word, name, _ := strings.Cut(strings.TrimPrefix(c.identity(source), "noncomputable "), " "); {
		case word == "namespace" || word == "section":
			open = append(open, name)
		case word == "end" && len(open) > 0:
			open = open[:len(open)-1]
		}
		text.WriteString(c.of(source) + "\n\n")
	}
	for _, name := range slices.Backward(open) {
		text.WriteString("end " + name + "\n\n")
	}
	return text.String()
}

func orMisplaced(err error) error {
	if err == nil {
		return errMisplaced()
	}
	return err
}
