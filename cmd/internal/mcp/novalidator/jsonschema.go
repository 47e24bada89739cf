// Package jsonschema takes the place of the validator that mcp-go links for
// two options which mcl leaves off: it checks arguments against its registry.
//
// That validator compiles five metaschemas when the program starts, which would
// more than double the time of every quick command. The replace line in the
// root go.mod puts this package there; deleting the line changes only speed.
package jsonschema

import (
	"errors"
	"io"
)

var errAbsent = errors.New("this program is built without mcp-go's JSON Schema validator")

// UnmarshalJSON always fails.
func UnmarshalJSON(io.Reader) (any, error) { return nil, errAbsent }

// A Compiler compiles nothing.
type Compiler struct{}

// NewCompiler returns a [Compiler].
func NewCompiler() *Compiler { return &Compiler{} }

// AddResource always fails.
func (*Compiler) AddResource(string, any) error { return errAbsent }

// Compile always fails.
func (*Compiler) Compile(string) (*Schema, error) { return nil, errAbsent }

// A Schema admits nothing.
type Schema struct{}

// Validate always fails.
func (*Schema) Validate(any) error { return errAbsent }

// A ValidationError has the fields that mcp-go reads. None is ever made.
type ValidationError struct {
	error
	InstanceLocation []string
	Causes           []*ValidationError
	ErrorKind        interface{ LocalizedString(printer any) string }
}
