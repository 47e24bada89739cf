package lean

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// Reasons that the helper gives beside those of package object.
const (
	reasonMissingImport    object.Reason = "missing_import"
	reasonAmbiguousTheorem object.Reason = "ambiguous_theorem"
)

// A refusal is a negative answer from the helper, or a limit that stopped it.
type refusal struct {
	Reason      object.Reason       `json:"reason"`
	Detail      string              `json:"detail"`
	Path        []string            `json:"path"`
	Diagnostics []object.Diagnostic `json:"diagnostics"`
	// passing marks what another try might not meet.
	passing bool
	// kernels holds each kernel's answer, if more than Lean's was asked.
	kernels []object.KernelAnswer
}

func refuse(reason object.Reason, format string, args ...any) *refusal {
	return &refusal{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

func (r *refusal) Error() string { return r.Detail }

// outOfHeartbeats reports whether Lean's first error is its limit on work. Later errors may only follow from that.
func (r *refusal) outOfHeartbeats() bool {
	i := slices.IndexFunc(r.Diagnostics, func(d object.Diagnostic) bool { return d.Severity == "error" })
	return r.Reason == object.ReasonElaborationFailed && i >= 0 && heartbeatsRanOut.MatchString(r.Diagnostics[i].Message)
}

var heartbeatsRanOut = regexp.MustCompile(`\(deterministic\) timeout|\(kernel\) deterministic timeout`)

// explain returns the detail, or Lean's first error with its place in file.
func (r *refusal) explain(file string) string {
	for _, d := range r.Diagnostics {
		if d.Severity == "error" {
			return fmt.Sprintf("%s:%d:%d: %s", file, d.Line, d.Column, printable(plaintext.Shorten(d.Message, 4000)))
		}
	}
	return printable(plaintext.Shorten(r.Detail, 8000))
}

const maxMessages = 50

// tidy makes a worker's diagnostics fit to store and show, and finds their goals.
func tidy(diagnostics []object.Diagnostic, file string) []object.Diagnostic {
	var kept []object.Diagnostic
	for _, d := range diagnostics[:min(len(diagnostics), maxMessages+maxHoles)] {
		message := printable(plaintext.Shorten(strings.TrimSpace(d.Message), 16<<10))
		kept = append(kept, object.Diagnostic{
			File: file, Line: d.Line, Column: d.Column, Severity: printable(plaintext.Shorten(d.Severity, 16)), Message: message, Goal: goalIn(message),
		})
	}
	return kept
}

// startsGoal matches a goal's first line: its case, a hypothesis or its conclusion.
var startsGoal = regexp.MustCompile(`(?m)^(?:case \S+$|⊢ |[^\s:` + "`" + `]+(?: [^\s:` + "`" + `]+)* :(?: |$))`)

// goalIn returns the first goal that a message shows, with its hypotheses.
func goalIn(message string) string {
	for paragraph := range strings.SplitSeq(message, "\n\n") {
		if strings.Contains("\n"+paragraph, "\n⊢ ") {
			return paragraph[startsGoal.FindStringIndex(paragraph)[0]:]
		}
	}
	return ""
}

// printable escapes the characters that could move a terminal's cursor or reorder what a reader sees.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)) {
			fmt.Fprintf(&out, `\u{%x}`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
