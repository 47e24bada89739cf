package lean

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// A Sorry is a place where a file leaves a goal open.
type Sorry struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	// Goal has the hypotheses under the file's own names.
	Goal string `json:"goal"`
}

// Tried is what Lean said of a snippet. The snippet ran as code, so none of it is evidence.
type Tried struct {
	Messages []object.Diagnostic `json:"messages"`
	Sorries  []Sorry             `json:"sorries"`
}

// Try runs r's proof or tactics in the sandbox, and judges nothing. With a statement, a proof that does not repeat
// its definitions is put after them. Lines count from the start of what was sent; any before it is line 0.
func (j *Judge) Try(ctx context.Context, r Request, lemmas ...Lemma) (Tried, error) {
	file, err := j.compose(ctx, r, true, lemmas)
	if err != nil {
		return Tried{}, err
	}
	var said []object.Diagnostic
	err = j.askWorker(ctx, r.Env, file.source, r.Limits, "try", sourceArgs{Source: string(file.source)}, &said)
	if refused, ok := errors.AsType[*refusal](err); ok && (refused.Reason == object.ReasonResourceLimit || refused.Reason == object.ReasonUnavailable) {
		return Tried{}, object.Errorf(object.Unknown, string(refused.Reason), "the snippet did not finish: %s", refused.explain(proofFile)).
			WithRemedy("try less at a time, or raise --timeout or --memory")
	} else if ok {
		return Tried{[]object.Diagnostic{{Line: 1, Severity: "error", Message: refused.explain(proofFile)}}, []Sorry{}}, nil
	} else if err != nil {
		return Tried{}, err
	}
	messages, sorries := splitSorries(tidy(said, ""))
	// The goals say more than the warning does.
	messages = slices.DeleteFunc(messages, warnsOfSorry)
	file.locate(messages, sorries)
	slices.SortStableFunc(messages, func(a, b object.Diagnostic) int { return a.Line - b.Line })
	return Tried{append([]object.Diagnostic{}, messages...), append([]Sorry{}, sorries...)}, nil
}

func warnsOfSorry(d object.Diagnostic) bool {
	return d.Severity == "warning" && strings.HasPrefix(d.Message, "declaration uses")
}

// splitSorries takes out the diagnostics in which a worker reports goals.
func splitSorries(said []object.Diagnostic) (messages []object.Diagnostic, sorries []Sorry) {
	for _, d := range said {
		if found := (Sorry{d.Line, d.Column, d.Message}); d.Severity != "sorry" {
			messages = append(messages, d)
		} else if !slices.Contains(sorries, found) {
			sorries = append(sorries, found)
		}
	}
	slices.SortStableFunc(sorries, func(a, b Sorry) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return messages, sorries
}

var searchesLemmas = regexp.MustCompile(`\b(?:exact|apply|try)\?`)

// workerHeader is [headerOf] for a file that is to be run. One that searches the library gets
// imports of its own, which come with the index; see Try.lean. Other files do not wait for that.
func workerHeader(source []byte) string {
	if bytes.IndexByte(source, '?') >= 0 && searchesLemmas.Match(source) {
		return headerOf(source) + "-- with the index of lemmas\n"
	}
	return headerOf(source)
}
