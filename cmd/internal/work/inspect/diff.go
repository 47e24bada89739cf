package inspect

import (
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// An ObjectDiff is how two objects differ, with their marks and Lean text.
type ObjectDiff struct {
	From object.CID `json:"from,omitzero"`
	To   object.CID `json:"to"`
	// Patch is a unified diff, and is empty if they are the same.
	Patch string `json:"patch"`
}

// DiffObjects compares two objects, or with b empty, a version and its parent.
func DiffObjects(view index.View, a, b string) (out ObjectDiff, err error) {
	if out.To, err = blockOf(view, a); err != nil {
		return out, err
	}
	if b != "" {
		out.From = out.To
		if out.To, err = blockOf(view, b); err != nil {
			return out, err
		}
	} else if version, err := object.LoadRecord(view, out.To); err != nil {
		return out, err
	} else if len(version.Parents) > 0 {
		out.From = version.Parents[0].CID
	}
	before, err := comparableText(view, out.From)
	if err != nil {
		return out, err
	}
	after, err := comparableText(view, out.To)
	out.Patch = string(diff.Diff(out.From.Short(), before, out.To.Short(), after))
	return out, err
}

// comparableText leaves out who wrote a version and when, which always differ.
func comparableText(view index.View, c object.CID) ([]byte, error) {
	if c.IsZero() {
		return nil, nil
	}
	var item Shown
	if err := item.read(view, c); err != nil {
		return nil, err
	}
	var parts []string
	if item.Version != nil {
		parts = append([]string{item.Kind + " " + item.Name}, Marks(item.Version)...)
	}
	if item.Body != nil {
		parts = append(parts, work.Outline(item.Body))
	}
	for _, file := range item.Files {
		parts = append(parts, file.Text)
	}
	var whole []byte
	for _, part := range parts {
		for line := range strings.Lines(strings.TrimRight(part, "\r\n")) {
			whole = append(whole, text.Sanitize(strings.TrimRight(line, " \r\n"))+"\n"...)
		}
	}
	return whole, nil
}
