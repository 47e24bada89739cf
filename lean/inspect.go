package lean

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A Message is something said of a stretch of a file.
type Message struct {
	// Severity is error, warning or info, or else sorry for the goal that one leaves.
	Severity  string `json:"severity"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Message   string `json:"message"`
}

// An Inspection is what was found in a file that came with no statement. It is no verdict:
// the file says what it declares, and could leave out or restate whatever it was asked to prove.
type Inspection struct {
	Messages []Message
	// Stopped says which limit or fault ended the work, if one did.
	Stopped string
	Time    time.Duration
}

// Faultless reports whether the work ended, with no error and no sorry.
func (i Inspection) Faultless() bool {
	return i.Stopped == "" && !slices.ContainsFunc(i.Messages, func(m Message) bool { return m.Severity == "error" || m.Severity == "sorry" })
}

// everything is the theorem that rests on all of an inspected file.
const everything = "_mcl.everything"

// Inspect runs r's proof and gives Lean's messages. If they show no fault, the
// checker takes all that the file declares, and its refusal is added as an error.
func (j *Judge) Inspect(ctx context.Context, r Request) (found Inspection, err error) {
	j, source := j.metered(), plaintext.Decode(r.Proof)
	var elaborated struct {
		Messages []Message      `json:"messages"`
		Lines    map[string]int `json:"lines"`
		Terms    string         `json:"terms"`
	}
	err = kernelOnce(source, true, func(once bool) error {
		args := struct {
			sourceArgs
			Once bool `json:"once"`
		}{sourceArgs{string(source), everything}, once}
		elaborated.Messages, elaborated.Terms = nil, ""
		err := j.askWorker(ctx, r.Env, source, r.Limits.after(j.spent.wall), "inspect", args, &elaborated)
		if found.Messages = elaborated.Messages[:min(len(elaborated.Messages), maxMessages+maxHoles)]; err != nil {
			return err
		} else if !found.Faultless() {
			return refuse(object.ReasonElaborationFailed, "Lean reported an error")
		}
		replay := Replay{Env: r.Env, Terms: []byte(elaborated.Terms), Theorem: everything, Axioms: r.Axioms, Limits: r.Limits.after(j.spent.wall)}
		c, err := j.kernelCheck(ctx, replay, "")
		if err != nil {
			return err
		}
		return j.accept(ctx, new(Verdict), c, replay)
	})
	found.Time = j.spent.wall
	refused, _ := errors.AsType[*refusal](err)
	switch {
	case refused == nil && err != nil:
		return Inspection{}, err
	case refused == nil:
	case slices.Contains([]object.Reason{object.ReasonResourceLimit, object.ReasonUnavailable, object.ReasonKernelsDisagree}, refused.Reason):
		return Inspection{Stopped: cmp.Or(refused.explain(proofFile), string(refused.Reason)), Time: found.Time}, nil
	case found.Faultless():
		found.Messages = append(found.Messages, refused.asMessage(elaborated.Lines))
	}
	for i, m := range found.Messages {
		found.Messages[i].Message = plaintext.Shorten(m.Message, 16<<10)
	}
	slices.SortStableFunc(found.Messages, func(a, b Message) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return found, nil
}

// asMessage words the refusal of a whole file as an error at the declaration that led to it.
func (r *refusal) asMessage(lines map[string]int) Message {
	subject, line := "the file", 1
	if len(r.Path) > 1 {
		// Lean names the axiom of a native evaluation after the declaration that asked for it.
		first, _, isNative := strings.Cut(r.Path[1], "._native.")
		if line = cmp.Or(lines[first], line); len(r.Path) > 2 || isNative && lines[first] > 0 {
			subject = printable(first)
		}
	}
	return Message{Severity: "error", Line: line, EndLine: line, Message: "mcl: " + strings.Replace(r.explain(proofFile), everything, subject, 1)}
}
