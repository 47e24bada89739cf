// Command weaken shows that the kernel's tests bite. It removes each check from
// package check in turn, and fails unless a test then does. Run it in that
// package's folder:
//
//	go run ../weaken [PATTERN]
//
// A check is an `if` that refuses, each alternative of its condition, each
// statement that only calls a function that checks, and each side condition of
// a rule. A pattern picks some of them by their place or their text.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var checking = regexp.MustCompile(`^\w+\.(check\w*|same|claims|holds|infer|inferType|analyse\w*)\(`)

// rules are the functions that refuse nothing, but say whether a rule applies.
var rules = regexp.MustCompile(`^(compare|compareForms|alike|congruent|etaFunction|etaStructure|unitLike|` +
	`pushFields|couldBeConstructor|isStructure|onlyConstructor|isProposition|levelsEqual|levelEqual|atMostGiven|` +
	`isNaturals|arithmetic|eliminatesAnywhere|isKLike|startsWithParams|isIndex)$`)

var saysNo = regexp.MustCompile(`^return (false|nil|none|term.Anonymous, false)$`)

// idle are conditions that are no checks, since no answer depends on them.
var idle = []string{
	// These spare work, or are implied by another condition of their rule.
	"n.arity != 2", "n.flags&byDelta == 0", "c.operation == 0", "k == vSort", "k >= vLam", "m.at(typ).kind != vSort",
	"len(recursor.Rules) != 1", "recursor.NumIndices != 0",
	// These only guard the reading of an operand, which the next condition compares.
	"n.Kind() == term.Const", "sort.Kind() == term.Sort", "arrow.Kind() == term.Pi", "arg.Kind() == term.BVar", "y.kind == vProj",
	// The check of Nat's own block implies these.
	"nat.Name == names.nat", "nat.Kind == term.Inductive", "zero.Name == names.zero", "succ.Name == names.succ",
	// This enforces a limit, which other tests reach.
	"m.checkLimits()",
}

// The tests that need no Lean, and pass no limit.
const tests = "Scripts|Library$|Trusted|Untrusted|DifferentTypes"

// A weakening puts text around part of a file, so that one build holds them all.
type weakening struct {
	at   int
	text string
}

func main() {
	dir, err := os.MkdirTemp("", "weaken")
	must(err)
	removals, program := build(dir)
	run := func(removed int) (output string, passes bool) {
		command := exec.Command(program, "-test.run", tests, "-test.skip", "Lean", "-test.timeout", "1m")
		command.Env = append(os.Environ(), fmt.Sprint("REMOVED=", removed))
		out, err := command.CombinedOutput()
		return string(out), err == nil
	}
	if out, passes := run(-1); !passes {
		log.Fatalf("the tests fail with every check in place:\n%s", out)
	}
	var tried, unsound, survivors int
	picked := regexp.MustCompile(strings.Join(os.Args[1:], "|"))
	for i, removal := range removals {
		if !picked.MatchString(removal) {
			continue
		}
		tried++
		if out, passes := run(i); passes {
			survivors++
			fmt.Println("no test needs", removal)
		} else if strings.Contains(out, "wrongly accepted") {
			unsound++
		}
	}
	must(os.RemoveAll(dir))
	fmt.Printf("%d checks: without %d a test fails, and for %d of those it is by accepting what it must not\n", tried, tried-survivors, unsound)
	os.Exit(min(survivors, 1))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// build compiles the tests with a switch on each check.
func build(dir string) (removals []string, program string) {
	overlay := map[string]string{}
	replace := func(name, text string) {
		path, err := filepath.Abs(name)
		must(err)
		overlay[path] = filepath.Join(dir, name)
		must(os.WriteFile(overlay[path], []byte(text), 0o600))
	}
	files, err := filepath.Glob("*.go")
	must(err)
	for _, name := range files {
		if !strings.HasSuffix(name, "_test.go") {
			replace(name, weaken(name, &removals))
		}
	}
	replace("removed.go", `package check; import ("os"; "strconv"); var removed, _ = strconv.Atoi(os.Getenv("REMOVED"))`)
	listing, err := json.Marshal(map[string]any{"Replace": overlay})
	must(err)
	must(os.WriteFile(filepath.Join(dir, "overlay.json"), listing, 0o600))
	program = filepath.Join(dir, "weakened.exe")
	if out, err := exec.Command("go", "test", "-c", "-vet=off", "-overlay", filepath.Join(dir, "overlay.json"), "-o", program).CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, out)
	}
	return removals, program
}

func weaken(name string, removals *[]string) string {
	data, err := os.ReadFile(name)
	must(err)
	source, files := string(data), token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, 0)
	must(err)
	offset := func(p token.Pos) int { return files.Position(p).Offset }
	text := func(n ast.Node) string { return source[offset(n.Pos()):offset(n.End())] }
	var edits []weakening
	wrap := func(n ast.Node, before, after string) {
		if slices.Contains(idle, text(n)) {
			return
		}
		edits = append(edits, weakening{offset(n.Pos()), fmt.Sprintf(before, len(*removals))}, weakening{offset(n.End()), after})
		*removals = append(*removals, fmt.Sprintf("%s: %.90s", files.Position(n.Pos()), text(n)))
	}
	var alternatives func(ast.Expr)
	alternatives = func(e ast.Expr) {
		if or, ok := e.(*ast.BinaryExpr); ok && or.Op == token.LOR {
			alternatives(or.X)
			alternatives(or.Y)
		} else {
			wrap(e, "(removed != %d && (", "))")
		}
	}
	var conditions func(e ast.Expr, isOne bool)
	conditions = func(e ast.Expr, isOne bool) {
		if and, ok := e.(*ast.BinaryExpr); ok && and.Op == token.LAND {
			conditions(and.X, true)
			conditions(and.Y, true)
		} else if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 2 && text(call.Fun) == "m.remember" {
			conditions(call.Args[1], false)
		} else if isOne {
			wrap(e, "(removed == %d || (", "))")
		}
	}
	inRule := false
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			inRule = rules.MatchString(n.Name.Name)
		case *ast.IfStmt:
			if then := text(n.Body.List[0]); strings.HasPrefix(then, "refuse(") || inRule && saysNo.MatchString(then) {
				alternatives(n.Cond)
			} else if inRule {
				conditions(n.Cond, false)
			}
		case *ast.ReturnStmt:
			if inRule && len(n.Results) > 0 {
				conditions(n.Results[0], false)
			}
		case *ast.AssignStmt:
			if inRule {
				conditions(n.Rhs[0], false)
			}
		case *ast.ExprStmt:
			if checking.MatchString(text(n)) {
				wrap(n, "if removed != %d { ", " }")
			}
		}
		return true
	})
	slices.SortStableFunc(edits, func(a, b weakening) int { return a.at - b.at })
	for _, e := range slices.Backward(edits) {
		source = source[:e.at] + e.text + source[e.at:]
	}
	return source
}
