// Package plaintext is the one place where bytes become text.
//
// It lies here so that every package of this module can import it. It is not
// part of the API that the module promises to keep.
package plaintext

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReaderIn reads a file as UTF-8. A byte order mark says that it is UTF-8 or
// UTF-16, and is dropped. A file with no mark is taken to be in the given encoding.
func NewReaderIn(file io.Reader, unmarked encoding.Encoding) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(unmarked.NewDecoder()))
}

// NewReader is [NewReaderIn] for what can only be Unicode, such as Lean, TOML or a key.
// With no mark the bytes pass untouched, so that their parser refuses any that are not UTF-8.
func NewReader(file io.Reader) io.Reader { return NewReaderIn(file, encoding.Nop) }

// Decode is [NewReader] for a whole file.
func Decode(content []byte) []byte {
	text, _ := io.ReadAll(NewReader(bytes.NewReader(content))) // neither the reader nor the decoder can fail
	return text
}

// Normalize is [Decode] with LF for each CRLF.
func Normalize(content []byte) []byte {
	return bytes.ReplaceAll(Decode(content), []byte("\r\n"), []byte("\n"))
}

// Shorten cuts text between characters, to at most limit bytes and an ellipsis. The result is valid UTF-8.
func Shorten(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
