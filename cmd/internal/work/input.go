package work

import (
	"bytes"
	"encoding/json"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

// A Path is a file or folder of the user's, made absolute by the CLI.
// "-" stays as it is. Agents can never send one.
type Path string

// A File is text that the CLI reads from a path, or from stdin for "-", and
// that an agent sends as a string.
type File struct {
	Name string
	Data []byte
}

// Given reports whether the file was supplied, even if it is empty.
func (f File) Given() bool { return f.Name != "" || len(f.Data) > 0 }

// UnmarshalJSON reads an agent's string as well as the daemon's own encoding.
func (f *File) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*f = File{Data: []byte(text)}
		return nil
	}
	type plain File
	return json.Unmarshal(data, (*plain)(f))
}

// Duration and Size are lengths of time and numbers of bytes, as users write them.
type (
	Duration = workspace.Duration
	Size     = workspace.Size
)

// MarshalJSON encodes on one line, and leaves < and > as they are in Lean goals.
func MarshalJSON(value any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(encoded.Bytes(), []byte("\n")), err
}

// MaxNote is the most bytes in a note.
const MaxNote = 4000

// CheckNote bounds text that an agent can make as long as it likes.
func CheckNote(notes ...string) error {
	for _, note := range notes {
		if len(note) > MaxNote {
			return object.Errorf(object.BadInput, object.CodeLimit, "a note of %d bytes is over the limit of %d", len(note), MaxNote).WithRemedy("shorten it")
		}
	}
	return nil
}
