package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/pflag"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
)

// A flag that several commands share, with one name and one help, need be typed for only one of them.
func TestEveryCommandAndFlagIsTypedInSomeTest(t *testing.T) {
	root, typed := Root(), map[string]bool{}
	for _, args := range typedInTests(t) {
		command, rest, _ := root.Find(args)
		if action := ActionOf(command); action != nil && !slices.Contains(rest, "--help") {
			typed[action.Name] = true
			command.Flags().VisitAll(func(flag *pflag.Flag) {
				if slices.ContainsFunc(rest, func(word string) bool {
					name, _, _ := strings.Cut(word, "=")
					return name == "--"+flag.Name || flag.Shorthand != "" && name == "-"+flag.Shorthand
				}) {
					typed[flag.Name+flag.Usage] = true
				}
			})
		}
	}
	for _, action := range porcelain.Actions() {
		if action.Hidden {
			continue
		}
		if !typed[action.Name] {
			t.Errorf("no test types mcl %s", action.Name)
		}
		commandAt(root, strings.Fields(action.Name)).LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
			if !typed[flag.Name+flag.Usage] {
				t.Errorf("no test types mcl %s --%s (%s)", action.Name, flag.Name, flag.Usage)
				typed[flag.Name+flag.Usage] = true
			}
		})
	}
}

var scriptComment = regexp.MustCompile(`(?m)^#.*`)

// typedInTests returns the arguments of each run of mcl in a script or a Go test.
func typedInTests(t *testing.T) (lines [][]string) {
	err := filepath.WalkDir(filepath.Join(mcltest.Checkout(), "cmd"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".txtar") && !strings.HasSuffix(path, "_test.go") {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.HasSuffix(path, ".txtar") {
			lines = append(lines, commandLines(string(scriptComment.ReplaceAll(txtar.Parse(content).Comment, nil)))...)
		} else if file, _ := parser.ParseFile(token.NewFileSet(), path, content, parser.SkipObjectResolution); file != nil {
			lines = append(lines, runsIn(file)...)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

// runsIn finds the calls of a [mcltest.User]'s methods, and keeps the arguments that are spelled out.
func runsIn(file *ast.File) (lines [][]string) {
	for node := range ast.Preorder(file) {
		call, _ := node.(*ast.CallExpr)
		if call == nil {
			continue
		}
		method, _ := call.Fun.(*ast.SelectorExpr)
		if method == nil || !slices.Contains([]string{"Run", "Try", "JSON", "Command", "command", "Agent"}, method.Sel.Name) {
			continue
		}
		words := []string{}
		if method.Sel.Name == "Agent" {
			words = []string{"serve", "--as"}
		}
		for inner := range ast.Preorder(call) {
			if _, subtest := inner.(*ast.FuncLit); subtest {
				words = nil
				break
			} else if literal, _ := inner.(*ast.BasicLit); literal != nil && literal.Kind == token.STRING {
				word, _ := strconv.Unquote(literal.Value)
				words = append(words, word)
			}
		}
		lines = append(lines, words)
	}
	return lines
}
