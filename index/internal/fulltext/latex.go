package fulltext

import "strings"

// latex reads what starts with a backslash or a brace, and returns where the rest starts.
func (t *tokenizer) latex(text string, at int) int {
	if letters, size := accented(text[at:]); size > 0 {
		t.fold(letters, at)
		return at + size
	}
	t.endWord(at)
	command := leadingLetters(text[at+1:])
	if text[at] == '{' || command == "" {
		return at + 1
	}
	end := at + 1 + len(command)
	if command == "mathbb" || command == "Bbb" {
		if letter, size := argument(text[end:]); numberSets[letter] != "" {
			t.spell(numberSets[letter], at, end+size)
			return end + size
		}
	}
	if name, known := commandNames[command]; known {
		t.spell(name, at, end)
		return end
	}
	return at + 1 // any other command is the word that it spells
}

func leadingLetters(text string) string {
	n := 0
	for n < len(text) && 'a' <= text[n]|0x20 && text[n]|0x20 <= 'z' {
		n++
	}
	return text[:n]
}

// argument reads a command's one-letter argument, braced or not.
func argument(text string) (letter string, size int) {
	rest, braced := strings.CutPrefix(strings.TrimPrefix(text, " "), "{")
	if strings.HasPrefix(rest, `\i`) && leadingLetters(rest[1:]) == "i" {
		rest = rest[1:]
	}
	if leadingLetters(rest[:min(len(rest), 1)]) == "" || braced && !strings.HasPrefix(rest[1:], "}") {
		return "", 0
	}
	size = len(text) - len(rest) + 1
	if braced {
		size++
	}
	return rest[:1], size
}

// accented reads a letter that LaTeX spells with a command: \H{o}, {\"o} or \ss.
func accented(text string) (letters string, size int) {
	if inner, braced := strings.CutPrefix(text, "{"); braced {
		if !strings.HasPrefix(inner, `\`) {
			return "", 0
		}
		letters, size = accented(inner)
		if size == 0 || !strings.HasPrefix(inner[size:], "}") {
			return "", 0
		}
		return letters, size + 2
	}
	command := leadingLetters(text[1:])
	switch command {
	case "o", "O", "l", "L", "ss", "ae", "AE", "oe", "OE":
		size = 1 + len(command)
		if strings.HasPrefix(text[size:], "{}") {
			size += 2
		}
		return command, size
	case "H", "c", "v", "u", "k", "r":
	case "":
		if len(text) < 2 || !strings.Contains("'\"^`~=.", text[1:2]) {
			return "", 0
		}
	default:
		return "", 0
	}
	if letters, size = argument(text[2:]); size == 0 {
		return "", 0
	}
	return letters, size + 2
}
