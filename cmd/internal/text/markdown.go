package text

import (
	"strings"
	"unicode"
)

// PlainMarkdown keeps someone's text from being read as Markdown or HTML, on one line.
func PlainMarkdown(prose string) string {
	var escaped strings.Builder
	for _, r := range strings.Join(strings.Fields(Sanitize(prose)), " ") {
		if r < unicode.MaxASCII && strings.ContainsRune("\\`*_[]<>|&#!~$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
