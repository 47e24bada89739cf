package lean

import (
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A span is a stretch of a file, in bytes.
type span struct{ Start, Stop int }

func (s span) within(source []byte) bool {
	return 0 <= s.Start && s.Start <= s.Stop && s.Stop <= len(source)
}

func (s span) of(source []byte) string { return string(source[s.Start:s.Stop]) }

// An edit replaces a span.
type edit struct {
	span
	text string
}

// edited applies edits in order of place, and skips any that overlaps an earlier one.
func edited(source []byte, edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.Start - b.Start })
	var out []byte
	done := 0
	for _, e := range edits {
		if e.Start >= done {
			out = append(append(out, source[done:e.Start]...), e.text...)
			done = e.Stop
		}
	}
	return append(out, source[done:]...)
}

// headerEnd returns where a file's last import ends.
func headerEnd(source []byte) int {
	rest := source
	for range strings.Fields(headerOf(source)) {
		_, rest = nextWord(rest)
	}
	return len(source) - len(rest)
}

// afterImports inserts text where nothing that the file declares can change its meaning.
func afterImports(source []byte, text string) []byte {
	end := headerEnd(source)
	if end > 0 {
		text = "\n" + text
	}
	return edited(source, []edit{{span{end, end}, text + "\n"}})
}

// askWorker serves a request about a source file in a fresh worker, whose answer is untrusted.
func (j *Judge) askWorker(ctx context.Context, env Environment, source []byte, limits Limits, name string, args, result any) error {
	if err := readableSource(source); err != nil {
		return err
	}
	_, err := j.do(ctx, call{env: env, role: worker, header: workerHeader(source), limits: limits, name: name, args: args}, result)
	return err
}

// sourceArgs are the arguments of a request about one theorem in a file.
type sourceArgs struct {
	Source  string `json:"source"`
	Theorem string `json:"theorem"`
}

// A listing is a file's commands, up to the one that declares its theorem.
type listing struct {
	Theorem  string
	Commands []listedCommand
}

type listedCommand struct {
	span
	Declares string // as the command spells it
	Name     *span  // where it does so
	Value    *span  // what follows its :=
}

func (c listedCommand) isOrdered() bool {
	return c.Name == nil || c.Value == nil || slices.IsSorted([]int{c.Start, c.Name.Start, c.Name.Stop, c.Value.Start})
}

func (j *Judge) listCommands(ctx context.Context, env Environment, source []byte, theorem string, limits Limits) (listing, error) {
	var l listing
	if err := j.askWorker(ctx, env, source, limits, "commands", sourceArgs{string(source), theorem}, &l); err != nil {
		return l, err
	}
	for _, c := range l.Commands {
		if !c.within(source) || c.Value != nil && !c.Value.within(source) || !c.isOrdered() {
			return l, errMisplaced()
		}
	}
	return l, nil
}

func errMisplaced() error {
	return refuse(object.ReasonElaborationFailed, "Lean named a place outside the file")
}

// plainLines drops what Lean itself drops before it counts bytes.
func plainLines(source []byte) []byte {
	return plaintext.Normalize(source)
}
