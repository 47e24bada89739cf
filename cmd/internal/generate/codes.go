package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	codeName = regexp.MustCompile(`^[cC]ode[A-Z]`)
	// A blocker of a release, or the reason of a verdict, may be raised as an error too.
	explained = regexp.MustCompile(`^(?:[cC]ode|Block|Reason)[A-Z]\w* means that (.*)`)
	// classNames are the first arguments that tell object.Errorf from fmt's.
	classNames = regexp.MustCompile(`^(object\.)?(No|BadInput|Unknown)$`)
)

// errorCodes lists each code with the comment on its constant. It refuses a code that has no constant or no comment.
func errorCodes(root string) ([]byte, error) {
	meanings, positions := map[string]string{}, token.NewFileSet()
	var faults []error
	note := func(spec *ast.ValueSpec, doc *ast.CommentGroup) {
		code := strings.Trim(types.ExprString(spec.Values[0]), `"`)
		if meaning := explained.FindStringSubmatch(prose(doc)); meaning != nil {
			meanings[code] = strings.ToUpper(meaning[1][:1]) + meaning[1][1:]
		} else if codeName.MatchString(spec.Names[0].Name) && meanings[code] == "" {
			meanings[code] = ""
		}
	}
	visit := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.GenDecl:
			for _, spec := range node.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok && len(spec.Values) == 1 && isText(spec.Values[0]) {
					note(spec, cmp.Or(spec.Doc, node.Doc))
				}
			}
		case *ast.CallExpr:
			if len(node.Args) > 2 && classNames.MatchString(types.ExprString(node.Args[0])) && isText(node.Args[1]) {
				faults = append(faults, fmt.Errorf("%s: give this error code a constant", positions.Position(node.Pos())))
			}
		}
		return true
	}
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err == nil {
			ast.Inspect(file, visit)
		}
		return err
	})
	page := []byte("\n## Error codes\n\nMatch an error by its `code`, never by its message.\n\n| Code | Meaning |\n|---|---|\n")
	for _, code := range slices.Sorted(maps.Keys(meanings)) {
		if meanings[code] == "" {
			faults = append(faults, fmt.Errorf("the constant for %q needs a comment: codeName means that …", code))
		}
		page = fmt.Appendf(page, "| `%s` | %s |\n", code, markdown(meanings[code]))
	}
	return page, errors.Join(err, errors.Join(faults...))
}

func isText(expression ast.Expr) bool {
	literal, ok := expression.(*ast.BasicLit)
	return ok && literal.Kind == token.STRING
}
