// Package leantext finds the commands of Lean source without running Lean.
//
// It serves only to cut statements out of other people's files. What it cuts
// is stored unelaborated, and only the judge says what that means.
package leantext

import (
	"errors"
	"regexp"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
)

// A File is Lean source, with a copy of equal length in which only code is left.
type File struct {
	Text, Code string
	// docs are the ranges of the /-- … -/ comments.
	docs [][2]int
	// ModuleDoc is the text of the /-! … -/ comments.
	ModuleDoc string
}

var character = regexp.MustCompile(`^'(\\.|[^\\'])'`)

// Parse blanks out comments and the contents of strings.
func Parse(text string) (*File, error) {
	f, code := &File{Text: text}, []byte(text)
	var moduleDoc strings.Builder
	for i := 0; i < len(text); {
		rest, length, filler := text[i:], 0, byte(' ')
		switch {
		case strings.HasPrefix(rest, "--"):
			line, _, _ := strings.Cut(rest, "\n")
			length = len(line)
		case strings.HasPrefix(rest, "/-"):
			length = commentLength(rest)
			if length > 4 && rest[2] == '-' {
				f.docs = append(f.docs, [2]int{i, i + length})
			} else if length > 4 && rest[2] == '!' {
				moduleDoc.WriteString(rest[3:length-2] + "\n")
			}
		case rest[0] == '"':
			length, filler = stringLength(rest), '"'
		case rest[0] == '\'' && (i == 0 || strings.IndexByte(" \n([", text[i-1]) >= 0):
			length, filler = len(character.FindString(rest)), '"'
		}
		if length < 0 {
			return nil, ingest.AtLine(strings.Count(text[:i], "\n")+1, errors.New("a comment or string of Lean is never closed"))
		}
		for j := i; j < i+length; j++ {
			if code[j] != '\n' {
				code[j] = filler
			}
		}
		i += max(length, 1)
	}
	f.Code, f.ModuleDoc = string(code), strings.TrimSpace(moduleDoc.String())
	return f, nil
}

func commentLength(text string) int {
	for i, depth := 2, 1; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/-":
			depth++
			i++
		case "-/":
			if depth--; depth == 0 {
				return i + 2
			}
			i++
		}
	}
	return -1
}

func stringLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return -1
}

// Outside calls visit for each offset of code that no bracket encloses, until it returns false.
func Outside(code string, visit func(offset int) bool) {
	depth := 0
	for i, r := range code {
		switch r {
		case '(', '[', '{', '⟨', '⦃':
			depth++
		case ')', ']', '}', '⟩', '⦄':
			if depth--; depth == 0 && !visit(i) {
				return
			}
		default:
			if depth == 0 && !visit(i) {
				return
			}
		}
	}
}

// Closer returns the offset of the bracket that closes the one that code starts with, or -1.
func Closer(code string) int {
	end := -1
	Outside(code, func(offset int) bool {
		end = offset
		return false
	})
	return end
}
