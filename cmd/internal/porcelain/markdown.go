package porcelain

import (
	"strings"
	"unicode"

	"github.com/mathclaim/mcl/cmd/internal/text"
)

// PlainMarkdown keeps someone's text from being read as Markdown or HTML, on one line.
func PlainMarkdown(prose string) string {
	var escaped strings.Builder
	for _, r := range strings.Join(strings.Fields(text.Sanitize(prose)), " ") {
		if r < unicode.MaxASCII && strings.ContainsRune("\\`*_[]<>|&#!~$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
