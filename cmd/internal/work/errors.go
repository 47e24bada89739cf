package work

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

// Codes that several services raise.
const (
	// CodeUsage means that the command was given arguments or flags that do not go together.
	CodeUsage = "usage"
	// CodeNotForAgents means that only a person may do that.
	CodeNotForAgents = "not_for_agents"
	// CodeBadPath means that a file or folder is missing, or is of the wrong kind.
	CodeBadPath = "bad_path"
	// CodeNameTaken means that something else has that name.
	CodeNameTaken = "name_taken"
	// CodeAmbiguousName means that a name fits several things.
	CodeAmbiguousName = "ambiguous_name"
	// CodeNoResult means that there is no accepted proof or refutation to work on.
	CodeNoResult = "no_result"
	// CodeCancelled means that the work was interrupted, and can be asked for again.
	CodeCancelled = "cancelled"
	// CodeInternal means that mcl has a bug.
	CodeInternal = "internal"
	// CodeIdempotencyConflict means that the idempotency key was used for a different request.
	CodeIdempotencyConflict = "idempotency_conflict"
	// codeTimeout means that the time allowed ran out.
	codeTimeout  = "timeout"
	CodeDiskFull = "disk_full"
	// codePermissionDenied means that the system refused access to a file.
	codePermissionDenied = "permission_denied"
	// codeFailed means that something failed for a cause that mcl has no name for.
	codeFailed = "failed"
)

// Usagef returns a bad-usage error. The way in adds the command's example as its remedy.
func Usagef(format string, args ...any) error {
	return object.Errorf(object.BadInput, CodeUsage, format, args...)
}

// WithRemedy returns an error's message and remedy as one line.
func WithRemedy(err error) string {
	if refusal := (*object.Error)(nil); errors.As(err, &refusal) && refusal.Remedy != "" {
		return refusal.Message + "; " + refusal.Remedy
	}
	return err.Error()
}

// AsError gives any error a code, a class and a remedy.
func AsError(err error) *object.Error {
	var known *object.Error
	switch {
	case errors.Is(err, index.ErrRestricted):
		return object.Errorf(object.No, query.CodeRestricted, "%s", err.Error()).WithRemedy("work on something else")
	case errors.As(err, &known):
		whole := *known
		whole.Message = err.Error() // with what callers wrapped around it
		whole.Remedy = cmp.Or(whole.Remedy, "see the command's --help")
		return &whole
	case errors.Is(err, context.Canceled):
		return object.Errorf(object.Unknown, CodeCancelled, "interrupted").WithRemedy("run it again; nothing is half-written").WithRetry()
	case errors.Is(err, context.DeadlineExceeded):
		return object.Errorf(object.Unknown, codeTimeout, "%w", err).WithRemedy("run it again with more time").WithRetry()
	case errors.Is(err, syscall.ENOSPC):
		return object.Errorf(object.Unknown, CodeDiskFull, "%w", err).WithRemedy("free some space and run it again").WithRetry()
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.EISDIR), errors.Is(err, syscall.ENOTDIR), errors.Is(err, fs.ErrExist):
		return object.Errorf(object.BadInput, CodeBadPath, "%w", err).WithRemedy("check the path")
	case errors.Is(err, fs.ErrPermission):
		return object.Errorf(object.BadInput, codePermissionDenied, "%w", err).WithRemedy("check the file's permissions")
	}
	return object.Errorf(object.Unknown, codeFailed, "%w", err).WithRemedy("`mcl doctor` checks the store and the toolchain")
}
