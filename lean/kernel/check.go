package kernel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/check"
	"github.com/mathclaim/mcl/lean/kernel/internal/ndjson"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// Version names this kernel's rules and their implementation. An answer that
// was remembered under another version must not be reused.
func Version() string { return check.Version }

// Limits bound the check of each declaration. A zero field means its default.
type Limits struct {
	// Steps counts units of work, each some tens of nanoseconds. The default is 2^32.
	Steps int64
	// Depth counts nested calls. The default, 2^18, is also the most.
	Depth int
	// Memory counts the bytes that one check holds, without the terms. The default is 2 GiB.
	Memory int64
	// NumberBits bounds the result of arithmetic. The default is 2^26.
	NumberBits int
}

// Options adjust a check. The zero value is ready to use.
type Options struct {
	// Jobs is how many declarations are checked at once; by default, one on each core.
	Jobs   int
	Limits Limits
	// Progress is given each result as it comes: one at a time, in no fixed order.
	Progress func(Result)
}

// A Result is the answer for one declaration: a constant, or a block of
// inductive types with their constructors and recursors.
type Result struct {
	// Name is that of its first constant.
	Name string
	// Outcome is accepted if the declaration is right provided that all it uses are.
	Outcome object.Outcome
	// Reason says why it was not accepted.
	Reason string
	// Unfolded are the theorems whose proofs the check read. Of all others it
	// read only the statements.
	Unfolded []string
}

// A Report sums up a check.
type Report struct {
	// Outcome is rejected if any declaration is, or else undecided if any is.
	Outcome object.Outcome
	// Declarations and Constants count what has a result.
	Declarations, Constants int
	// Failures are the results that are no acceptance, in the order of the input.
	Failures []Result
	// Axioms are those that were declared, sorted.
	Axioms []string
}

// An InputError reports a line of an export that could not be read.
type InputError struct {
	Line   int
	Reason string
	// TooLarge is set if the line may be well formed, but is beyond a limit.
	TooLarge bool
}

func (e *InputError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// CheckExport checks a stream in lean4export's NDJSON format, 3.0 or later,
// which must declare all that it uses. The error is an [*InputError], the
// stream's own or the context's; the report then covers a part, and is not accepted.
func CheckExport(ctx context.Context, export io.Reader, options Options) (Report, error) {
	store := term.NewStore()
	report, err := check.NewImports(store, nil).Check(ctx, ndjson.NewReader(export, store).Next, options.internal(store))
	return publicReport(store, report, err), publicError(err)
}

func (o Options) internal(store *term.Store) check.Options {
	options := check.Options{Jobs: o.Jobs, Limits: check.Limits(o.Limits)}
	if o.Progress != nil {
		options.Progress = func(r check.Result) { o.Progress(publicResult(store, r)) }
	}
	return options
}

func publicResult(store *term.Store, r check.Result) Result {
	result := Result{Name: store.NameString(r.Declaration.Name()), Outcome: object.Accepted, Unfolded: sortedNames(store, r.Unfolded)}
	if r.Failure != nil {
		result.Outcome, result.Reason = object.Rejected, r.Failure.Reason
		if r.Failure.Undecided {
			result.Outcome = object.Undecided
		}
	}
	return result
}

// publicReport takes the error with which the check ended, if any.
func publicReport(store *term.Store, r check.Report, err error) Report {
	report := Report{Outcome: object.Accepted, Declarations: r.Declarations, Constants: r.Constants, Axioms: sortedNames(store, r.Axioms)}
	if err != nil {
		report.Outcome = object.Undecided
	}
	for _, failure := range r.Failures {
		result := publicResult(store, failure)
		report.Failures = append(report.Failures, result)
		if report.Outcome != object.Rejected {
			report.Outcome = result.Outcome
		}
	}
	return report
}

func publicError(err error) error {
	if e, ok := errors.AsType[*ndjson.Error](err); ok {
		return &InputError{Line: e.Line, Reason: e.Reason, TooLarge: e.Limit}
	}
	return err
}

func sortedNames(store *term.Store, names []term.Name) (sorted []string) {
	for _, name := range names {
		sorted = append(sorted, store.NameString(name))
	}
	slices.Sort(sorted)
	return sorted
}
