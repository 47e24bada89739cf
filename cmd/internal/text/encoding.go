package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// An Encoding is the value of --encoding: how those files were saved that are
// not UTF-8 and have no byte order mark. If it is empty, package charset guesses.
type Encoding string

// Neither index of encodings has UTF-32.
var utf32Encodings = map[string]encoding.Encoding{
	"utf-32":   utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	"utf-32le": utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	"utf-32be": utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
}

// UnmarshalText refuses a name that is no encoding's.
func (e *Encoding) UnmarshalText(name []byte) error {
	if *e = Encoding(bytes.ToLower(name)); *e != "" && e.lookup() == nil {
		return object.Invalidf("%q is not an encoding", name).WithRemedy("give a name such as windows-1250, latin1, macintosh, shift_jis or utf-16le")
	}
	return nil
}

func (e Encoding) lookup() encoding.Encoding {
	if named, err := htmlindex.Get(string(e)); err == nil {
		return named
	} else if named, err := ianaindex.IANA.Encoding(string(e)); err == nil && named != nil {
		return named
	}
	return utf32Encodings[string(e)]
}

// NewReader reads a file of prose or data as UTF-8 with LF line ends. It refuses one
// that is not text before any of it is used. The warning says if its encoding is a guess.
func (e Encoding) NewReader(file io.ReadSeeker) (text io.Reader, warning string, err error) {
	sample := pastASCII(file)
	saved, name, marked := charset.DetermineEncoding(sample, "")
	switch {
	case e == "utf-8", e == "utf8", name == "utf-8" && !strings.HasPrefix(string(e), "utf"), e == "" && sample == nil:
		saved = encoding.Nop // which leaves a bad byte for checkText to refuse
	case e != "":
		saved = e.lookup()
	case !marked:
		warning = "not UTF-8, so read as " + strings.Replace(name, "windows", "Windows", 1) + ", which may give wrong letters; name its code page with --encoding"
	}
	open := func() (io.Reader, error) {
		_, err := file.Seek(0, io.SeekStart)
		if wide := utf32Encodings[string(e)]; saved == wide {
			// Its mark begins as that of UTF-16 does.
			return transform.NewReader(wide.NewDecoder().Reader(file), &newlines{}), err
		}
		return transform.NewReader(plaintext.NewReaderIn(file, saved), &newlines{}), err
	}
	if text, err = open(); err == nil {
		err = checkText(text)
	}
	if err != nil {
		return nil, "", err
	}
	text, err = open()
	return text, warning, err
}

// Decode is [Encoding.NewReader] for a file in memory.
func (e Encoding) Decode(content []byte) (text, warning string, err error) {
	reader, warning, err := e.NewReader(bytes.NewReader(content))
	if err != nil {
		return "", "", err
	}
	decoded, err := io.ReadAll(reader)
	return string(decoded), warning, err
}

// pastASCII returns a line from the first byte that is not ASCII, or nil if there is none.
// Package charset looks at 1 KiB, and would take a file that starts with that much ASCII for Windows-1252.
func pastASCII(file io.Reader) []byte {
	in := bufio.NewReader(file)
	for {
		if b, err := in.ReadByte(); err != nil {
			return nil // a read error comes again when the file is read
		} else if b >= utf8.RuneSelf {
			rest, _ := in.ReadSlice('\n')
			return append(append([]byte{b}, rest...), '\n')
		}
	}
}

func checkText(text io.Reader) error {
	in := bufio.NewReaderSize(text, 32<<10)
	for line := 1; ; {
		switch r, size, err := in.ReadRune(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case r == '\n':
			line++
		case r == 0:
			return object.Invalidf("the file is not text: line %d holds a NUL byte", line).
				WithRemedy("unpack or export it as text first; if it is UTF-32, or UTF-16 with no byte order mark, give --encoding utf-32, utf-16le or utf-16be")
		case r == utf8.RuneError && size == 1:
			return object.Invalidf("the file mixes UTF-8 with another encoding, in line %d", line).WithRemedy("save it as UTF-8")
		}
	}
}

// newlines turns CRLF and CR into LF.
type newlines struct{ afterCR bool }

func (n *newlines) Reset() { n.afterCR = false }

func (n *newlines) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		if written == len(dst) {
			return written, read, transform.ErrShortDst
		}
		b, afterCR := src[read], n.afterCR
		if n.afterCR = b == '\r'; n.afterCR {
			b = '\n'
		} else if b == '\n' && afterCR {
			continue
		}
		dst[written] = b
		written++
	}
	return written, read, nil
}
