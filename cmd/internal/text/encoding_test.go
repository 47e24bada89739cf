package text

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestTextReadsAsItWasSaved(t *testing.T) {
	long := strings.Repeat("plain words\n", 1000)
	for _, c := range []struct {
		text  string
		saved encoding.Encoding
		named Encoding
		warns bool
	}{
		{"", unicode.UTF8, "", false},
		{long, unicode.UTF8, "", false},
		{long + "Erdős\n", unicode.UTF8, "", false},
		{"café", unicode.UTF8, "", false},
		{strings.Repeat("∀", 5000), unicode.UTF8, "", false},
		{"<meta charset=latin1> é\n", unicode.UTF8, "", false},
		{"Erdős\n", unicode.UTF8BOM, "", false},
		{"Erdős\n", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "", false},
		{"Erdős\n", unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "", false},
		{long + "café", charmap.Windows1252, "", true},
		{"café\n", charmap.Windows1252, "latin1", false},
		{"Erdős\n", charmap.Windows1250, "cp1250", false},
		{"Gödel\n", charmap.CodePage850, "cp850", false},
		{"素数\n", japanese.ShiftJIS, "shift_jis", false},
		{"Erdős\n", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "utf-16be", false},
		{"Erdős\n", utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "utf-32", false},
		{"Erdős\n", utf32.UTF32(utf32.BigEndian, utf32.UseBOM), "utf-32", false},
		// A folder may hold Unicode files beside those in the named code page.
		{"Erdős\n", unicode.UTF8, "cp1250", false},
		{"Erdős\n", unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "cp1250", false},
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			content, err := c.saved.NewEncoder().String(strings.ReplaceAll(c.text, "\n", end))
			if err != nil {
				t.Fatal(err)
			}
			got, warning, err := c.named.Decode([]byte(content))
			if got != c.text || err != nil || strings.Contains(warning, "--encoding") != c.warns {
				t.Errorf("%.20q in %v, named %q: %.20q, warning %q, %v", c.text, c.saved, c.named, got, warning, err)
			}
		}
	}
}

func TestWhatIsNotTextIsRefused(t *testing.T) {
	for _, c := range []struct {
		content string
		named   Encoding
		want    string
	}{
		{"a\nb\x00", "", "line 2 holds a NUL"},
		{"\xff\xfe\x00\x00a\x00\x00\x00", "", "line 1 holds a NUL"},
		{"é\n\ncaf\xe9\n", "", "another encoding, in line 3"},
		{"\ufeffcaf\xe9\n", "", "another encoding, in line 1"},
		{"caf\xe9\n", "utf-8", "another encoding, in line 1"},
	} {
		if _, _, err := c.named.Decode([]byte(c.content)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.content, err, c.want)
		}
	}
	if new(Encoding).UnmarshalText([]byte("klingon")) == nil {
		t.Error("any name is an encoding")
	}
}
