package leantext

import (
	"regexp"
	"slices"
	"strings"
)

// A Reading is one way to take a model's text: as a whole file, or else as tactics.
// A wrong reading can only lose a proof, since the statement is read apart from it.
type Reading struct{ File, Tactics string }

// Proof reads what is offered as a proof file, which gets only the header that it lacks.
func (p Problem) Proof(header, text string) []Reading {
	f, commands := parseCommands(text)
	if len(commands) == 0 && startsProof.MatchString(f.Code) {
		return p.Tactics(text)
	}
	if p.wasExample {
		text = p.withGoalNamed(f, commands)
	}
	return []Reading{{File: inContext(header, text)}}
}

var startsProof = regexp.MustCompile(`^\s*(by\s|:=)`)

// Completion reads a model's raw output: a file or tactics, with or without prose and fences around it.
func (p Problem) Completion(output string) []Reading {
	code := p.codeIn(output)
	f, commands := parseCommands(code)
	declares := slices.ContainsFunc(commands, (*Command).canBeGoal)
	switch {
	case strings.TrimSpace(f.Code) == "":
		return []Reading{{}}
	case p.isIn(commands), declares && strings.TrimSpace(f.Code[:commands[0].Start]) == "":
		return []Reading{{File: inContext(p.context, p.withGoalNamed(f, commands)[commands[0].Start:])}}
	case p.EndedInAssignment && !startsProof.MatchString(f.Code):
		return append(p.Tactics(code), p.Tactics(":= "+code)...)
	}
	return p.Tactics(code)
}

var (
	leadingAssignment = regexp.MustCompile(`^\s*:=\s*`)
	leadingBy         = regexp.MustCompile(`^\s*by(\s*\n|\s+)`)
)

// Tactics reads what follows a statement: tactics, with or without their `by`, or `:=` and a term.
func (Problem) Tactics(text string) []Reading {
	body := leadingAssignment.ReplaceAllString(text, "")
	if body != text && !leadingBy.MatchString(body) {
		return []Reading{{Tactics: "exact (\n" + body + "\n  )"}}
	}
	// Trimming a block takes the indentation of its first line alone. But a tactic may also go on in the next.
	first, rest, _ := strings.Cut(strings.TrimLeft(leadingBy.ReplaceAllString(body, ""), "\r\n"), "\n")
	rest = strings.TrimLeft(rest, "\r\n")
	indent := rest[:len(rest)-len(strings.TrimLeft(rest, " "))]
	isOutside := func(line string) bool { return strings.TrimSpace(line) != "" && !strings.HasPrefix(line, indent) }
	if indent == "" || strings.HasPrefix(first, " ") || slices.ContainsFunc(strings.Split(rest, "\n"), isOutside) {
		return []Reading{{Tactics: text}}
	}
	readings := []Reading{{Tactics: indent + first + "\n" + rest}, {Tactics: text}}
	if opensBlock(strings.TrimSpace(first)) {
		slices.Reverse(readings)
	}
	return readings
}

func (p Problem) isIn(commands []*Command) bool {
	return p.Goal != nil && slices.ContainsFunc(commands, func(c *Command) bool {
		return c.canBeGoal() && (c.Name == p.Goal.Name || c.FullName == p.Goal.FullName)
	})
}

// withGoalNamed gives the goal's name to the last theorem or example of a file that lacks it.
func (p Problem) withGoalNamed(f *File, commands []*Command) string {
	for _, c := range slices.Backward(commands) {
		if p.Goal != nil && !p.isIn(commands) && (c.IsTheorem() || c.Keyword == "example") {
			return f.renamed(c, "theorem", p.Goal.Name)
		}
	}
	return f.Text
}

// inContext puts before a proof what it does not repeat of the text before its statement.
func inContext(context, proof string) string {
	type declared struct{ keyword, name string }
	repeated := map[declared]bool{}
	_, commands := parseCommands(proof)
	for _, c := range commands {
		repeated[declared{c.Keyword, c.Name}] = c.Name != "" && slices.Contains(declaring, c.Keyword)
	}
	end := 0
	_, commands = parseCommands(context)
	for _, c := range commands {
		if repeated[declared{c.Keyword, c.Name}] {
			return WithHeader(context[:end], proof)
		}
		end = c.End
	}
	return WithHeader(context, proof)
}

// declaring lists the commands that a file cannot have twice under one name.
var declaring = strings.Fields("theorem lemma def abbrev instance structure class inductive opaque axiom namespace universe")

var fence = regexp.MustCompile("(?m)```+[ \t]*([A-Za-z0-9]*)[ \t]*\r?$")

// codeIn returns the last fenced block of Lean that states the goal, or else the last of any.
func (p Problem) codeIn(output string) string {
	if at := strings.LastIndex(output, "</think>"); at >= 0 && strings.TrimSpace(output[at+len("</think>"):]) != "" {
		output = output[at+len("</think>"):]
	}
	fences := fence.FindAllStringSubmatchIndex(output, -1)
	if len(fences) == 0 {
		return output
	}
	var blocks []string
	// A prompt may have opened the first block.
	if first := fences[0]; len(fences)%2 == 1 && first[2] == first[3] && !p.isStatedBy(output[first[1]:]) {
		blocks, fences = append(blocks, output[:first[0]]), fences[1:]
	}
	for pair := range slices.Chunk(fences, 2) {
		end := len(output) // The last may be cut off.
		if len(pair) == 2 {
			end = pair[1][0]
		}
		if language := strings.ToLower(output[pair[0][2]:pair[0][3]]); slices.Contains([]string{"", "lean", "lean4", "tactics"}, language) {
			blocks = append(blocks, strings.TrimPrefix(output[pair[0][1]:end], "\n"))
		}
	}
	for _, block := range slices.Backward(blocks) {
		if p.isStatedBy(block) {
			return block
		}
	}
	if len(blocks) == 0 {
		return ""
	}
	return blocks[len(blocks)-1]
}

func (p Problem) isStatedBy(code string) bool {
	_, commands := parseCommands(code)
	return p.isIn(commands)
}
