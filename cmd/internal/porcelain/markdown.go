package porcelain

import (
	"strings"
	"unicode"
)

// PlainMarkdown keeps someone's text from being read as Markdown or HTML, on one line.
func PlainMarkdown(text string) string {
	var escaped strings.Builder
	for _, r := range strings.Join(strings.Fields(Sanitize(text)), " ") {
		if r < unicode.MaxASCII && strings.ContainsRune("\\`*_[]<>|&#!~$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
