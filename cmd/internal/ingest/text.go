package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/mathclaim/mcl/object"
)

// detectEncoding reads as much of a file as it needs to tell how it was saved.
// guessed means that nothing in the file said so.
func detectEncoding(file io.Reader) (found encoding.Encoding, guessed bool, err error) {
	in := bufio.NewReaderSize(file, 32<<10)
	head, _ := in.Peek(4) // a shorter file has no such mark, and a read error comes again below
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), false, nil
	case bytes.HasPrefix(head, []byte("\xfe\xff")), len(head) == 4 && head[0] == 0 && head[1] != 0 && head[2] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), false, nil
	case bytes.HasPrefix(head, []byte("\xff\xfe")), len(head) == 4 && head[0] != 0 && head[1] == 0 && head[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), false, nil
	}
	line, badLine, multibyte := 1, 0, false
	for {
		r, size, err := in.ReadRune()
		switch {
		case errors.Is(err, io.EOF) && badLine == 0:
			return unicode.UTF8BOM, false, nil
		case errors.Is(err, io.EOF) && !multibyte:
			return charmap.Windows1252, true, nil
		case errors.Is(err, io.EOF):
			return nil, false, AtLine(badLine, object.Invalidf("the file mixes UTF-8 with another encoding").WithRemedy("save it as UTF-8"))
		case err != nil:
			return nil, false, err
		case r == 0:
			return nil, false, AtLine(line, object.Invalidf("the file is not text: it holds a NUL byte").
				WithRemedy("unpack or export it as text first"))
		case r == '\n':
			line++
		case r == utf8.RuneError && size == 1 && badLine == 0:
			badLine = line
		case size > 1:
			multibyte = true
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

func decode(file io.Reader, saved encoding.Encoding) io.Reader {
	return transform.NewReader(file, transform.Chain(saved.NewDecoder(), &newlines{}))
}

// DecodeText returns a file's content as UTF-8 with LF line ends, however it was saved.
func DecodeText(content []byte) (string, error) {
	saved, _, err := detectEncoding(bytes.NewReader(content))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(decode(bytes.NewReader(content), saved))
	return string(text), err
}
