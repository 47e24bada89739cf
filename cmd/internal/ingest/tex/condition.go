package tex

import (
	"regexp"
	"slices"
	"strings"
)

// A truth is what reading alone tells of a conditional.
type truth int

const (
	unknown truth = iota
	holds
	fails
)

// conditions follows the switches of \newif, so that a branch which TeX passes over is no part of the document.
type conditions struct {
	switches map[string]truth
	// entered are the conditionals that no \fi has closed yet.
	entered []truth
	// inMacros are the switches that a macro sets, at a time that is not known.
	inMacros map[string]bool
}

func newConditions() conditions {
	return conditions{switches: map[string]truth{"iftrue": holds, "iffalse": fails, "ifplastex": holds}, inMacros: map[string]bool{}}
}

// IsConditional tells by its name whether a command ends at a \fi.
func IsConditional(name string) bool {
	return strings.HasPrefix(name, "if") && !slices.Contains([]string{"iff", "ifthenelse", "iftoggle", "ifbool", "ifdef", "ifstrequal", "ifstrempty", "ifblank"}, name)
}

var (
	setting = regexp.MustCompile(`\\([A-Za-z@]+)(true|false)\b`)
	alias   = regexp.MustCompile(`^\s*\\(if[A-Za-z@]+)\s*=?\s*\\(if[A-Za-z@]+)`)
)

func (c *conditions) noteMacro(definition string) {
	for _, m := range setting.FindAllStringSubmatch(definition, -1) {
		c.inMacros["if"+m[1]] = true
	}
}

// follow reads a command that has to do with conditionals, and reports whether what it has read is to be left out.
func (c *conditions) follow(s *source, name string) bool {
	switch last := len(c.entered) - 1; {
	case name == "newif":
		declared, _ := s.Next()
		c.assign(declared, fails)
		return true
	case name == "let":
		m := alias.FindStringSubmatch(s.Text[s.At:])
		if m != nil {
			s.At += len(m[0])
			c.assign(m[1], c.switches[m[2]])
		}
		return m != nil
	case name == "else" && last >= 0 && c.entered[last] == holds:
		skipBranch(s)
		c.entered = c.entered[:last]
		return true
	case name == "fi" && last >= 0:
		known := c.entered[last] != unknown
		c.entered = c.entered[:last]
		return known
	case IsConditional(name):
		value := c.switches[name]
		if c.inMacros[name] {
			value = unknown
		}
		if value == fails {
			if !skipBranch(s) {
				return true
			}
			value = holds // its \else is the branch that is taken
		}
		c.entered = append(c.entered, value)
		return value != unknown
	}
	return c.set(name, "true", holds) || c.set(name, "false", fails)
}

func (c *conditions) set(command, ending string, value truth) bool {
	name, sets := strings.CutSuffix(command, ending)
	if !sets {
		return false
	}
	_, declared := c.switches["if"+name]
	if declared {
		c.assign("if"+name, value)
	}
	return declared
}

func (c *conditions) assign(name string, value truth) {
	if slices.Contains(c.entered, unknown) {
		value = unknown
	}
	if name != "ifplastex" { // plasTeX keeps its own
		c.switches[name] = value
	}
}

// skipBranch moves past the \else or the \fi that ends a branch, and reports whether it was an \else.
func skipBranch(s *source) bool {
	for depth := 1; depth > 0; {
		switch name, _ := s.Next(); {
		case name == "":
			return false
		case name == "else" && depth == 1:
			return true
		case name == "fi":
			depth--
		case IsConditional(name):
			depth++
		}
	}
	return false
}
