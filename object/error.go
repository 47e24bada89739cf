package object

import (
	"errors"
	"fmt"
)

// A Class says what kind of answer an error is. Its value is the exit code.
type Class int

// The classes of error.
const (
	No       Class = 1 // rejected, corrupt, in conflict
	BadInput Class = 2 // bad usage or input
	Unknown  Class = 3 // could not tell: no Lean, a limit hit, a disk fault
)

// An Error says what went wrong and what to do about it.
// Callers match its Code, never its text.
type Error struct {
	Code      string `json:"code"`
	Class     Class  `json:"-"`
	Message   string `json:"message"`
	Remedy    string `json:"remedy"`
	Retryable bool   `json:"retryable"`
	Object    string `json:"object"`
	cause     error
}

// Codes that more than one package raises or matches.
const (
	// CodeNotFound means that nothing has that name.
	CodeNotFound = "not_found"
	// CodeMissingObject means that an object that is needed is not here.
	CodeMissingObject = "missing_object"
	// CodeCorrupt means that a pack, an object, a journal or an index is damaged.
	CodeCorrupt = "corrupt"
	// CodeConflict means that two versions or two results contradict each other.
	CodeConflict = "conflict"
	// CodeLimit means that the input is over a limit.
	CodeLimit = "limit_exceeded"
	// CodeInvalid means that an argument or a file is malformed.
	CodeInvalid = "invalid_input"
	// CodeUnknownSchema means that a later mcl wrote the object, pack or remote.
	CodeUnknownSchema = "unknown_schema"
)

// Errorf returns an error whose message is formatted as by [fmt.Errorf].
func Errorf(class Class, code, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Code: code, Class: class, Message: cause.Error(), cause: errors.Unwrap(cause)}
}

// Invalidf returns a [BadInput] error with the code [CodeInvalid].
func Invalidf(format string, args ...any) *Error {
	return Errorf(BadInput, CodeInvalid, format, args...)
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// WithRemedy sets the next step for the user and returns e.
func (e *Error) WithRemedy(format string, args ...any) *Error {
	e.Remedy = fmt.Sprintf(format, args...)
	return e
}

// WithObject names the object that the error is about and returns e.
func (e *Error) WithObject(name string) *Error {
	e.Object = name
	return e
}

// WithRetry marks the error as one that may pass by itself and returns e.
func (e *Error) WithRetry() *Error {
	e.Retryable = true
	return e
}

// HasCode reports whether err is, or wraps, an [Error] with that code.
func HasCode(err error, code string) bool {
	var e *Error
	return errors.As(err, &e) && e.Code == code
}

// Missing returns the error that a [Getter] gives for a block it does not hold.
func Missing(c CID) *Error {
	return Errorf(No, CodeMissingObject, "object %s is not here", c).WithObject(c.String()).
		WithRemedy("fetch it from a remote that has it; `mcl fsck` lists all that is missing")
}
