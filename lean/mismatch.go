package lean

import (
	"context"
	"fmt"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// mismatch refuses a proof of something else. It names the first declaration
// that differs and shows both sides, as far as they can be printed.
func (j *Judge) mismatch(ctx context.Context, r Request, s stated, proofTerms []byte, c checked) error {
	switch {
	case r.Refute && c.Proves == s.Checked.Hash:
		return refuse(object.ReasonStatementMismatch, "%s proves the statement, not its negation; leave out --refute", s.Theorem)
	case !r.Refute && c.Refutes == s.Checked.Hash:
		return refuse(object.ReasonStatementMismatch, "%s proves the negation of the statement; use --refute to record that", s.Theorem)
	}
	var sides [2]outline
	for i, terms := range [][]byte{[]byte(s.Terms), proofTerms} {
		if d, err := j.describe(ctx, r.Env, terms, s.Theorem, r.Limits, true); err == nil {
			sides[i] = d.Outline
		}
	}
	name := firstDifference(sides[0], sides[1], s.Theorem)
	why := name + " differs from the statement's"
	if r.Refute && name == s.Theorem {
		why = name + " is not the negation of the statement"
	}
	// Two terms can read back as each other and still not be the same, as when only an instance differs.
	var texts [2]string
	for _, least := range []detail{leastDetail, everyArgument, everyProof} {
		for i, side := range sides {
			passages, _ := j.render(ctx, r.Env, side, s.Theorem, least, r.Limits)
			texts[i] = passageOn(passages, name)
		}
		if texts[0] != texts[1] || texts[0] == "" {
			break
		}
	}
	for i, label := range []string{"statement", "proof"} {
		if text := texts[i]; text != "" {
			why += fmt.Sprintf("\nin the %s:\n  %s", label, strings.ReplaceAll(plaintext.Shorten(text, 3500), "\n", "\n  "))
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return refuse(object.ReasonStatementMismatch, "%s", why)
}

// firstDifference returns the first definition that both sides have in different forms, or else the theorem.
func firstDifference(statement, proof outline, theorem string) string {
	hashes := map[string]string{}
	for _, part := range proof.Parts {
		hashes[part.Name] = part.Hash
	}
	for _, part := range statement.Parts {
		if hash, ok := hashes[part.Name]; ok && hash != part.Hash {
			return part.Name
		}
	}
	return theorem
}

func passageOn(passages []Passage, name string) string {
	for _, p := range passages {
		if p.Name == name {
			return p.Text
		}
	}
	return ""
}
