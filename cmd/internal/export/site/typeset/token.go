package typeset

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A token is a command with its backslash, one character, or one of the kinds below.
type token string

const (
	end       token = ""
	space     token = " "
	paragraph token = `\par`
	// A token that starts with this is the rest of it, to be shown as it is.
	verbatim = "\x00"
)

func (t token) isCommand() bool { return len(t) > 1 && t[0] == '\\' }

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

var verbatims = []string{"verbatim", "verbatim*", "Verbatim", "lstlisting", "minted", "alltt"}

// tokenize reads LaTeX whose comments are gone already, so a percent sign is text.
func tokenize(source string) (tokens []token) {
	source = strings.ReplaceAll(strings.ToValidUTF8(source, "\uFFFD"), verbatim, "")
	for source != "" {
		_, size := utf8.DecodeRuneInString(source)
		if rest := strings.TrimLeft(source, " \t\r\n"); len(rest) < len(source) {
			size = len(source) - len(rest)
			if last := len(tokens) - 1; strings.Count(source[:size], "\n") > 1 {
				tokens = append(tokens, paragraph)
			} else if last < 0 || !tokens[last].isCommand() || !isLetter(tokens[last][1]) {
				tokens = append(tokens, space)
			}
		} else if literal, length := literalAt(source); length > 0 {
			tokens, size = append(tokens, literal...), length
		} else {
			if source[0] == '\\' && len(source) > 1 {
				_, next := utf8.DecodeRuneInString(source[1:])
				for size += next; isLetter(source[1]) && size < len(source) && (isLetter(source[size]) || source[size] == '@'); {
					size++
				}
			}
			tokens = append(tokens, token(source[:size]))
		}
		source = source[size:]
	}
	return tokens
}

// literalAt reads the \verb or the verbatim environment that source starts with.
func literalAt(source string) ([]token, int) {
	if rest, ok := strings.CutPrefix(source, `\verb`); ok && len(rest) > 1 && !isLetter(rest[0]) {
		rest = strings.TrimPrefix(rest, "*")
		text, after, _ := strings.Cut(rest[1:], rest[:1])
		return []token{`\texttt`, token(verbatim + strings.ToValidUTF8(text, ""))}, len(source) - len(after)
	}
	rest, ok := strings.CutPrefix(source, `\begin{`)
	name, _, _ := strings.Cut(rest[:min(len(rest), 16)], "}")
	if !ok || !slices.Contains(verbatims, name) || len(rest) == len(name) {
		return nil, 0
	}
	text, after, _ := strings.Cut(rest[len(name)+1:], `\end{`+name+"}")
	if options, code, _ := strings.Cut(text, "\n"); strings.HasPrefix(options, "[") || name == "minted" {
		text = code
	}
	return []token{`\mclverbatim`, token(verbatim + strings.Trim(text, "\n"))}, len(source) - len(after)
}

// spell turns tokens back into source.
func spell(tokens []token) string {
	var out strings.Builder
	for i, t := range tokens {
		out.WriteString(strings.TrimPrefix(string(t), verbatim))
		if t.isCommand() && isLetter(t[1]) && i+1 < len(tokens) && (isLetter(tokens[i+1][0]) || tokens[i+1][0] == '@' || tokens[i+1][0] >= utf8.RuneSelf) {
			out.WriteByte(' ')
		}
	}
	return out.String()
}

// An input is the tokens that are still to be read, the next one last.
type input struct {
	pending []token
	// budget bounds what macros can multiply a text into.
	budget int
}

func (in *input) push(tokens ...token) {
	if in.budget -= len(tokens) + 1; in.budget < 0 {
		in.pending = nil
		return
	}
	for _, t := range slices.Backward(tokens) {
		in.pending = append(in.pending, t)
	}
}

func (in *input) peek() token {
	if len(in.pending) == 0 {
		return end
	}
	return in.pending[len(in.pending)-1]
}

func (in *input) next() token {
	t := in.peek()
	if t != end {
		in.pending = in.pending[:len(in.pending)-1]
	}
	return t
}

func (in *input) take(t token) bool {
	return in.peek() == t && in.next() == t
}

// takeAfterSpace leaves the space where the token does not follow it.
func (in *input) takeAfterSpace(t token) bool {
	if n := len(in.pending); n > 1 && in.pending[n-1] == space && in.pending[n-2] == t {
		in.next()
	}
	return in.take(t)
}

// until reads past a closer outside braces, and returns what came before it.
func (in *input) until(closer token) (tokens []token) {
	for depth := 0; ; {
		switch t := in.next(); {
		case t == end, t == closer && depth <= 0:
			return tokens
		case t == "{":
			tokens, depth = append(tokens, t), depth+1
		case t == "}":
			tokens, depth = append(tokens, t), depth-1
		default:
			tokens = append(tokens, t)
		}
	}
}

func (in *input) argument() []token {
	for in.take(space) {
	}
	if in.take("{") {
		return in.until("}")
	} else if t := in.peek(); t == end || t == "}" {
		return nil
	}
	return []token{in.next()}
}

func (in *input) option() ([]token, bool) {
	if !in.takeAfterSpace("[") {
		return nil, false
	}
	return in.until("]"), true
}

func (in *input) word() string { return strings.TrimSpace(spell(in.argument())) }
