package lean

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/mathclaim/mcl/object"
)

const namePart = `(?:«[^»]*»|[\pL_\x{2100}-\x{214F}][\pL\pN_'!?\x{2100}-\x{214F}]*)`

// Their Unicode classes take a millisecond to compile, which most commands can do without.
var (
	leadingName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + namePart + `(?:\.` + namePart + `)*`) })
	wholeName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(leadingName().String() + `$`) })
)

// headerOf returns a file's module, prelude and import lines without comments.
// It only chooses which loaded imports serve the file: the worker parses the
// real header with Lean, and refuses to go on if the two differ.
func headerOf(source []byte) string {
	var header strings.Builder
	word, rest := nextWord(source)
	for _, keyword := range []string{"module", "prelude"} {
		if word == keyword {
			header.WriteString(keyword + "\n")
			word, rest = nextWord(rest)
		}
	}
	for {
		var line []string
		for _, keyword := range []string{"public", "meta", "import", "all"} {
			if word == keyword {
				line = append(line, keyword)
				word, rest = nextWord(rest)
			} else if keyword == "import" {
				return header.String()
			}
		}
		header.WriteString(strings.Join(append(line, word), " ") + "\n")
		word, rest = nextWord(rest)
	}
}

// nextWord returns the name or keyword that follows any space and comments.
func nextWord(text []byte) (word string, rest []byte) {
	for {
		text = bytes.TrimLeft(text, " \t\r\n")
		switch {
		case bytes.HasPrefix(text, []byte("--")):
			_, text, _ = bytes.Cut(text, []byte("\n"))
		case bytes.HasPrefix(text, []byte("/-")) && !bytes.HasPrefix(text, []byte("/--")) && !bytes.HasPrefix(text, []byte("/-!")):
			text = afterComment(text[2:])
		default:
			name := leadingName().Find(text[:min(len(text), 1024)])
			return string(name), text[len(name):]
		}
	}
}

func afterComment(text []byte) []byte {
	for depth := 1; depth > 0 && len(text) > 0; {
		switch {
		case bytes.HasPrefix(text, []byte("-/")):
			depth, text = depth-1, text[2:]
		case bytes.HasPrefix(text, []byte("/-")):
			depth, text = depth+1, text[2:]
		default:
			text = text[1:]
		}
	}
	return text
}

// importsOf reads the modules that terms rest on from their first line.
func importsOf(terms []byte) ([]string, error) {
	first, _, _ := bytes.Cut(terms, []byte("\n"))
	var line struct {
		Meta *struct {
			Imports []string `json:"imports"`
		} `json:"meta"`
	}
	if err := json.Unmarshal(first, &line); err != nil || line.Meta == nil {
		return nil, refuse(object.ReasonKernelRejected, "the terms are malformed: their first line does not name their imports")
	}
	for _, module := range line.Meta.Imports {
		if !wholeName().MatchString(module) {
			return nil, refuse(object.ReasonForbiddenImport, "%q is not the name of a module", module)
		}
	}
	return line.Meta.Imports, nil
}

// headerFor writes the header that imports these modules.
func headerFor(imports []string) string {
	var header strings.Builder
	for _, module := range imports {
		if module != "Init" {
			header.WriteString("import " + module + "\n")
		}
	}
	return header.String()
}
