// Package ndjson reads lean4export's NDJSON, from format 3.0 on, in which mcl
// also stores terms.
//
// The input is hostile. A line may cite only entries of earlier lines, under
// any numbering; metadata is dropped; nothing that is read is believed.
package ndjson

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object/plaintext"
)

// An Error reports a line that could not be read.
type Error struct {
	Line   int
	Reason string
	// Limit is set if the line may be well formed, but is too large to read.
	Limit bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Meta is what the first line says of the file.
type Meta struct {
	Format, LeanVersion, LeanCommit string
	// Imports are the modules on which mcl's stored terms rest.
	Imports []string
}

const maxLine = 1 << 28

// A Reader reads declarations from a stream, and builds their terms in a store.
type Reader struct {
	in    io.Reader
	inErr error
	err   error
	// buf[pos:whole] is whole lines yet to be read; the start of another follows.
	buf        []byte
	pos, whole int
	line       int

	store                *term.Store
	names, levels, exprs numbering
	json                 document
	meta                 *Meta
	pending              []*term.Declaration
}

// NewReader returns a reader of in. Its methods add to store, so the caller
// holds the store's lock if anything else may.
func NewReader(in io.Reader, store *term.Store) *Reader {
	r := &Reader{in: plaintext.NewReader(bufio.NewReaderSize(in, 1<<16)), store: store, buf: make([]byte, 0, 1<<16)}
	r.names.define(0, uint32(term.Anonymous))
	r.levels.define(0, uint32(term.Zero))
	return r
}

// Meta returns what the first line says.
func (r *Reader) Meta() (Meta, error) {
	if err := r.readUntil(func() bool { return r.meta != nil }); err != nil {
		return Meta{}, err
	}
	return *r.meta, nil
}

// Next returns the next declaration, or io.EOF after the last. Any other error
// is an [*Error] or the stream's own, and is final.
func (r *Reader) Next() (*term.Declaration, error) {
	if err := r.readUntil(func() bool { return len(r.pending) > 0 }); err != nil {
		return nil, err
	}
	d := r.pending[0]
	r.pending = r.pending[1:]
	return d, nil
}

// malformed and tooLarge are the panics by which reading a line gives up.
type (
	malformed string
	tooLarge  string
)

func fail(format string, args ...any) { panic(malformed(fmt.Sprintf(format, args...))) }

func (r *Reader) readUntil(done func() bool) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
			return
		case malformed:
			r.err = &Error{Line: r.line, Reason: string(p)}
		case tooLarge:
			r.err = &Error{Line: r.line, Reason: string(p), Limit: true}
		default:
			if p != any(term.ErrFull) {
				panic(p)
			}
			r.err = &Error{Line: r.line, Reason: term.ErrFull.Error(), Limit: true}
		}
		r.pending, err = nil, r.err
	}()
	for !done() {
		if r.err != nil {
			return r.err
		}
		if r.meta != nil {
			r.readCommonLines()
		}
		if r.pos == r.whole {
			r.fill()
			continue
		}
		line := r.buf[r.pos:r.whole]
		line = line[:bytes.IndexByte(line, '\n')+1]
		r.pos += len(line)
		r.line++
		r.readLine(line)
	}
	return nil
}

// fill reads until the buffer holds a whole line, or sets r.err.
func (r *Reader) fill() {
	r.buf = r.buf[:copy(r.buf, r.buf[r.pos:])]
	r.pos, r.whole = 0, 0
	for r.whole == 0 && r.inErr == nil {
		old := len(r.buf)
		if old == cap(r.buf) {
			if old >= maxLine {
				r.line++
				panic(tooLarge("the line is too long"))
			}
			r.buf = append(make([]byte, 0, 2*old), r.buf...)
		}
		var n int
		n, r.inErr = r.in.Read(r.buf[old:cap(r.buf)])
		r.buf = r.buf[:old+n]
		if i := bytes.LastIndexByte(r.buf[old:], '\n'); i >= 0 {
			r.whole = old + i + 1
		}
	}
	switch {
	case r.whole > 0:
	case !errors.Is(r.inErr, io.EOF):
		r.err = r.inErr
	case len(r.buf) > 0:
		r.buf = append(r.buf, '\n')
		r.whole = len(r.buf)
	case r.meta == nil:
		r.line++
		fail("the file is empty")
	default:
		r.err = io.EOF
	}
}

func (r *Reader) readLine(line []byte) {
	if len(bytes.Trim(line, " \t\r\n")) == 0 {
		return
	}
	root := r.json.parse(line).want(object)
	fields := root.len()
	switch {
	case r.meta == nil:
		r.readMeta(root)
	case fields == 1:
		r.readDeclarations(root.first())
	case fields == 2:
		index, entry := root.first(), root.first().next()
		if k := string(index.key()); k != "ie" && k != "in" && k != "il" {
			index, entry = entry, index
		}
		switch string(index.key()) {
		case "ie":
			r.exprs.define(index.uint64(), uint32(r.readExpr(entry)))
		case "in":
			r.names.define(index.uint64(), uint32(r.readName(entry)))
		case "il":
			r.levels.define(index.uint64(), uint32(r.readLevel(entry)))
		default:
			fail("an entry has no index")
		}
	default:
		fail("a line of no known shape")
	}
}

func (r *Reader) readMeta(root item) {
	j, ok := root.find("meta")
	if !ok || root.len() != 1 {
		fail("the first line is not lean4export's \"meta\"")
	}
	meta := &Meta{Format: j.get("format").get("version").string()}
	major, _, _ := strings.Cut(meta.Format, ".")
	if n, err := strconv.Atoi(major); err != nil || n < 3 {
		fail("the format is %q, and not 3.0 or later", meta.Format)
	}
	if lean, ok := j.find("lean"); ok {
		meta.LeanVersion, meta.LeanCommit = lean.get("version").string(), lean.get("githash").string()
	}
	if imports, ok := j.find("imports"); ok {
		meta.Imports = each(imports, item.string)
	}
	r.meta = meta
}
