package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// Limits on what is held in memory.
const (
	// MaxText is the largest file of a format that must be read whole.
	MaxText = 64 << 20
	// MaxRecord is the largest record of a format that is streamed.
	MaxRecord = 16 << 20
)

// An Input is what a format's reader works with: files in, records out.
type Input struct {
	*Tree
	// Store is the store before this import.
	Store Store
	// Columns renames a table's columns.
	Columns []string

	plan  *Plan
	files []string
	// guessed holds the files whose encoding has drawn its warning.
	guessed map[string]bool
}

// All lists the files with one of these endings, or the one file that the user named.
func (in *Input) All(endings ...string) []string {
	if in.File != "" {
		return in.files
	}
	return slices.DeleteFunc(slices.Clone(in.files), func(file string) bool {
		return !slices.Contains(endings, Ending(file))
	})
}

// Files is [Input.All] without the files that the user's filters rule out.
func (in *Input) Files(endings ...string) []string {
	return slices.DeleteFunc(slices.Clone(in.All(endings...)), in.plan.filter.skipsFile)
}

// Ending returns a file's extension in lower case.
func Ending(file string) string { return strings.ToLower(path.Ext(file)) }

// Each reads the [Input.Files] one by one. An error from read breaks that file alone.
func (in *Input) Each(endings []string, read func(file string) error) error {
	for _, file := range in.Files(endings...) {
		if err := read(file); in.Err() != nil {
			return in.Err()
		} else if err != nil {
			in.Fail(Place{File: file}, err)
		}
	}
	return in.Err()
}

// Err returns the fault, such as an interrupt or a full disk, that ends the whole import.
func (in *Input) Err() error { return cmp.Or(in.plan.fault, in.plan.ctx.Err()) }

// Context ends when the import is interrupted.
func (in *Input) Context() context.Context { return in.plan.ctx }

// Has reports whether there is a file at that path, even one that cannot be read.
func (in *Input) Has(file string) bool {
	info, err := fs.Stat(in.FS, file)
	return err == nil && !info.IsDir() || err != nil && !errors.Is(err, fs.ErrNotExist)
}

// Head returns a file's first bytes, for telling what it is.
func (in *Input) Head(file string, size int64) string {
	raw, err := in.open(file)
	if err != nil {
		return ""
	}
	defer raw.Close()
	head, _ := io.ReadAll(io.LimitReader(plaintext.NewReader(raw), size)) // reading it in earnest reports the error
	return string(head)
}

// Stream passes read a file as UTF-8 with LF line ends, however it was saved.
func (in *Input) Stream(file string, read func(io.Reader) error) error {
	raw, err := in.open(file)
	if err != nil {
		return err
	}
	defer raw.Close()
	decoded, warning, err := in.plan.options.Encoding.NewReader(raw)
	if err != nil {
		return err
	}
	if warning != "" && !in.guessed[file] {
		in.guessed[file] = true
		in.Warn(Place{File: file}, "%s", warning)
	}
	return read(decoded)
}

// Text returns the whole of what [Input.Stream] reads.
func (in *Input) Text(file string) (string, error) {
	if info, err := fs.Stat(in.FS, file); err == nil && info.Size() > MaxText {
		return "", TooLarge("the file", MaxText)
	}
	var text strings.Builder
	err := in.Stream(file, func(r io.Reader) error {
		_, err := io.Copy(&text, r)
		return err
	})
	return text.String(), err
}

// TooLarge returns the refusal of something past a limit.
func TooLarge(what string, limit int) error {
	return object.Errorf(object.BadInput, object.CodeLimit, "%s is over the limit of %d MiB", what, limit>>20).WithRemedy("split it")
}

// CodeHashMismatch means that a record's stated hash is not the one that its content gives.
const CodeHashMismatch = "hash_mismatch"

// CheckHash refuses a record whose stated hash is not the one that its content gives.
func CheckHash(field, stated, computed string) error {
	if stated == computed {
		return nil
	}
	return object.Errorf(object.BadInput, CodeHashMismatch, "%s is %q, but the content gives %q", field, stated, computed).
		WithRemedy("the record was changed after it was hashed: fetch it again, or have its publisher rehash it")
}

// Add validates a record and sets it aside to be written. It reports whether the record was taken.
func (in *Input) Add(r *Record) bool {
	if in.Err() != nil {
		return false
	}
	taken, err := in.plan.add(r)
	if err != nil && in.Err() == nil {
		in.Fail(r.Place, err)
	}
	return taken
}

// AddSource is [Input.Add] for a record that others cite, which no filter rules out.
func (in *Input) AddSource(r *Record) bool {
	r.cited = true
	return in.Add(r)
}

// Count adds to a total that belongs to no one record.
func (in *Input) Count(unit string, n int) { in.plan.result.Counts[unit] += n }

// Empty notes a file of the right format that holds no record.
func (in *Input) Empty(file, why string) {
	in.plan.recognized = true
	in.plan.file(file)
	in.Warn(Place{File: file}, "%s", why)
}

// Warn notes something that the user should know and that stops nothing.
func (in *Input) Warn(at Place, format string, args ...any) {
	in.plan.warn(at.String() + ": " + fmt.Sprintf(format, args...))
}

// Fail notes a broken record. An error from [AtLine] supplies the line.
func (in *Input) Fail(at Place, err error) {
	if located, ok := errors.AsType[*lineError](err); ok {
		at.Line = located.line
	}
	in.plan.fail(at, err)
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

type lineError struct {
	error
	line int
}

func (e *lineError) Unwrap() error { return e.error }

// AtLine says which line an error is about.
func AtLine(line int, err error) error { return &lineError{err, line} }

// Lines finds the lines of offsets into a text. It is quick when they ascend.
type Lines struct {
	Text           string
	offset, passed int
}

// At returns the line, from 1, that holds an offset.
func (l *Lines) At(offset int) int {
	if offset = min(offset, len(l.Text)); offset < l.offset {
		l.offset, l.passed = 0, 0
	}
	l.passed += strings.Count(l.Text[l.offset:offset], "\n")
	l.offset = offset
	return l.passed + 1
}
