package proofs

import (
	"context"
	"errors"
	"io"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean/kernel"
	"github.com/mathclaim/mcl/object"
)

// codeMalformedExport means that a file is not in lean4export's NDJSON format.
const codeMalformedExport = "malformed_export"

// ExportLimits bound the check of an export. What they leave out is the kernel's default.
type ExportLimits struct {
	Timeout work.Duration
	Memory  work.Size
	Steps   int64
	Jobs    int
}

// An ExportCheck is what mcl's own kernel says of an export.
type ExportCheck struct {
	Verdict object.Outcome `json:"verdict"`
	// Declarations counts the constants that have an answer.
	Declarations int      `json:"declarations"`
	Refused      []string `json:"refused"`
	Undecided    []string `json:"undecided"`
	// Reasons explains each of those, in the order of the file.
	Reasons []Objection `json:"reasons"`
	// Axioms are all that the file declares. They are not judged.
	Axioms []string `json:"axioms"`
	// Stopped says why the file was not checked to its end.
	Stopped string `json:"stopped,omitempty"`
}

// An Objection says why a declaration was not accepted.
type Objection struct {
	Name    string         `json:"name"`
	Verdict object.Outcome `json:"verdict"`
	Reason  string         `json:"reason"`
}

// ExitCode is that of the verdict.
func (c ExportCheck) ExitCode() int { return judge.ExitCode(c.Verdict) }

// CheckExport sends a lean4export file through mcl's own kernel. It needs no Lean.
func CheckExport(ctx context.Context, s *work.Store, name string, export io.Reader, limits ExportLimits) (ExportCheck, error) {
	if limits.Jobs < 0 || limits.Jobs > maxJobs || limits.Steps < 0 {
		return ExportCheck{}, work.Usagef("--steps cannot be negative, and --jobs must be between 1 and %d", maxJobs)
	}
	if limits.Timeout.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limits.Timeout.Duration)
		defer cancel()
	}
	progress := s.Progress("declarations checked", 0)
	defer progress.Done()
	report, err := kernel.CheckExport(ctx, export, kernel.Options{
		Jobs: limits.Jobs, Limits: kernel.Limits{Steps: limits.Steps, Memory: limits.Memory.Bytes},
		Progress: func(kernel.Result) { progress.Add(1) },
	})
	out := ExportCheck{
		Verdict: report.Outcome, Declarations: report.Constants,
		Refused: []string{}, Undecided: []string{}, Reasons: []Objection{}, Axioms: append([]string{}, report.Axioms...),
	}
	switch unread, ok := errors.AsType[*kernel.InputError](err); {
	case ok && !unread.TooLarge:
		return out, object.Errorf(object.BadInput, codeMalformedExport, "%s:%d: %s", name, unread.Line, text.Sanitize(unread.Reason)).
			WithRemedy("give the UTF-8 output of lean4export, in format 3.0 or later, or a file from `mcl export lean4export`")
	case ok:
		out.Stopped = unread.Error()
	case errors.Is(err, context.DeadlineExceeded):
		out.Stopped = "the time limit ran out"
	case err != nil:
		return out, err
	}
	for _, failure := range report.Failures {
		if failure.Outcome == object.Rejected {
			out.Refused = append(out.Refused, failure.Name)
		} else {
			out.Undecided = append(out.Undecided, failure.Name)
		}
		out.Reasons = append(out.Reasons, Objection{failure.Name, failure.Outcome, failure.Reason})
	}
	return out, nil
}
